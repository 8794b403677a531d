import csv
import json
import random
import sqlite3
import warnings
from contextlib import closing
from itertools import pairwise

import pytest

from htc_core import Collection, Document, Taxonomy, UserError
from htc_core.collection.changes import Conflict
from htc_core.collection.store import Store
from htc_core.runs.workspace import Workspace
from htc_core.services.collections import lifecycle
from htc_core.services.collections.editor import Editor
from tests import support
from tests.support import read_taxonomy

REFUND, LATE = ["Billing", "Refund"], ["Shipping", "Late"]


def labels(collection, number=1):
    return collection.rows()[number - 1]["labels"]


def give(editor, number, *paths, **more):
    return editor.label([{"id": number, "labels": list(paths)} | more])


@pytest.fixture
def other(tickets, workspace):
    return Editor(Store.find("tickets", workspace), workspace, "another tab")


def content(store):
    with closing(sqlite3.connect(store.file)) as db:
        tables = ("labels", "documents", "answers", "assignments", "verdicts")
        return [db.execute(f"SELECT * FROM {table} ORDER BY id").fetchall() for table in tables]


@pytest.mark.parametrize("seed", range(6))
def test_any_edits_undone_and_redone_give_back_each_state(tickets, other, tmp_path, seed):
    chance, states = random.Random(seed), [content(other.store)]

    def path():
        return chance.choice(tickets.taxonomy.paths)

    def name():
        return chance.choice(["Other", "Late", "A > B", "x", "y"])

    def revise():
        revised = Taxonomy([path(), path(), (name(), name())], codes={path(): "01"})
        revised.codes = {own: code for own, code in revised.codes.items() if own in revised}
        gone = [entry.before for entry in tickets.revise(revised, dry_run=True) if entry.kind == "retired"]
        tickets.revise(revised, {own: chance.choice([None, revised.paths[0]]) for own in gone})

    edits = [
        *[lambda: give(tickets, chance.randint(1, 6), *(path() for _ in range(chance.randint(0, 2))))] * 4,
        lambda: give(tickets, chance.randint(1, 6), state=chance.choice(["none", "skipped"])),
        lambda: tickets.add(support.write_jsonl(tmp_path / "more.jsonl", [Document(name(), (path(),))])),
        lambda: tickets.keyword(name(), chance.choice(["for", "against", "ignore", None]), path()),
        lambda: tickets.add_label([*path(), name()], name()),
        lambda: tickets.rename(path(), name()),
        lambda: tickets.describe(path(), name()),
        lambda: tickets.move(path(), chance.choice([None, path()])),
        lambda: tickets.merge(path(), path()),
        lambda: tickets.remove(path()),
        revise,
    ]
    for _ in range(40):
        revision = other.store.revision()
        try:
            with warnings.catch_warnings(action="ignore"):
                chance.choice(edits)()
        except UserError as refusal:
            assert "damaged" not in str(refusal)
            assert (content(other.store), other.store.revision()) == (states[-1], revision)
        else:
            states.append(content(other.store))
    changed = [states[0], *(after for before, after in pairwise(states) if after != before)]
    assert len(changed) > 15
    for earlier in reversed(states[:-1]):
        tickets.undo()
        assert content(other.store) == earlier
    for later in changed[1:]:
        tickets.redo()
        assert content(other.store) == later
    for earlier in reversed(changed[:-1]):
        tickets.undo()
        assert content(other.store) == earlier


def test_a_label_keeps_its_documents_and_verdicts_through_each_edit(tickets):
    give(tickets, 1, "02", REFUND)
    give(tickets, 2, "Shipping > Other")
    tickets.keyword("slow", "for", LATE)
    tickets.rename('["Shipping", "Late"]', "Delayed")
    tickets.move("Delayed", "Account")
    assert labels(tickets) == [["Account", "Delayed"], REFUND]
    tickets.merge("Shipping", "Billing")
    tickets.merge("Delayed", "Refund")
    assert (labels(tickets), labels(tickets, 2)) == ([REFUND], [["Billing", "Other"]])
    assert tickets.taxonomy.verdicts == (("slow", "for", tuple(REFUND)),)
    assert (*REFUND, "Customs") in tickets.taxonomy
    tickets.remove("Billing")
    assert tickets.rows()[0]["state"] == "open" and tickets.taxonomy.verdicts == ()


@pytest.mark.parametrize(
    ("edit", "arguments", "message"),
    [
        ("rename", ("Refund", "Other"), "already a label"),
        ("rename", ("Refund", " "), "needs a name"),
        ("rename", ("Other", "x"), "could be Billing › Other, Shipping › Other"),
        ("move", ("Shipping", "Customs"), "under itself"),
        ("merge", ("Shipping", "Late"), "its descendant"),
        ("add_label", ("Nowhere > New",), "no label 'Nowhere'"),
        ("add_label", ("New", "", "01"), "has the code"),
        ("keyword", ("word", "for"), "Name the label"),
        ("keyword", ("\ud83d", "ignore"), "half of a character"),
    ],
)
def test_a_bad_edit_is_refused(tickets, edit, arguments, message):
    with pytest.raises(UserError, match=message):
        getattr(tickets, edit)(*arguments)
    assert len(tickets.history()) == 2


