"""Growing a tree from a pile, through Python and the command."""

import json

import numpy as np
import pytest

from htc_core import Collection, Document, Taxonomy, UserError
from htc_core.collection.guides import examples_in, guiding_index
from htc_core.collection.store import Store
from htc_core.runs.run import Run
from htc_core.teaching.proposals import grouping, pile
from htc_core.teaching.proposals.group_names import _phrases
from tests.piles import TOPICS, about, pile_of, topical_texts
from tests.support import write_jsonl


@pytest.fixture
def bare(workspace, encoder, tmp_path):
    return pile_of(topical_texts(), encoder, tmp_path)


@pytest.fixture
def drafted(workspace, encoder, tmp_path):
    """Its tree lacks lantern and meteor."""
    tree = Taxonomy([("Things", topic) for topic in TOPICS[:4]])
    return pile_of(topical_texts(), encoder, tmp_path, tree)


def ids_of(collection, topic, held_out=False):
    return [r["id"] for r in collection.rows() if topic in r["text"] and r["held_out"] == held_out]


def test_a_pile_gets_a_tree_of_two_levels_with_every_text_in_it(bare):
    found, rows = bare.propose(), {row["id"]: row for row in bare.rows()}
    assert sorted(number for proposal in found for number in proposal["ids"]) == sorted(rows)
    assert sorted(proposal["path"][1].lower() for proposal in found) == sorted(TOPICS)
    for proposal in found:
        assert len(proposal["path"]) == 2 and proposal["size"] == 24
        assert all(proposal["keywords"][0] in rows[number]["text"] for number in proposal["ids"])
        held_out = {rows[number]["text"] for number in proposal["ids"] if rows[number]["held_out"]}
        assert len({*proposal["typical"], *proposal["borderline"]} - held_out) == 6
    assert bare.propose() == found and len(bare.history()) == 1
    assert [len({tuple(p["path"]) for p in bare.propose(count)}) for count in (1, 3, 14)] == [1, 3, 14]


def test_texts_beyond_the_sample_join_their_neighbours(bare, monkeypatch):
    monkeypatch.setattr(pile, "_MOST_DIVIDED", 80)
    assert [proposal["size"] for proposal in bare.propose()] == [24] * 6


def test_the_pieces_of_a_large_topic_are_joined_and_a_small_topic_stays():
    topics = np.repeat([0, 1, 2], [500, 200, 12])
    directions = np.eye(16)[topics] + np.random.default_rng(0).normal(0, 0.12, (len(topics), 16))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    groups = grouping.divide(["text"] * len(topics), directions.astype(np.float32), 0, None)
    assert len(set(groups)) == len(set(zip(groups, topics, strict=True))) == 3


def test_groups_that_are_like_no_other_join_no_family():
    topics = [0, 0, 0, 1, 1, 1, 2, 3]
    centres = (np.eye(12)[topics] + np.eye(12)[4:]) / 2**0.5  # a cosine of 0.5 within a topic, and else 0
    assert grouping.families(centres).tolist() == [0, 0, 0, 1, 1, 1, *[grouping.UNRELATED] * 2]
    assert [set(grouping.families(np.eye(size))) for size in (1, 2, 4)] == [{0}, {0}, {0, 1}]


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (topical_texts(each=3), "With 18 texts, the pile is too small"),
        (["My parcel is late"] * 200, "too uniform"),
        ([f"Order AB{number}x is late!" for number in range(200)], "too uniform"),
        (
            [f"{'walrus apricot violin glacier ' * 4}{a}{b}" for a in "bcdfghjk" for b in "aeiou"],
            "too uniform",
        ),
    ],
)
def test_a_pile_that_cannot_be_divided_says_why(workspace, encoder, tmp_path, texts, cause):
    with pytest.raises(UserError, match=cause):
        pile_of(texts, encoder, tmp_path).propose()


def test_a_phrase_keeps_its_spelling_and_stops_at_punctuation_and_numbers():
    spellings = {spelling for _, spelling in _phrases("Café l'été, 2024 plan 丢行李")}
    assert {"Café l'été", "plan", "行李"} <= spellings
    assert not any("2024" in spelling or "," in spelling for spelling in spellings)


@pytest.mark.filterwarnings("ignore:This model has had no labelled texts")
def test_accepted_texts_guide_the_model_and_are_nobodys_labels(bare, workspace, quick, tmp_path):
    with pytest.raises(UserError, match="no labels yet"):
        bare.next()
    nameless = [
        p | {"path": ["All", f"x{TOPICS.index(p['keywords'][0])}"], "keywords": []} for p in bare.propose()
    ]
    assert bare.accept(nameless) == "Accepted 6 labels, with 144 texts."
    assert {row["state"] for row in bare.rows()} == {"open"} and bare.score()["examples"] == 0
    for row in (row for row in bare.next(40) if not row["held_out"]):
        assert TOPICS[int(row["candidates"][0]["path"][1][1])] in row["text"]
    assert bare.propose() == []

    state = Store.find("pile", workspace).state()
    guides = {guide.text for guide in guiding_index(state).guides}
    assert {text.split for text in state.texts.values() if text.text in guides} == {"train"}
    model = bare.train(quick, tmp_path / "run")
    assert [model.predict([f"{topic} {topic}"])[0].paths[0].path[1] for topic in TOPICS[:2]] == ["x0", "x1"]
    run = Run(tmp_path / "run")
    assert not run.documents("train") and len(run.index.guides) == len(guides) and not run.index.phrases

    first = next(text for text in state.texts.values() if text.text in guides)
    bare.label([{"id": first.id, "labels": [], "state": "none"}])
    assert first.text not in guiding_index(Store.find("pile", workspace).state()).texts


