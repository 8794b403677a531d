"""From a finding on Hierarchy, through its remedy, to the changed collection."""

import json

import pytest

from htc_core import Collection
from htc_core.evaluation import label_health
from tests.deep_tree import NAMES, PATHS
from tests.ui.reading import captions, html, pickers, plain, words


@pytest.fixture
def mixed(deep_run):
    """The number of held-out texts of 2142 that are now said to be of 2141."""
    file = deep_run.folder / "splits" / "test.jsonl"
    file.write_text(file.read_text().replace(json.dumps(NAMES["2142"]), json.dumps(NAMES["2141"])))
    return sum("walrus" in document.text for document in deep_run.documents("test"))


@pytest.fixture
def follow(visit):
    """Clicks a remedy. AppTest stays on its page, so the address that it led to is opened afresh."""

    def go(remedy, **query):
        there = visit("hierarchy", **query).button(key=remedy).click().run()
        return visit("teach", **there.session_state["trail"][-1])

    return go


def test_a_weak_label_says_what_it_was_taken_for_and_what_to_do(mixed, visit, follow):
    page = visit("hierarchy")
    taken = f"taken for 2142 {NAMES['2142']} ({mixed} texts)"
    assert f"2141 {NAMES['2141']} (F1" in words(html(page)) and taken in captions(page)
    details = words(html(visit("hierarchy", label=list(PATHS["2141"]))))
    assert taken in details and "Next: Describe what sets it apart from 2142" in details
    page = follow("label_remedy_Describe it", label=list(PATHS["2141"]))
    page.text_area[0].set_value("Not bridges")
    page.button(key="edit_tree").click().run()
    assert Collection("occupations").taxonomy.descriptions == {PATHS["2141"]: "Not bridges"}


def test_two_labels_that_are_mixed_up_are_merged(mixed, follow):
    page = follow("remedy_0_Merge the two", group="mix_ups")
    assert {name[:4] for name in pickers(page).values()} == {"2141", "2142"}
    going = pickers(page.button(key="swap").click().run())["label"][:4]
    assert f"{NAMES[going]} will leave the tree" in words(html(page))
    page.button(key="edit_tree").click().run()
    assert set(PATHS.values()) - set(Collection("occupations").taxonomy) == {PATHS[going]}


def test_a_label_is_moved_under_the_suggested_parent(deep_run, follow, monkeypatch):
    found = label_health.Misplaced(PATHS["4214"], PATHS["422"], [0], 1)
    monkeypatch.setattr(label_health, "misplaced", lambda *_: [found])
    page = follow("remedy_0_Move it", group="misplaced")
    assert f"from 421 {NAMES['421']} to 422 {NAMES['422']}" in words(html(page))
    page.button(key="edit_tree").click().run()
    tree = Collection("occupations").taxonomy
    assert tree.codes[*PATHS["422"], NAMES["4214"]] == "4214" and PATHS["4214"] not in tree
    assert "has no label 4214" not in captions(page)


def test_a_shortcut_is_ignored(deep_run, visit, follow, monkeypatch):
    found = label_health.Shortcut(PATHS["4214"], "glacier", [0], 1)
    monkeypatch.setattr(label_health, "shortcuts", lambda *_: [found])
    assert "Click “Ignore the word”" in plain(visit("hierarchy", group="shortcuts").markdown)
    page = follow("remedy_0_Ignore the word", group="shortcuts")
    assert "would change" in plain(page.markdown)
    page.button(key="judge").click().run()
    assert Collection("occupations").taxonomy.verdicts == (("glacier", "ignore", PATHS["4214"]),)


def test_labels_with_no_text_get_one_sentence_and_finding_texts_asks_for_a_pile(mixed, visit, follow):
    page = visit("hierarchy", group="sparse")
    assert "no training or held-out text for 7 labels" in captions(
        page
    ) and "training example" not in captions(page)
    page = follow("label_remedy_Find texts for it", label=list(PATHS["2141"]))
    assert pickers(page)["label"].startswith("2141")
    assert "Add texts" in plain(page.button(key="add_pile").click().run().subheader)
