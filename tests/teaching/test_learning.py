import json
import sqlite3
import threading
from contextlib import closing

import numpy as np
import pytest
import torch

import htc_core
from htc_core import Document
from htc_core.collection.store import Store
from htc_core.domain.verdicts import Verdict, as_example, finder
from htc_core.encoders.batches import encode
from htc_core.runs.run import Run
from htc_core.services.collections.answer_events import AnswerEvent, store_event
from htc_core.services.collections.editor import Editor
from htc_core.services.collections.refitter import Refitter
from htc_core.teaching import cached_encoder
from htc_core.teaching.ordering import most_useful
from htc_core.teaching.queues import Queue
from tests import support

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
GOLD = support.planted_documents(60)
REFUND = ("Billing", "Refund")


def teach(collection, numbers):
    collection.label({"id": number, "labels": GOLD[number - 1].labels} for number in numbers)


def test_a_phrase_is_found_as_whole_words():
    assert finder("senior", "c++").findall("SENIOR, seniority, C++ dev") == ["SENIOR", "C++"]
    assert finder("late fee").search("a Late\n fee") and finder("包裹").search("我的包裹没有到")
    verdicts = [Verdict("senior", "ignore", ("A",)), Verdict("clerk", "for", ("A",))]
    assert as_example("a Senior clerk", [("A", "x")], verdicts) == "a clerk"
    assert as_example("a Senior clerk", [("B",)], verdicts) == "a Senior clerk"


def test_one_text_of_each_unlabelled_doubtful_group_comes_first():
    vectors = torch.eye(4).repeat_interleave(torch.tensor([5, 4, 3, 1]), 0)
    groups = vectors.argmax(1).tolist()
    assert [groups[row] for row in most_useful(vectors, np.ones(13), vectors[:1], 3)] == [1, 2, 3]
    doubt = np.array([0.1] * 9 + [1.0] * 4)
    assert [groups[row] for row in most_useful(vectors, doubt, vectors[:0], 2)] == [2, 3]


def test_next_offers_each_text_once_and_hides_suggestions_for_the_held_out(tickets, call):
    teach(tickets, range(1, 11))
    rows = [*map(json.loads, call("collection", "next", "tickets", "--count", 99)[1].splitlines())]
    assert sorted(row["id"] for row in rows) == list(range(11, 61))
    assert [row["held_out"] for row in rows[:10]] == [False] * 9 + [True]
    assert {(row["held_out"], len(row["candidates"])) for row in rows} == {(True, 0), (False, 5)}
    assert not any(row["held_out"] for row in tickets.next(60, search=" "))


def test_texts_that_were_passed_over_make_room_in_the_sample(tickets, monkeypatch):
    monkeypatch.setattr("htc_core.teaching.fitted_collection._MOST_TEXTS", 4)
    first = [row["id"] for row in tickets.next(4)]
    teach(tickets, first[:1])
    assert not {row["id"] for row in tickets.next(4)} & set(first)


def test_the_fit_depends_on_the_present_state_alone(tickets, workspace):
    teach(tickets, range(1, 31))
    first = tickets.next(5)
    tickets.undo()
    for number in range(30, 0, -1):
        teach(tickets, [number])
    Store.find("tickets", workspace).vector_file.unlink()
    assert tickets.next(5) == first


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE vectors SET vector = zeroblob(length(vector))",
        "UPDATE vectors SET vector = 'a'",
        "UPDATE vectors SET vector = (SELECT vector FROM vectors)",
        None,
    ],
)
def test_a_damaged_cache_changes_no_suggestion_and_is_mended(tickets, workspace, damage):
    teach(tickets, range(1, 31))
    first, file = tickets.next(5), Store.find("tickets", workspace).vector_file

    def stored():
        with closing(sqlite3.connect(file)) as db:
            return dict(db.execute("SELECT * FROM vectors"))

    before = stored()
    if damage:
        with closing(sqlite3.connect(file)) as db, db:
            db.execute(damage)
    else:
        file.write_bytes(b"not a database" * 100)
    assert tickets.next(5) == first and stored() == before


def test_a_split_labels_texts_are_offered_its_successors_until_one_is_chosen(tickets, workspace):
    store, rows = Store.find("tickets", workspace), tickets.rows()
    shown, blind = (next(row["id"] for row in rows if row["held_out"] == mark) for mark in (False, True))
    successors = [["Billing", "Other"], ["Account"]]
    with store.changing("") as change:
        for number in (shown, blind):
            change.update("documents", number, successors=json.dumps([*map(change.tree.find, successors)]))
    queue = {row["id"]: row for row in tickets.next(split=True)}
    assert [queue[number]["successors"] for number in (shown, blind)] == [successors] * 2
    assert sorted(one["path"] for one in queue[shown]["candidates"]) == sorted(successors)
    assert queue[blind]["candidates"] == []
    tickets.label([queue[shown] | {"labels": [["Account"]]}, queue[blind]])
    assert [row["id"] for row in tickets.next(split=True)] == [blind]