def test_a_conflict_is_shown_and_undo_takes_back_only_ones_own(tickets, other):
    give(tickets, 1, REFUND, revision=0)
    with pytest.raises(Conflict, match="answered elsewhere meanwhile: Billing › Refund"):
        give(other, 1, LATE, revision=0)
    give(other, 2, LATE)
    tickets.undo()
    assert (labels(tickets), labels(tickets, 2)) == ([], [LATE])
    with pytest.raises(Conflict, match="later change rests on this one"):
        tickets.undo()  # the adding of the texts, one of which the other has labelled
    other.undo()
    tickets.undo()
    assert tickets.rows() == []
    with pytest.raises(UserError, match="no change of yours"):
        tickets.undo()


def test_a_file_is_added_once_and_whole_and_comes_back_with_its_columns(tickets, tmp_path):
    file, out = tmp_path / "new.csv", tmp_path / "out.csv"
    rows = "ref,text,label\n007,=my money back,Billing > Refund\n008,where is it,\n009,where is it,\n"
    file.write_text(rows + "010,a new thing,Billing > Fraud\n")
    with pytest.raises(UserError, match="row 5: 'Billing › Fraud' is not in the tree"):
        tickets.add(file)
    assert len(tickets.rows()) == 60
    file.write_text(rows)
    tickets.add(file)
    before = tickets.history()
    assert tickets.add(file).startswith("Added 0 texts") and tickets.history() == before
    tickets.export(out)
    found = list(csv.DictReader(out.open(encoding="utf-8-sig")))[60:]
    assert [(row["ref"], row["text"], row["labels"], row["codes"]) for row in found] == [
        ("007", "'=my money back", "Billing > Refund", "00"),
        ("008", "where is it", "", ""),
        ("009", "where is it", "", ""),
    ]


@pytest.mark.parametrize("ending", ["jsonl", "csv", "xlsx"])
def test_an_export_can_be_read_again(tickets, tmp_path, ending):
    give(tickets, 1, REFUND, LATE)
    give(tickets, 2, "Account")
    tickets.describe("Account", "Signing in, and passwords")
    tickets.export(tree := tmp_path / "tree.csv", tree=True)
    assert read_taxonomy(tree)[0].to_json() == tickets.taxonomy.to_json()
    tickets.export(out := tmp_path / f"labels.{ending}")
    (again := Collection.create("again", tree)).add(out)
    assert [(r["text"], r["labels"]) for r in again.rows()] == [
        (r["text"], r["labels"]) for r in tickets.rows()
    ]


@pytest.mark.parametrize(
    "row",
    [
        '{"id": 61, "labels": []}',
        '{"id": 2, "labels": [["No"]]}',
        '{"id": 2}',
        "{",
        '{"id": 1, "labels": []}',
    ],
)
def test_one_bad_row_refuses_all_labels(tickets, call, tmp_path, row):
    (file := tmp_path / "labels.jsonl").write_text(f'{{"id": 1, "labels": [["Account"]]}}\n{row}\n')
    status, _, said = call("collection", "label", "tickets", file)
    assert status == 2 and "labels.jsonl, row 2" in said and labels(tickets) == []


def test_a_copy_is_imported_and_deleting_asks_first(tickets, call, tmp_path):
    give(tickets, 1, REFUND)
    copy = tmp_path / "copy.sqlite"
    assert call("collection", "export", "tickets", "--out", copy)[0] == 0
    assert call("collection", "import", "copy", copy)[0] == 0
    assert [*map(json.loads, call("collection", "export", "copy")[1].splitlines())] == tickets.rows()
    assert "already a collection" in call("collection", "import", "copy", copy)[2]
    with closing(sqlite3.connect(copy)) as db:
        db.execute("CREATE TRIGGER t AFTER INSERT ON answers BEGIN DELETE FROM verdicts; END")
    for bad in (copy, tmp_path / "pile.jsonl"):
        assert "is no collection" in call("collection", "import", "bad", bad)[2]
    assert call("collection", "delete", "copy")[0] == 2 and Collection.names() == ["copy", "tickets"]
    assert call("collection", "delete", "copy", "--yes")[0] == 0 and Collection.names() == ["tickets"]


def test_read_only_mode_changes_nothing(other):
    locked = Workspace(read_only=True)
    for attempt in (
        lambda: give(Editor(other.store, locked, "visitor"), 1, REFUND),
        lambda: lifecycle.delete(other.store, locked),
        lambda: lifecycle.create(lifecycle.CreateRequest(name="x", taxonomy=Taxonomy("a")), locked, ""),
    ):
        with pytest.raises(UserError, match="read-only"):
            attempt()


def test_a_collection_from_a_run_keeps_its_splits(run):
    rows = Collection.create("again", from_run="planted").rows()
    assert rows[0]["labels"] == run.documents("train")[0].to_json()["labels"] and len(rows) == 400
    assert [row["text"] for row in rows if row["held_out"]] == [d.text for d in run.documents("test")]
