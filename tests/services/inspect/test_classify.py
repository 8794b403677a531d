import csv
import json

import pytest

from htc_core import Prediction
from htc_core.storage import atomic
from tests.support import planted_documents

THAI = "ฉันต้องการคืนเงินสำหรับคำสั่งซื้อนี้"


def test_unreadable_and_foreign_texts_are_flagged_and_keep_their_paths(trained):
    unreadable, foreign = trained.predict([f"{THAI} walrus", "zqx jkv qqq wvx"])
    assert (unreadable.familiarity, unreadable.out_of_scope) == (0, True) and unreadable.paths
    assert foreign.out_of_scope and foreign.paths and not foreign.needs_review
    usual = trained.predict(document.text for document in planted_documents(200, seed=7))
    assert sum(prediction.out_of_scope for prediction in usual) <= 20


def test_candidates_begin_with_the_answer_and_reach_every_output(call, run, tmp_path):
    (file := tmp_path / "in.csv").write_text(f"id,text\n1,\n2,{run.documents('train')[0].text}\n")
    blank, row = map(json.loads, call("predict", "planted", file, "--top=3")[1].splitlines())
    first, *_ = listed = row["candidates"]
    assert blank["candidates"] == [] and len({tuple(entry["path"]) for entry in listed}) == 3
    assert first == {key: row["paths"][0][key] for key in ("path", "code", "probability")}
    assert listed == sorted(listed, key=lambda entry: -entry["probability"])
    assert Prediction.from_json(row).to_json() | {"columns": row["columns"]} == row
    call("predict", "planted", file, "--top=3", "--out", tmp_path / "out.csv")
    blank, cells = csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (blank["candidate_3"], cells["candidate_3"]) == ("", " > ".join(listed[2]["path"]))
    assert float(cells["candidate_2_probability"]) == listed[1]["probability"]
    assert (cells["out_of_scope"], float(cells["familiarity"])) == ("False", row["familiarity"])


def test_an_overall_precision_answers_where_one_for_each_answer_is_out_of_reach(trained):
    texts = [document.text for document in planted_documents(30, seed=7)]
    with pytest.warns(UserWarning, match="out of this model's reach"):
        assert all(prediction.needs_review for prediction in trained.predict(texts, precision=0.9999))
    for prediction in trained.predict(texts, overall_precision=0.9):
        assert prediction.paths == prediction.best_guess != []


def test_the_stored_predictions_have_the_familiarity_that_the_model_gives(trained, run):
    stored = atomic.read_lines(run.predictions_file)
    fresh = trained.predict(row["text"] for row in stored)
    assert [row["familiarity"] for row in stored] == pytest.approx([p.familiarity for p in fresh], abs=1e-3)
