import json
import shutil
import threading

import pytest

from htc_core import Collection, Prediction
from htc_core.collection.store import Store
from htc_core.files.write.result_tables import ResultRow
from htc_core.runs.layout import DECISIONS, TAXONOMY
from htc_core.services.collections import lifecycle, refitter
from htc_core.services.collections.answer_events import AnswerEvent, store_event
from htc_core.services.collections.editor import Editor
from htc_core.services.collections.refitter import Refitter
from htc_core.teaching.queues import Queue
from tests.support import wait_until
from tests.ui.reading import captions, plain


@pytest.fixture(autouse=True)
def _no_refitter_outlives_its_test():
    yield
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(refitter, "_UNWATCHED_SECONDS", 0)
        for thread in threading.enumerate():
            if thread.name == "htc-refitter":
                thread.join()


def test_a_collection_is_started_from_a_run_and_rows_are_sent_to_it(visit, run, workspace):
    page = visit("teach", collection="-", source="run", panel="tree")
    assert not page.button(key="create").click().run().exception
    store = lifecycle.send_rows(
        run, "new.csv", [ResultRow({"ref": 7}, Prediction("odd", [], False))], workspace, ""
    )
    assert Collection.names() == ["planted"] and Collection("planted").rows()[-1]["columns"] == {"ref": 7}
    following = Refitter(store, workspace)
    assert [card.text.text for card in wait_until(lambda: following.deck(Queue("sent"))).cards] == ["odd"]


def test_the_suspect_queue_takes_over_an_earlier_releases_decisions(visit, run, workspace):
    store = lifecycle.for_run(run, workspace, "")
    stored = {"decisions": {"4": {"action": "correct", "labels": [["Billing", "New"]]}}}
    (run.folder / DECISIONS).write_text(json.dumps(stored))
    assert not visit("teach", queue="suspects").exception
    assert Collection("planted").rows()[3]["labels"] == [["Billing", "New"]] and store.state().reviewed == {4}
    assert "it is now labelled Billing › New." in captions(visit(split="train", doc="4"))


def test_the_tree_is_edited_with_a_preview_and_undone(visit, tickets):
    tickets.label([{"id": 1, "labels": ["Refund"]}])
    page = visit("teach", panel="tree", label="Billing", edit="rename")
    assert any("affects 3 labels and 1 labelled document" in text.value for text in page.markdown)
    page.text_input(key="rename_('Billing',)_name").set_value("Money")
    page.button(key="edit_tree").click().run()
    assert tickets.rows()[0]["labels"] == [["Money", "Refund"]]
    page.button(key="undo").click().run()
    assert tickets.rows()[0]["labels"] == [["Billing", "Refund"]]


def test_a_verdict_is_previewed_before_it_is_stored(visit, tickets):
    rows = [row for row in tickets.rows() if "meteor" in row["text"] and not row["held_out"]]
    tickets.label({"id": row["id"], "labels": ["Account"]} for row in rows)
    page = visit("teach", panel="keywords", phrase="meteor", label="Account", verdict="against")
    assert set(page.dataframe[0].value["Outcome"]) == {"worse"} and tickets.taxonomy.verdicts == ()
    page.button(key="judge").click().run()
    assert tickets.taxonomy.verdicts == (("meteor", "against", ("Account",)),)


def test_a_keyword_of_a_run_is_judged_where_it_stands(visit, run):
    page = visit("hierarchy", label="Account", phrase="meteor")
    page.session_state["verdict_kind"] = "ignore-all"  # as a click in the browser does
    assert "would change" in plain(page.run().markdown) and Collection("planted").taxonomy.verdicts == ()
    page.button(key="judge").click().run()
    tree = Collection("planted").taxonomy
    assert tree.verdicts == (("meteor", "ignore", ()),)
    (run.folder / TAXONOMY).write_text(json.dumps(tree.to_json()))
    shutil.copytree(run.folder, run.folder.with_name("obeying"))
    assert "'meteor' is ignored for all labels" in captions(visit("classify", run="obeying"))


def test_a_read_only_page_offers_no_change(visit, tickets, monkeypatch):
    assert len(visit("teach", panel="files").button) > 3
    monkeypatch.setenv("HTC_READ_ONLY", "1")
    assert len(visit("teach", panel="files").button) == 0


def test_the_demo_does_not_start_by_itself_beside_a_collection(visit, tickets, workspace):
    assert visit().button(key="start_demo") and workspace.runs() == []


def test_an_event_that_arrives_again_is_stored_once(tickets, workspace):
    store = Store.find("tickets", workspace)
    answer, undo = AnswerEvent(id="a", seen={1: 0}, outcome="none"), AnswerEvent(id="b", undoes="a")
    for author, event in enumerate([answer, answer, undo, answer, undo]):
        store_event(Editor(store, workspace, str(author)), event)
    assert store.revision() == 4 and tickets.rows()[0]["state"] == "open"
