"""A score is of enough texts, none of which the model has learned."""

import json

from htc_core import Document, Settings
from htc_core.datasets.fingerprints import SeenTexts, fingerprint
from htc_core.datasets.sentences import Corpus
from htc_core.evaluation.predicted_documents import held_out_predictions, unlearned
from htc_core.runs import layout
from htc_core.runs.pretraining import Pretraining, leak_warnings
from htc_core.runs.run import Run
from htc_core.storage import atomic
from tests.support import planted_documents, write_jsonl


def copies(run, size):
    return [Document(f"{d.text.title()}...", d.labels) for d in run.documents("train")[:size]]


def test_a_file_scores_as_it_would_without_its_near_copies(call, run, tmp_path):
    fresh = [Document(d.text, (("Account",),)) for d in planted_documents(12, seed=5)]
    clean, mixed = (
        write_jsonl(tmp_path / f"{len(documents)}.jsonl", documents)
        for documents in (fresh, copies(run, 30) + fresh)
    )
    expected = json.loads(call("evaluate", "planted", clean, "--json")[1])
    _, out, said = call("evaluate", "planted", mixed, "--json", "--report", tmp_path / "report.html")
    assert json.loads(out) == expected | {"learned": 30}
    for shown in (" ".join(said.split()), (tmp_path / "report.html").read_text()):
        assert "has learned from 30 of these 42 texts" in shown


def test_a_file_of_nothing_else_is_refused(call, run, tmp_path):
    status, out, said = call("evaluate", "planted", write_jsonl(tmp_path / "all.jsonl", copies(run, 30)))
    assert (status, out) == (2, "") and "nothing to score" in said


def test_training_says_how_many_it_left_out_and_gives_no_score_from_four(
    call, run, data_file, quick, tmp_path
):
    test = write_jsonl(tmp_path / "test.jsonl", copies(run, 6) + planted_documents(4, seed=5))
    flags = ["--preset=quick", "--encoder", quick.encoder, "--test", test, "--out", tmp_path / "few"]
    said = " ".join(call("train", data_file, *flags)[2].split())
    assert "held-out texts and this run has 4" in said and "learned from 6 of these 10 texts" in said
    out = call("evaluate", tmp_path / "few", "--report", tmp_path / "report.html")[1]
    assert "of 4 texts right" in out
    compared = call("compare", tmp_path / "few", tmp_path / "few")[1]
    assert "F1" not in out + compared and "Micro-F1" not in said + (tmp_path / "report.html").read_text()
    assert json.loads(call("evaluate", tmp_path / "few", "--json")[1])["learned"] == 6


def test_a_stored_split_that_was_never_checked_loses_its_near_copies_when_scored(run):
    test = copies(run, 2) + run.documents("test")[2:]
    atomic.write_lines(run.folder / layout.split_file("test"), (document.to_json() for document in test))
    stored = run.manifest.model_dump_json(exclude={"data": {"learned"}})
    atomic.write_text(run.folder / layout.MANIFEST, stored)
    scored = unlearned(earlier := Run(run.folder), held_out_predictions(earlier))
    assert (scored.documents, scored.learned, scored.place(0)) == (test[2:], 2, 2)


def test_a_pre_trained_encoder_is_known_to_have_seen_a_near_copy(tmp_path):
    Pretraining(tmp_path).prepare(Corpus("pile", [["It broke.", "Mend it."]], [], ""), Settings())
    assert "pre-trained on 1 of" in leak_warnings(str(tmp_path), ["it broke, mend it!", "It works."])[0]


def test_stored_fingerprints_know_their_texts_and_new_ones_their_near_copies_too():
    texts = ["CAFÉ  au lait?", "cafe au lait!", "tea"]
    earlier, now = [fingerprint("Café au lait?")], SeenTexts(["Café au lait?"]).to_stored()
    assert SeenTexts(fingerprints=frozenset(earlier)).cover(texts) == [True, False, False]
    assert SeenTexts(fingerprints=frozenset(now)).cover(texts) == [True, True, False]