def test_accepted_names_that_differ_in_case_or_spaces_are_one_label(drafted):
    before = set(drafted.taxonomy)
    paths = [["things", "Lost  bags"], ["THINGS", "lost\nbags"], ["Things", TOPICS[0].upper()]]
    drafted.accept({"path": path, "ids": [n]} for n, path in enumerate(paths, 1))
    assert set(drafted.taxonomy) - before == {("Things", "Lost bags")}


def test_what_a_tree_is_missing_and_what_was_dismissed(drafted, tmp_path):
    found = drafted.propose()
    assert sorted(proposal["path"] for proposal in found) == [["Things", "Lantern"], ["Things", "Meteor"]]
    drafted.dismiss([about("meteor", found)])
    drafted.add(write_jsonl(tmp_path / "more.jsonl", [*map(Document, topical_texts(each=30, seed=1))]))
    assert [proposal["keywords"][0] for proposal in drafted.propose()] == ["lantern"]
    drafted.undo()
    drafted.undo()
    assert drafted.propose() == found


def test_texts_that_fit_none_are_evidence_and_come_back(drafted):
    refused = ids_of(drafted, "violin")[:3]  # which the label's name alone would cover
    drafted.label([{"id": number, "labels": [], "state": "none"} for number in refused])
    (best,) = drafted.propose(1)
    assert set(refused) <= set(best["ids"]) and best["path"][1].lower() != "violin"
    assert "3 texts that fitted no label" in drafted.accept([best])
    assert [row["id"] for row in drafted.next(3)] == refused
    drafted.undo()
    assert [row["id"] for row in drafted.rows() if row["state"] == "none"] == refused


def test_a_text_comes_back_once_for_a_label_that_is_added_by_hand(drafted):
    meteor, lantern = ids_of(drafted, "meteor")[0], ids_of(drafted, "lantern")[0]
    drafted.label([{"id": number, "labels": [], "state": "none"} for number in (meteor, lantern)])
    drafted.add_label(["Things", "lantern"])
    drafted.label([{"id": number, "labels": [], "state": "none"} for number in (meteor, lantern)])
    assert {meteor, lantern}.isdisjoint(row["id"] for row in drafted.next(200))
    drafted.add_label(["Things", "meteor"])
    listed = [row["id"] for row in drafted.next(200)]
    assert listed[0] == meteor and lantern not in listed


def test_a_label_with_two_groups_is_split_and_peoples_labels_stay(drafted, workspace):
    both = [*ids_of(drafted, "apricot")[:4], *ids_of(drafted, "meteor")[:4]]
    drafted.label([{"id": number, "labels": ["apricot"]} for number in both])
    splits = [proposal for proposal in drafted.propose() if proposal["kind"] == "split"]
    assert [proposal["path"][:2] for proposal in splits] == [["Things", "apricot"]] * 2
    drafted.accept(splits)
    waiting = drafted.next(split=True)
    assert sorted(row["id"] for row in waiting) == sorted(both)
    for row in waiting:
        assert row["labels"] == [["Things", "apricot"]]
        assert (row["candidates"][0]["path"] == about("meteor", splits)["path"]) == ("meteor" in row["text"])
    assert not examples_in(Store.find("pile", workspace).state(), "train", "dev")


def test_the_commands_from_texts_alone(workspace, encoder, tmp_path, call):
    rows = (f'"{text}",{"north" if n % 2 else "south"}\n' for n, text in enumerate(topical_texts()))
    (pile_file := tmp_path / "pile.csv").write_text("text,category\n" + "".join(rows))
    assert call("collection", "create", "pile", "--encoder", encoder)[0] == 0
    assert call("collection", "add", "pile", pile_file)[0] == 0
    first, second, *_ = lines = [*map(json.loads, call("collection", "propose", "pile")[1].splitlines())]

    def given(command, *edited):
        (file := tmp_path / "lines.jsonl").write_text("".join(json.dumps(line) + "\n" for line in edited))
        return call("collection", command, "pile", file)

    for bad, said in [
        ({"path": []}, "row 2: its path must"),
        ({"path": ["A"], "keywords": "a, b"}, "its keywords must"),
        ({"path": ["A"], "ids": ["x"]}, "its ids must"),
        ([], "JSON on a line of its own"),
        ({"path": ["A"], "ids": [999]}, "no text with the id"),
    ]:
        status, _, error = given("accept", first, bad)
        assert status == 2 and said in error and not Collection("pile").taxonomy
    assert given("dismiss", lines[-1])[0] == 0
    assert given("accept", first | {"path": "A > B"}, second | {"path": ["A", "B"]})[0] == 0
    assert Collection("pile").taxonomy.paths == (("A",), ("A", "B"))
    assert call("collection", "undo", "pile")[0] == 0
    Collection("pile").export(copy := tmp_path / "copy.sqlite")
    assert Collection.import_file("copy", copy).propose() == lines[:-1]


def test_with_no_tree_every_command_works_or_says_what_to_do(bare, call, tmp_path):
    for command in (["export"], ["next", "--random"], ["keyword", "the", "--verdict", "ignore"], ["undo"]):
        assert call("collection", command[0], "pile", *command[1:])[0] == 0, command
    for command in (["next"], ["score"], ["counts"], ["export", "--fill"]):
        status, _, error = call("collection", command[0], "pile", *command[1:])
        assert status == 2 and "no labels yet" in error, command
    assert "no labels yet" in call("train", "--collection", "pile", "--out", tmp_path / "run")[2]
