"""The command and Python are two ways to the same result, with the same warnings."""

import json
import warnings

import pytest

import htc_core
from htc_core import Document
from htc_core.runs.run import Run
from tests.support import planted_documents, write_jsonl


def by_command(call, *arguments):
    status, out, err = call(*arguments)
    assert status == 0
    return out, [line.removeprefix("Warning: ") for line in err.splitlines() if line.startswith("Warning: ")]


def in_python(work):
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        result = work()
    return result, [str(warning.message) for warning in heard if warning.filename == __file__]


def as_json(value):
    return json.loads(json.dumps(value.to_json()))


def test_training(call, quick, tmp_path):
    documents = planted_documents(60)
    documents += [Document(documents[0].text, (("Rare",),)), Document("walrus meteor", (("A",), ("B",)))]
    data, test = (
        write_jsonl(tmp_path / "a.jsonl", documents),
        write_jsonl(tmp_path / "b.jsonl", documents[:9]),
    )
    flags = ["--preset=quick", "--device=cpu", "--encoder", quick.encoder, "--test", test]
    _, said = by_command(call, "train", data, *flags, "--out", tmp_path / "one")
    _, warned = in_python(lambda: htc_core.train(data, quick, test=test, out=tmp_path / "two"))
    assert said == warned and len(said) >= 3
    one, two = Run(tmp_path / "one"), Run(tmp_path / "two")
    assert one.manifest.is_like(two.manifest) and one.predictions() == two.predictions()


def test_evaluating(call, run, tmp_path):
    file = write_jsonl(tmp_path / "a.jsonl", [*run.documents("train")[:9], Document("walrus", (("New",),))])
    out, said = by_command(call, "evaluate", "planted", file, "--json")
    result, warned = in_python(lambda: htc_core.load("planted").evaluate(file, baseline=True))
    assert (json.loads(out), said) == (as_json(result), warned) and len(said) >= 2


def test_predicting(call, run, data_file, tmp_path):
    out, said = by_command(call, "predict", "planted", data_file, "--precision=0.9999")
    model = htc_core.load("planted")
    _, warned = in_python(lambda: model.predict_file(data_file, tmp_path / "out.jsonl", precision=0.9999))
    assert (out, said) == ((tmp_path / "out.jsonl").read_text(), warned) and len(said) == 1
    rows = [json.loads(line) for line in out.splitlines()]
    found, warned = in_python(lambda: model.predict([row["text"] for row in rows], 0.9999, keywords=True))
    assert [as_json(one) | {"columns": row["columns"]} for one, row in zip(found, rows, strict=True)] == rows
    assert warned == said


def test_explaining(call, paper_trained, tmp_path):
    documents = planted_documents(3)
    out, said = by_command(
        call, "explain", paper_trained.folder, write_jsonl(tmp_path / "a.jsonl", documents)
    )
    found, warned = in_python(lambda: paper_trained.explain(documents))
    assert ([json.loads(line) for line in out.splitlines()], said) == (list(map(as_json, found)), warned)
    assert len(said) == 1


def test_a_mistake(call, run, data_file):
    with pytest.raises(htc_core.UserError) as raised:
        htc_core.load("planted").predict_file(data_file, data_file)
    assert call("predict", "planted", data_file, "--out", data_file)[2] == f"Error: {raised.value}\n"
