import json
import shutil
from types import SimpleNamespace

import pytest

from htc_core import Collection, Prediction, Taxonomy, UserError
from htc_core.collection.store import Store
from htc_core.files.write.result_tables import ResultRow
from htc_core.runs.layout import DECISIONS, TAXONOMY
from htc_core.services.collections import run_collection
from htc_core.services.collections.answer_events import AnswerEvent, steps_of, store_event
from htc_core.services.collections.editor import Editor
from htc_core.services.collections.refitter import Refitter
from htc_core.teaching.queues import Queue
from htc_core.ui.pages.teach import labelling
from tests.support import wait_until
from tests.ui.reading import captions, columns, plain


def table(page):
    """What the card's script is given."""
    (data,) = (element.proto.json for element in page.get("bidi_component") if element.proto.json)
    return json.loads(data)


def test_a_collection_is_started_from_a_run_and_rows_are_sent_to_it(visit, run, workspace):
    page = visit("teach", collection="-", source="run", panel="tree")
    assert not page.button(key="create").click().run().exception
    store = run_collection.send_rows(
        run, "new.csv", [ResultRow({"ref": 7}, Prediction("odd", [], False))], workspace, ""
    )
    assert Collection.names() == ["planted"] and Collection("planted").rows()[-1]["columns"] == {"ref": 7}
    following = Refitter(store, workspace)
    assert [card.text.text for card in wait_until(lambda: following.deck(Queue("sent"))).cards] == ["odd"]


def test_the_suspect_queue_takes_over_an_earlier_releases_decisions(visit, run, workspace):
    store = run_collection.for_run(run, workspace, "")
    stored = {"decisions": {"4": {"action": "correct", "labels": [["Billing", "New"]]}}}
    (run.folder / DECISIONS).write_text(json.dumps(stored))
    assert not visit("teach", queue="suspects").exception
    assert Collection("planted").rows()[3]["labels"] == [["Billing", "New"]] and store.state().reviewed == {4}
    assert "this text is now labelled New." in captions(visit(split="train", doc="4"))


def test_the_tree_is_edited_with_a_preview_and_undone(visit, tickets):
    tickets.label([{"id": 1, "labels": ["Refund"]}])
    page = visit("teach", panel="tree", label="Billing", edit="rename")
    assert any("affects 3 labels and 1 labelled document" in text.value for text in page.markdown)
    page.text_input(key="rename_('Billing',)_name").set_value("Money")
    page.button(key="edit_tree").click().run()
    assert tickets.rows()[0]["labels"] == [["Money", "Refund"]]
    page.button(key="undo").click().run()
    assert tickets.rows()[0]["labels"] == [["Billing", "Refund"]]
    page.button(key="redo").click().run()
    assert tickets.rows()[0]["labels"] == [["Money", "Refund"]] and "Last change: Renamed" in captions(page)


def test_an_undo_that_would_remove_texts_asks_first(visit, tickets, workspace):
    page, added = visit("teach", panel="files"), tickets.history(1)[0]
    page.session_state["teach_author"] = added.author
    undos = {button.key: button.label for button in page.run().button if button.key.startswith("undo")}
    assert undos == {
        f"undo_texts_{added.revision}": "Remove the texts",
        f"undo_{added.revision}_texts_{added.revision}": "Remove the texts",
    }
    assert "removes 60 texts" in plain(page.markdown)
    page.button(key=f"undo_texts_{added.revision}").click().run()
    assert tickets.rows() == []


def test_an_upload_under_files_stays_out_of_the_form_for_a_new_collection(visit, tickets):
    page = visit("teach", panel="files")
    page.file_uploader(key="upload_data").upload("more.txt", b"a new text\n").run()
    assert "more.txt" in plain(page.text)
    assert "more.txt" not in plain(page.button(key="new").click().run().text)


def test_train_refuses_a_collection_with_no_text(visit, workspace, encoder):
    empty = Collection.create("empty", Taxonomy([("A",), ("B",)]), encoder=encoder)
    assert "no text to learn from" in plain(visit("teach").button(key="teach_train").click().run().error)
    with pytest.raises(UserError, match="no text to learn from"):
        empty.train()
    assert workspace.runs() == []


def test_a_verdict_that_another_gave_meanwhile_is_shown_and_stands(visit, tickets):
    page = visit("teach", panel="keywords", phrase="meteor", label="Account", verdict="against")
    tickets.keyword("Meteor", "for", "Account")
    assert "Somebody else" in plain(page.button(key="judge").click().run().toast)
    assert tickets.taxonomy.verdicts[0].kind == "for" and "would replace" in plain(page.warning)
    page.button(key="judge").click().run()
    assert tickets.taxonomy.verdicts[0].kind == "against"


def test_the_dialog_shows_a_verdict_that_another_gave_meanwhile(visit, run):
    page = visit("hierarchy", label="Account", phrase="meteor")
    page.session_state["verdict_kind"] = "against"
    page.run()
    Collection("planted").keyword("meteor", "for", "Account")
    page.session_state["verdict_kind"] = "against"  # AppTest runs the whole page, and not the dialog alone
    assert "Somebody else" in plain(page.button(key="judge").click().run().warning)
    assert Collection("planted").taxonomy.verdicts[0].kind == "for"