def test_the_queues_find_a_labels_texts_and_a_wrong_label(tickets, tmp_path, workspace):
    tickets.add(support.write_jsonl(tmp_path / "more.jsonl", support.planted_documents(150, seed=1)))
    assert all("apricot" in row["text"] for row in tickets.next(3, label="Refund"))
    wrong = next(r["id"] for r in tickets.rows() if "apricot" in r["text"] and not r["held_out"])
    tickets.label([{"id": wrong, "labels": ["Account"]}])
    assert wrong in [row["id"] for row in tickets.next(3, suspects=True)]
    given = (store := Store.find("tickets", workspace)).state().answers[wrong]
    store_event(
        Editor(store, workspace, ""), AnswerEvent(id="a", seen={wrong: given.revision}, labels=given.labels)
    )
    assert wrong not in [row["id"] for row in tickets.next(suspects=True)]  # its label has been vouched for
    score = tickets.score()
    assert score["held_out"] == sum(row["held_out"] for row in tickets.rows()[60:])
    assert score["micro_f1"]["low"] <= 1 - 3 / score["held_out"]
    assert score["curve"][0]["value"] < score["curve"][-1]["value"] == score["micro_f1"]["value"]


def test_a_new_label_is_suggested_from_its_description(tickets):
    tickets.add_label("Music", "violin")
    assert [row["candidates"][0]["path"] for row in tickets.next(3, search="violin")] == [["Music"]] * 3


@pytest.mark.parametrize("label", [None, "Refund"])
def test_an_ignored_word_no_longer_fools_a_run(tickets, tmp_path, quick, label):
    def planted(document):
        return Document(f"{document.text} z z", document.labels)

    documents = [planted(d) if d.labels == (REFUND,) else d for d in support.planted_documents(50, seed=1)]
    tickets.add(support.write_jsonl(tmp_path / "more.jsonl", documents))
    others = [d for d in support.planted_documents(100, seed=2) if d.labels != (REFUND,)]

    def fooled():
        model = tickets.train(quick)
        plain, tampered = (model.predict(d.text for d in own) for own in (others, map(planted, others)))
        return np.mean([a.labels != (REFUND,) == b.labels for a, b in zip(plain, tampered, strict=True)])

    assert fooled() > 0.2
    tickets.keyword("Z", "ignore", label)
    assert fooled() <= 0.02


def test_runs_share_their_held_out_texts_and_obey_verdicts(tickets, call, workspace, quick):
    teach(tickets, range(1, 41))
    first = Run(tickets.train(quick).folder)
    teach(tickets, range(41, 61))
    tickets.keyword("meteor", "against", "Account")
    tickets.keyword("q", "for", "Refund")
    status, out, _ = call("train", "--collection", "tickets", "--preset", "quick")
    second = Run(workspace.home / "tickets-2")
    assert (status, out.strip()) == (0, str(second.folder))
    assert set() < set(first.documents("test")) <= set(second.documents("test"))
    assert second.manifest.data.collection["revision"] == 6
    assert "Keyword: 'q' speaks for 00 Refund" in second.manifest.data.reading
    tickets.delete()
    before, after = (htc_core.load(run.folder).predict(["the meteor", "the q"]) for run in (first, second))
    assert before[0].labels == (("Account",),) != after[0].labels and after[1].labels == (REFUND,)


def test_near_copies_share_a_split_whenever_they_arrive(tickets, tmp_path):
    copies = [Document(f"{d.text.title()}{mark}") for mark in "!?" for d in GOLD]
    tickets.add(support.write_jsonl(tmp_path / "copies.jsonl", copies))
    marks = [row["held_out"] for row in tickets.rows()]
    assert any(marks) and marks[:60] == marks[60:120] == marks[120:]


def test_a_stored_held_out_text_with_a_near_copy_in_training_stays_out_of_the_score(
    tickets, workspace, tmp_path
):
    tickets.add(support.write_jsonl(tmp_path / "more.jsonl", support.planted_documents(200, seed=1)))
    before = tickets.score()
    held_out = [row["text"] for row in tickets.rows() if row["held_out"] and row["labels"]]
    with Store.find("tickets", workspace).changing("") as change:  # as an earlier release could draw them
        for text in held_out[:3]:
            cells = {"columns": "{}", "formats": "{}", "sent": False}
            change.insert("documents", fingerprint="0", split="train", text=f"{text}.", **cells)
    with pytest.warns(UserWarning, match="leaves out 3 with a near-copy"):
        after = tickets.score()
    assert (before["held_out"], before["left_out"]) == (len(held_out), 0)
    assert (after["held_out"], after["left_out"]) == (len(held_out) - 3, 3)


def test_the_shortcuts_for_a_large_tree_give_the_same_suggestions_here(tickets, monkeypatch):
    def suggested():
        rows = tickets.next(60)
        return {row["id"]: row["candidates"][0]["path"] for row in rows if not row["held_out"]}

    teach(tickets, range(1, 41))
    exact = suggested()
    monkeypatch.setattr("htc_core.teaching.refitted_network._LARGE_TREE", 1)
    monkeypatch.setattr("htc_core.fastfit.fitting._LARGE_TREE", 1)
    monkeypatch.setattr("htc_core.fastfit.fitting._FITTED_LABELS", 1)
    assert exact and suggested() == exact


def test_the_first_cards_come_before_the_encoder_has_read_a_text(tickets, workspace, monkeypatch):
    may_read = threading.Event()
    monkeypatch.setattr(cached_encoder, "encode", lambda *given: may_read.wait() and encode(*given))
    refitter = Refitter(Store.find("tickets", workspace), workspace)
    try:
        support.wait_until(lambda: refitter.deck(Queue()) or refitter.failure)
        assert refitter.deck(Queue()).cards[0].suggestion.candidates and refitter.fitted is None
    finally:
        may_read.set()
        refitter.stop()
