import csv
import json

import pytest

import htc_core
from htc_core import Collection, Document, UserError
from htc_core.collection.store import Store
from tests.support import PLANTED, planted_documents, write_jsonl

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
DOCUMENTS = planted_documents(40, seed=7)
TEXTS = [*(document.text for document in DOCUMENTS), "", DOCUMENTS[0].text.upper(), "Café crème", "zzz qqq"]
WRONG = list(next(path for path in PLANTED if path not in DOCUMENTS[0].labels))
LEAVES = {"overall_precision": 0.9, "min_depth": "leaf", "run": "planted"}


def save(file, rows):
    with file.open("w", newline="", encoding="utf-8") as out:
        csv.writer(out).writerows(rows)
    return file


def table(file):
    return list(csv.DictReader(file.read_text(encoding="utf-8-sig").splitlines()))


@pytest.fixture
def desk(run, encoder, tmp_path):
    """A person has contradicted the model on row 1, and found no label for row 2. Row 43 is in the index."""
    codes = {path: f"C{number}" for number, path in enumerate(run.taxonomy)}
    collection = Collection.create("desk", htc_core.Taxonomy(codes, codes=codes), encoder=encoder)
    rows = [["source", "text"], *([f"shop {n}", text] for n, text in enumerate(TEXTS))]
    collection.add(save(tmp_path / "in.csv", rows), labels=False)
    collection.label([{"id": 1, "labels": [WRONG]}, {"id": 2, "labels": [], "state": "none"}])
    collection.index(
        save(tmp_path / "index.csv", [["phrase", "label"], ["cafe creme", "Account"], [TEXTS[0], "Refund"]])
    )
    return collection


def test_every_row_gets_an_answer_and_a_persons_wins(desk, call, tmp_path):
    status, out, _ = call("collection", "export", "desk", "--fill", "--run", "planted")
    rows = [json.loads(line) for line in out.splitlines()]
    assert status == 0 and [row["text"] for row in rows] == TEXTS
    assert [(rows[n]["source"], rows[n]["labels"], rows[n]["needs_review"]) for n in (0, 1, 40, 41, 42)] == [
        ("person", [WRONG], False),
        ("person", [], False),
        ("model", [], True),
        ("person", [WRONG], False),
        ("index", [["Account"]], False),
    ]
    predicted = htc_core.load("planted").predict(TEXTS[2:40])
    assert [(row["source"], tuple(map(tuple, row["labels"])), row["probability"]) for row in rows[2:40]] == [
        ("model", found.labels, found.paths[0].probability) for found in predicted
    ]
    _, _, said = call("collection", "export", "desk", "--fill", "--out", tmp_path / "final.csv")
    assert "people coded 3, the index 1 and the model 39" in said and "not calibrated" in said
    final = table(tmp_path / "final.csv")
    assert [row["source"] for row in final] == [f"shop {n}" for n in range(len(TEXTS))]
    assert (final[42]["collection_source"], final[42]["codes"], final[42]["labels"]) == (
        "index",
        "C0",
        "Account",
    )


@pytest.mark.parametrize("ending", ["jsonl", "csv", "xlsx"])
def test_the_models_answers_never_come_back_as_a_persons(desk, tmp_path, ending):
    before = desk.rows()
    desk.export(file := tmp_path / f"final.{ending}", fill=True, **LEAVES)
    desk.add(file)
    desk.label(file)
    assert desk.rows() == before
    options = htc_core.ReadOptions(text_columns=("text",), label_columns=("labels",))
    assert {document.labels for document in htc_core.read_dataset(file, options=options).documents} == {
        (tuple(WRONG),)
    }


def test_an_edited_or_signed_row_of_the_final_file_is_a_persons(desk, tmp_path):
    desk.export(file := tmp_path / "final.csv", fill=True, run="planted")
    rows = table(file)
    rows[2]["codes"], rows[3]["collection_source"], rows[4]["state"] = "C1", "person", "none"
    assert desk.label(save(file, [rows[0], *(row.values() for row in rows)])) == "Stored answers for 3 texts."
    assert [row["codes"] or row["state"] for row in desk.rows()[2:6]] == [
        ["C1"],
        [rows[3]["codes"]],
        "none",
        "open",
    ]
    bare = [[cell for name, cell in row.items() if name != "as_exported"] for row in rows[5:40]]
    assert desk.label(save(file, [list(rows[0])[:-1], *bare])) == "Stored answers for 0 texts."


def test_the_rest_goes_out_and_nothing_is_left(desk):
    flagged = [row for row in desk.rows(fill=True, **LEAVES) if row["needs_review"] and row["text"]]
    assert ["Shipping", "Late"] in [row["best_guess"][0] for row in flagged] and not any(
        row["labels"] for row in flagged
    )
    batch = desk.next(**LEAVES)
    assert [row["id"] for row in batch] == [row["id"] for row in flagged]
    desk.label(row | {"labels": ["Account"]} for row in batch)
    assert [row["id"] for row in desk.rows(fill=True, **LEAVES) if row["needs_review"]] == [41]


def test_a_held_out_text_that_was_chosen_is_scored_only_in_its_turn(tickets, workspace, tmp_path):
    tickets.add(write_jsonl(tmp_path / "more.jsonl", [Document(d.text) for d in DOCUMENTS]))
    store = Store.find("tickets", workspace)
    first, second, *_ = (text.id for text in store.state().waiting if text.held_out)
    tickets.label([{"id": second, "labels": ["Account"], "chosen": True}])
    assert not store.state().scored
    tickets.label([{"id": first, "labels": ["Account"]}])
    assert store.state().scored.keys() == {first, second}


def test_a_run_of_an_older_tree_gives_no_label_that_is_gone(desk):
    desk.rename("Refund", "Money back")
    with pytest.warns(UserWarning, match="tree lacks: Refund"):
        rows = desk.rows(fill=True, run="planted")
    refunds = [row for row in rows[2:40] if "apricot" in row["text"]]
    assert refunds and all(row["needs_review"] and not row["labels"] for row in refunds)


def test_options_that_do_not_go_together_are_refused(desk, tmp_path):
    with pytest.raises(UserError, match="takes a trained run"):
        desk.rows(fill=True, precision=0.9)
    with pytest.raises(UserError, match="Add fill=True"):
        desk.export(tmp_path / "out.csv", run="planted")