def test_the_split_queue_is_offered_while_it_holds_texts(visit, tickets, workspace):
    store, page = Store.find("tickets", workspace), visit("teach")
    assert "Split labels" not in page.segmented_control(key="queue").options
    blind = next(row["id"] for row in tickets.rows() if row["held_out"])
    successors = [store.tree().find(name) for name in ("Account", "Refund")]
    with store.changing("") as change:
        change.update("documents", blind, successors=json.dumps(successors))
    page.run().segmented_control(key="queue").set_value("split")
    data = wait_until(lambda: (data := table(page.run()))["cards"] and data)
    (card,) = data["cards"]
    assert "holds 1 text." in data["tally"] and card["split"] and card["blind"]
    assert sorted(card["candidates"]) == sorted([label] for label in successors)


def test_search_finds_a_held_out_text_only_once_it_is_decided(tickets):
    labelled, unfit, skipped, *_ = (row["id"] for row in tickets.rows() if row["held_out"])
    states = [{"id": unfit, "labels": [], "state": "none"}, {"id": skipped, "labels": [], "state": "skipped"}]
    tickets.label([{"id": labelled, "labels": ["Account"]}, *states])
    found = {row["id"]: row["candidates"] for row in tickets.next(60, search=" ") if row["held_out"]}
    assert found == {labelled: [], unfit: []}


def test_the_suspects_are_dealt_again_after_an_edit_of_the_tree(run, workspace):
    store = run_collection.for_run(run, workspace, "")
    wrong = next(
        text for text in store.state().texts.values() if "apricot" in text.text and not text.held_out
    )
    Collection("planted").label([{"id": wrong.id, "labels": ["Account"], "revision": store.revision()}])
    following = Refitter(store, workspace)
    assert wait_until(lambda: following.deck(Queue("suspects"))).cards
    Collection("planted").remove("Late")
    wait_until(lambda: following.deck(Queue("suspects")).state.revision == store.revision())


def test_a_tabs_steps_are_its_own_and_a_new_change_ends_its_redos(tickets, workspace):
    tab = Editor(Store.find("tickets", workspace), workspace, "tab")

    def steps():
        undos, redos, edited = steps_of(tab, 5)
        return [step.event or step.revision for step in undos], [step.event for step in redos], edited

    tab.describe("Account", "Signing in")
    edit = tab.store.revision()
    for number, name in enumerate("ab", 1):
        store_event(tab, AnswerEvent(id=name, seen={number: 0}, outcome="none"))
    tickets.describe("Refund", "Money back")
    assert steps() == (["b", "a", edit], [], edit)
    for event in ({"id": "c", "undoes": "b"}, {"id": "d", "undoes": "a"}, {"id": "e", "redoes": "a"}):
        store_event(tab, AnswerEvent(**event))
    assert steps() == (["a", edit], ["b"], edit)
    store_event(tab, AnswerEvent(id="f", seen={2: 0}, outcome="skipped"))
    store_event(tab, AnswerEvent(id="g", undoes=edit))
    assert steps() == (["f", "a"], [None], tab.store.revision())


def test_a_verdict_is_previewed_before_it_is_stored(visit, tickets):
    rows = [row for row in tickets.rows() if "meteor" in row["text"] and not row["held_out"]]
    tickets.label({"id": row["id"], "labels": ["Account"]} for row in rows)
    page = visit("teach", panel="keywords", phrase="meteor", label="Account", verdict="against")
    assert set(columns(page)["Outcome"]) == {"worse"} and tickets.taxonomy.verdicts == ()
    page.button(key="judge").click().run()
    assert tickets.taxonomy.verdicts == (("meteor", "against", ("Account",)),)


def test_a_verdict_is_tried_only_once_every_labelled_text_has_been_read(tickets, workspace, monkeypatch):
    tickets.label({"id": row["id"], "labels": ["Account"]} for row in tickets.rows())

    def in_parts(self, reader, state, unread, seconds):
        self._ready.update(unread.pop().id for _ in range(min(20, len(unread))))

    monkeypatch.setattr(Refitter, "_encode", in_parts)
    worker = Refitter(Store.find("tickets", workspace), workspace)
    fitted = worker.wholly_fitted(lambda share: None)
    worker.stop()
    assert len(fitted.examples) == len(fitted.state.labelled_in("train", "dev")) > 20


def test_a_verdict_names_its_label_as_the_rest_of_the_page_does(visit, tickets):
    assert tickets.keyword("meteor", "for", "Billing > Refund") == "'meteor' speaks for 00 Refund."
    assert "'meteor' speaks for 00 Refund" in plain(visit("teach", panel="keywords").markdown)


def test_no_count_of_held_out_texts_is_given_before_they_are_scored(tickets, workspace):
    collection = SimpleNamespace(refitter=Refitter(Store.find("tickets", workspace), workspace))
    tally = labelling._tally(collection, {"labelled": 90, "none": 0, "texts": 90}, 0)
    assert tally == "90 of 90 texts labelled. The texts are still being read, so there is no score yet."
    tally = labelling._tally(collection, {"labelled": 80, "none": 3, "texts": 90}, 0)
    assert tally.startswith("80 of 90 texts labelled. No label fits 3 more.")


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
