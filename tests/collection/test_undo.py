import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from htc_core import Collection, Taxonomy, UserError
from htc_core.collection.changes import Conflict
from htc_core.collection.store import Store
from htc_core.services.collections import lifecycle
from htc_core.services.collections.editor import Editor
from htc_core.services.collections.incoming_files import AddRequest
from tests.collection.test_edits import LATE, REFUND, give, labels


@pytest.fixture
def store(tickets, workspace):
    return Store.find("tickets", workspace)


def test_the_command_redoes_each_undo_once_and_a_redone_change_is_the_next_to_undo(tickets, call):
    for arguments in (
        ["rename", "tickets", "Refund", "Back"],
        ["undo", "tickets"],
        ["add-label", "tickets", "New"],
    ):
        assert call("collection", *arguments)[0] == 0
    assert (
        "Redid: Renamed" in call("collection", "redo", "tickets")[2]
        and ("Billing", "Back") in tickets.taxonomy
    )
    status, _, said = call("collection", "redo", "tickets")
    assert status == 2 and "no undo of yours" in said
    call("collection", "undo", "tickets")
    assert ("New",) in tickets.taxonomy and tuple(REFUND) in tickets.taxonomy


def test_undo_after_an_edit_that_changed_nothing_leaves_the_one_before(tickets, tmp_path):
    give(tickets, 1, REFUND)
    tickets.add(tmp_path / "pile.jsonl")
    assert tickets.undo().startswith("Nothing was undone") and labels(tickets) == [REFUND]
    assert tickets.undo().startswith("Undid") and labels(tickets) == []


def test_redo_replaces_no_later_change(tickets, tmp_path):
    for edit, later in (
        (lambda: give(tickets, 1, REFUND), lambda: give(tickets, 1, LATE)),
        (lambda: tickets.keyword("slow", "for", LATE), lambda: tickets.keyword("Slow", "against", LATE)),
        (add := lambda: tickets.add(tmp_path / "one.txt"), add),
    ):
        (tmp_path / "one.txt").write_text("a new text\n")
        edit()
        tickets.undo()
        later()
        before = tickets.rows(), tickets.taxonomy.verdicts
        with pytest.raises(Conflict, match="later change is in the way"):
            tickets.redo()
        assert (tickets.rows(), tickets.taxonomy.verdicts) == before


def test_the_texts_that_a_collection_starts_with_cannot_be_undone(tickets, workspace, tmp_path):
    texts = AddRequest(source=tmp_path / "pile.jsonl")
    request = lifecycle.CreateRequest(name="new", taxonomy=Taxonomy([("A",)]), texts=texts)
    with pytest.raises(UserError, match="no change of yours"):
        Editor(lifecycle.create(request, workspace, "tab"), workspace, "tab").undo()
    assert len(Collection("new").rows()) == 60 == Store.find("tickets", workspace).undoable_step(2).texts


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        (("describe", "Refund", "Money back"), ("describe", "Refund", "A repayment")),
        (("keyword", "slow", "for", LATE), ("keyword", "slow", "against", LATE)),
        (("move", "Refund", "Account"), ("rename", "Refund", "Back")),
        (("describe", "Customs", "At the border"), ("remove", "Shipping")),
    ],
)
def test_an_edit_of_what_another_has_changed_unseen_is_refused(tickets, store, workspace, theirs, ours):
    tab = Editor(store, workspace, "tab", seen=store.revision())
    said = getattr(tickets, theirs[0])(*theirs[1:])
    with pytest.raises(Conflict) as refusal:
        getattr(tab, ours[0])(*ours[1:])
    assert said in str(refusal.value) and tickets.history(1)[0].summary == said
    tab.describe("Account", "Signing in")
    tab.describe("Account", "Passwords")
    tab.seen = store.revision()
    assert getattr(tab, ours[0])(*ours[1:]) == tickets.history(1)[0].summary


def test_a_file_in_use_is_imported_with_its_latest_changes(tickets, store, tmp_path):
    with closing(sqlite3.connect(store.file)) as reader:
        reader.execute("PRAGMA journal_mode = WAL")  # as the last release has it
        reader.execute("SELECT * FROM labels").fetchall()  # while it is open, changes stay in the -wal file
        give(tickets, 1, REFUND)
        assert labels(Collection.import_file("bare", shutil.copy(store.file, tmp_path / "bare.sqlite"))) == []
        assert labels(Collection.import_file("copy", store.file)) == [REFUND]


def test_a_damaged_collection_does_not_hide_the_others(store, call):
    store.file.with_name("broken.sqlite").write_bytes(b"not a database" * 100)
    status, out, said = call("collection", "list")
    assert (status, json.loads(out)["name"]) == (0, "tickets") and "'broken' is damaged" in said
