"""The command and Python are two ways to the same result, with the same warnings."""

import inspect
import json
import pydoc
import warnings

import pytest
import typer

import htc_core
from htc_core import Collection, Document, Model, ReadOptions, Review, Settings, cli
from htc_core.runs.run import Run
from tests import support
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
    assert [text.replace("--paths several", "Settings(paths='several')") for text in said] == warned != said
    assert len(said) >= 3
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


def test_label_health_and_the_labels_are_the_same_everywhere(call, quick, workspace):
    rare = [htc_core.Document("a walrus", (("Rare",),))] * 2
    data = support.dataset([*support.planted_documents(120), *rare])
    with pytest.warns(UserWarning, match="too few to learn well"):
        model = htc_core.train(data, quick, dev=support.dataset(support.planted_documents(30, seed=1)))
    health = json.loads(call("health", "planted", "--json")[1])
    assert health == as_json(model.health())
    assert health["sparse"] == [{"label": ["Rare"], "documents": [121, 122]}]
    assert "- Rare\n  It has 2 training examples." in call("health", "planted")[1]
    pairs = [*map(json.loads, call("alike", "planted", "--head", "8")[1].splitlines())]
    assert pairs and pairs == json.loads(json.dumps([pair._asdict() for pair in model.alike(head=8)]))
    assert "has 8 heads" in call("alike", "planted", "--head", "9")[2]
    labels = [*map(json.loads, call("labels", "planted", "--positions")[1].splitlines())]
    assert labels == json.loads(json.dumps([label._asdict() for label in model.labels(positions=True)]))
    account = next(label for label in labels if label["path"] == ["Account"])
    assert account["training_documents"] == sum("meteor" in document.text for document in data.documents)
    assert (account["keywords"][0], account["f1"], len(account["position"])) == ("meteor", 1, 2)


def test_a_verdict_is_previewed_without_being_stored(call, tickets):
    ids = [row["id"] for row in tickets.rows() if "meteor" in row["text"] and not row["held_out"]]
    tickets.label({"id": number, "labels": ["Account"]} for number in ids)
    effect = tickets.preview_keyword("meteor", "against", "Account")
    assert effect.holding == len(ids) and effect.worse == len(effect.shifts) > 0
    assert all(shift.id in ids and shift.before == [("Account",)] != shift.after for shift in effect.shifts)
    out = call(
        "collection", "keyword", "tickets", "meteor", "--verdict=against", "--label=Account", "--dry-run"
    )[1]
    assert json.loads(out) == as_json(effect) and tickets.taxonomy.verdicts == ()


def test_help_shows_every_edit_of_a_collection():
    page = pydoc.render_doc(htc_core.Collection, renderer=pydoc.plaintext)
    edits = ("keyword", "undo", "add_label", "rename", "describe", "move", "merge", "remove")
    assert [name for name in edits if f" {name}(self" not in page] == []


# Where Python's name is not the command's. Servers and the demo are started only from a terminal.
MIRRORS = {
    **dict.fromkeys(("app", "serve", "demo", "collection"), ()),
    "train": (htc_core.train, Collection.train),
    "examples": (htc_core.copy_examples,),
    "predict": (Model.predict_file,),
    "review": (Model.review,),
    "collection import": (Collection.import_file,),
    "collection list": (Collection.names,),
    "collection keyword": (Collection.keyword, Collection.preview_keyword),
}
# Flags that Python has in another form: as an object, as a parameter of `load`, or not needing them.
RESPELLED = {
    "ablate": {"ablation"},
    "evaluate": {"precision", "report"},
    "explain": {"out"},
    "health": {"most"},
    "review": {name for name in vars(Review) if not name.startswith("_")} | {"train"},
    "train": {"collection"},
    "collection delete": {"yes"},
    "collection keyword": {"verdict", "withdraw", "dry_run"},
}


def test_python_has_every_command_and_flag():
    commands = typer.main.get_command(cli.app).commands
    commands |= {f"collection {name}": one for name, one in commands["collection"].commands.items()}
    lacking = {}
    for name, command in commands.items():
        owners, word = [Collection] if " " in name else [htc_core, Model], name.split()[-1].replace("-", "_")
        same_name = [found for owner in owners if inspect.isroutine(found := getattr(owner, word, None))]
        if (mirrors := MIRRORS.get(name, same_name)) == ():
            continue
        assert mirrors, f"htc {name} has no name in Python"
        known = {"as_json", *RESPELLED.get(name, ())}
        known.update(*(inspect.signature(mirror).parameters for mirror in mirrors))
        known |= {*Settings.model_fields} if "settings" in known else set()
        known |= {*ReadOptions.__dataclass_fields__} if "options" in known else set()
        known |= {"device", "dtype"} if "self" in known and " " not in name else set()
        if flags := {one.name for one in command.params if one.param_type_name == "option"} - known:
            lacking[name] = flags
    assert lacking == {}


def test_checking(call, encoder, tmp_path):
    file = write_jsonl(tmp_path / "a.jsonl", [*planted_documents(30), Document("walrus", (("Rare",),))])
    printed = json.loads(call("check", file, "--encoder", encoder, "--json")[1])
    assert printed == as_json(htc_core.check(file, Settings(encoder=encoder))) and printed["warnings"]


def test_a_number_out_of_range_is_refused_in_the_same_words(call, run, tickets, data_file, tmp_path):
    model, out = htc_core.load("planted"), tmp_path / "adapted"
    for arguments, work in {
        ("ablate", "planted", "--seeds=0"): lambda: model.ablate(seeds=0),
        ("collection", "history", "tickets", "--count=-1"): lambda: tickets.history(-1),
        ("collection", "undo", "tickets", f"--revision={2**70}"): lambda: tickets.undo(2**70),
        ("pretrain", data_file, "--out", out, "--batch-size=1"): lambda: htc_core.pretrain(
            data_file, out, Settings(batch_size=1)
        ),
    }.items():
        with pytest.raises(htc_core.UserError) as raised:
            work()
        assert call(*arguments)[::2] == (2, f"Error: {raised.value}\n")
    with pytest.raises(htc_core.UserError, match="give replace=True alone"):
        tickets.index(None)
