import json
import os
import re

import numpy as np
import pytest

import htc_core
from htc_core import Taxonomy
from htc_core.datasets.coding_index import CodingIndex, IndexEntry
from htc_core.explain.lending import Lending
from htc_core.explain.report import DocumentReport
from htc_core.runs.leftovers import clear_leftovers
from htc_core.runs.run import Run
from htc_core.ui.pages.document import preview
from htc_core.ui.pages.document.editor import MOST_CHARACTERS
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import DocumentState
from htc_core.ui.widgets.colours import COOL, GREY, WARM
from tests.deep_tree import PATHS
from tests.support import FILLER, PLANTED, dataset, planted_documents
from tests.ui.reading import answer, captions, html, marks, plain, words

TEXT = "the walrus was in there with them and an apricot too"


@pytest.fixture
def relabel(run, trained):
    """Puts a document first in the held-out split."""

    def put(text, *labels):
        rows = {
            run.folder / "splits" / "test.jsonl": {"text": text, "labels": labels},
            run.predictions_file: trained.predict(text)[0].to_json(),
        }
        for file, row in rows.items():
            file.write_text("\n".join([json.dumps(row), *file.read_text().splitlines()[1:]]) + "\n")

    return put


def roles(app):
    """The tag on each card of reasons."""
    cards = re.findall('<header>(.*?) <span class="htc-muted">(.*?)</span></header>', html(app))
    return {words(name): role for name, role in cards}


def submit(app, text):
    app.text_area[0].set_value(text)
    return app.button(key="explain").click().run()


def test_it_opens_on_the_answer_the_keyword_and_what_deleting_that_does(relabel, trained, visit):
    text = "they said the apricot was in there with them"
    relabel(text, ["Billing", "Refund"])
    app = visit()
    (word,) = (w for w in trained.explain(text, effects=True)[0].labels[-1].words if w.start == 14)
    assert re.fullmatch(r"✓ Right The model answers Refund \(.*\), as the gold label says.*", answer(app))
    shown = re.search(r"without apricot\S+ → [<>]?(\d+)%", words(html(app)))
    assert int(shown[1]) == pytest.approx(100 * word.without, abs=1)
    assert "clearly beat chance" in captions(app)
    assert words(html(app)).count(text) == 1 and "Logit" not in html(app)


def test_a_mistake_marks_the_words_of_both_paths_in_two_colours_and_names_the_culprit(deep_run, visit):
    app = visit(doc="1")
    assert re.match("✗ Wrong The model answers 4214 Collectors.* gold label is 4225 Clerks", answer(app))
    assert "part at level 3, where 422 Clerks" in answer(app)
    colours = dict(re.findall(r'<mark style="--colour: (#\w+)(.*?)</mark>', html(app)))
    assert "glacier" in colours[WARM[0]] and "lantern" in colours[COOL[0]]
    assert set(re.findall(r'style="--colour: (#\w+)', html(app))) == {WARM[0], COOL[0], GREY}
    assert "Without glacier, the answer would be right." in words(html(app))
    assert "Workers in simple" not in words(html(app))  # a top-level label under 1%
    assert "Workers in simple" in words(html(visit(doc="1", more="-1")))
    for side, colour in (("gold", COOL[0]), ("predicted", WARM[0])):
        assert {*re.findall(r'<mark style="--colour: (#\w+)', html(visit(doc="1", labels=side)))} - {
            GREY
        } == {colour}
    assert "Keywords for 422 Clerks" in plain(visit(doc="1", label=list(PATHS["422"])).subheader)
    app.segmented_control(key="outcome").set_value("Wrong").run()
    assert app.selectbox(key="document").options[0].startswith("✗ 1. the glacier")


def test_several_paths_are_listed_and_each_opens_its_own_reason(relabel, visit):
    missed = [list(path) for path in PLANTED if path not in (("Account",), ("Shipping", "Late"))]
    relabel("the meteor was in there with them", ["Account"], *missed, ["Billing", "New"])
    app = visit(doc="1")
    assert answer(app).startswith("◐ Partly right The model misses 5 gold labels.")
    assert answer(app).count("○ missed") == 5 and "likeliest" not in answer(app)
    assert sorted(roles(app).values()) == [*["gold"] * 4, "gold and predicted"]
    assert "This model gives one path for each text" in answer(visit(doc="1", label=missed[0]))


def test_after_a_strike_the_warning_and_the_tags_are_of_the_text_that_is_left(relabel, visit):
    relabel(TEXT.replace("too", "apricot"), ["Billing", "Other"])
    assert roles(visit(doc="1")) == {"Refund": "predicted", "Other (Billing)": "gold"}
    struck = roles(visit(doc="1", removed="[9,10]"))
    assert struck == {"Refund": "predicted before the change", "Other (Billing)": "gold and predicted"}
    assert "Without apricot in 1 of its 2 places" in answer(visit(doc="1", removed="[9]"))


def test_a_strike_can_end_or_bring_the_warning_that_no_label_fits(relabel, run, visit):
    usual = run.documents("train")[0]
    size = len(usual.text.split())
    relabel(f"{usual.text} {'Ж' * 400}", *usual.labels)
    assert "may fit no label" in answer(visit(doc="1"))
    assert "may fit no label" not in answer(visit(doc="1", removed=f"[{size}]"))


def test_an_index_entry_is_named_only_while_the_text_still_matches_it(relabel, visit, monkeypatch):
    relabel("the meteor", ["Account"])
    monkeypatch.setattr(Run, "index", CodingIndex.of([IndexEntry("the meteor", ("Billing", "Refund"))]))
    assert "its entry “the meteor” gives Refund" in words(html(visit(doc="1")))
    assert "coding index" not in words(html(visit(doc="1", removed="[1]")))


def test_what_the_model_passes_over_is_faded(relabel, visit):
    relabel("<p>the meteor was in <b>there</b></p>", ["Account"])
    app = visit(doc="1")
    faded = re.findall('<span class="htc-unread">(.*?)</span>', html(app))
    assert [*map(words, faded)] == ["<p>", " <b>", "</b></p>"] and "faded parts" in captions(app)


def test_the_caption_says_how_many_words_were_tried(relabel, visit):
    relabel(" ".join([*FILLER * 9, "walrus"]), ["Billing", "Other"])
    assert f"reads {len(FILLER) + 1} different words here. The 12 likeliest" in captions(visit(doc="1"))


def test_a_link_opens_the_same_edited_or_typed_text_until_that_is_cleared(relabel, visit, workspace):
    relabel(TEXT, ["Billing", "Other"])
    edited = submit(visit(doc="1", editing="true"), "the meteor was in there with a violin")
    typed = submit(visit(split="typed"), "they said the glacier was in there")
    for first, text in ((edited, "the meteor was"), (typed, "they said the glacier")):
        link = dict(first.query_params) | {"removed": "[1]"}
        assert text in words(html(visit(**link))) and answer(visit(**first.query_params)) == answer(first)
    for file in workspace.home.glob(".drafts/*"):
        os.utime(file, (0, 0))
    clear_leftovers(workspace)
    late = visit(**edited.query_params, removed="[1]")
    assert "not stored here" in plain(late.warning) and answer(late) == answer(visit(doc="1"))
    assert visit(**typed.query_params).text_area


def test_a_read_only_dashboard_says_that_a_typed_text_is_not_in_the_link(run, visit, workspace, monkeypatch):
    monkeypatch.setenv("HTC_READ_ONLY", "1")
    app = submit(visit(split="typed"), "the meteor was in there")
    assert "answers Account" in answer(app) and "link to this page will not include" in captions(app)
    assert not (workspace.home / ".drafts").exists()
    assert "not stored here" in plain(visit(**app.query_params).warning)


def test_where_no_word_is_kept_the_text_says_so_and_shows_the_strongest(relabel, visit):
    relabel("they said the apricot was in there", ["Billing", "Refund"])
    app = visit(doc="1", gamma="0.9", label=["Shipping", "Late"])
    assert re.search(r"No word scores above gamma for Late\. The strongest \w+ \w+ \(", words(html(app)))
    assert marks(app) == [] and 'class="htc-faint"' in html(app)


def test_the_lending_panel_opens_by_itself_only_where_another_label_lends_much(relabel, visit, monkeypatch):
    relabel("they said the apricot was in there", ["Billing", "Refund"])
    parts = np.array([0, 0.05, 0, 1, 0, 0, 0, 0])  # Billing's, and Refund's own
    monkeypatch.setattr(DocumentReport, "lending", lambda *_: Lending(3, parts, 0.5, 0))
    closed = words(html(visit(doc="1")))
    assert "No related label lends much to the keyword apricot" in closed and "its own part" not in closed
    assert "and no other label lends it much" in words(html(visit(doc="1", word="3")))
    parts[1] = 3
    shown = words(html(visit(doc="1")))
    assert "counts for Refund, mainly because of its parent Billing" in shown and "add up to +4.5" in shown
    assert "spelling" not in shown
    monkeypatch.setattr(DocumentReport, "lending", lambda *_: Lending(3, parts, 0.5, 5))
    shown = words(html(visit(doc="1")))
    assert "mainly because of its spelling" in shown and "add up to +9.5" in shown


def test_right_missed_and_extra_are_told_apart(relabel, visit):
    relabel("the walrus of a", ["Billing", "<Refund>"])
    app = visit(doc="1")
    assert all(row in words(html(app)) for row in ("Billing✓ right", "Other✗ extra", "<Refund>○ missed"))
    assert "<Refund> is not in this model's tree" in answer(app)


def test_a_link_to_a_label_that_was_not_predicted_says_why_not(relabel, visit):
    relabel("the meteor was in there with them", ["Account"])
    app = visit(doc="1", labels="chosen", label=["Billing", "Refund"])
    assert "part at level 1, where Billing has" in answer(app) and "Keywords for Refund" in plain(
        app.subheader
    )
    assert "label" not in app.button(key="next").click().run().query_params


def test_an_edit_is_the_text_that_is_shown_and_searched(relabel, visit):
    relabel(TEXT, ["Billing", "Other"])
    app = visit(doc="1", removed="[9]").button(key="edit_text").click().run()
    assert app.text_area[0].value == TEXT.replace("apricot ", "") and not app.get("download_button")
    edit = "the meteor was in there with them and all of that"
    assert "As edited, the answer changes to Account" in answer(submit(app, edit))
    app.button(key="find_words").click().run()
    assert "As edited and without meteor" in answer(app) and edit in words(html(app))
    assert TEXT in words(html(app.button(key="put_back").click().run()))


def test_a_new_text_is_explained_for_its_own_labels_and_one_past_the_limit_is_refused(run, visit):
    app = visit(split="typed", label=["Billing", "Refund"])
    assert "100,001 characters" in submit(app, "a" * (MOST_CHARACTERS + 1)).error[0].value
    assert len(app.text_area[0].value) == MOST_CHARACTERS + 1
    submit(app, "the meteor was in there with them")
    assert "Keywords for the predicted label" in plain(app.subheader) and "meteor" in " ".join(marks(app))
    submit(app.button(key="edit_text").click().run(), "我的包裹没有到")
    assert "may fit no label" in answer(app)


def test_before_the_model_has_loaded_a_held_out_document_has_the_same_marks(run, visit):
    view = RunView(run)
    early = preview.html(view, view.documents("test")[2], DocumentState())
    assert not view.loaded and "The model answers" in early
    assert [words(mark) for mark in re.findall("<mark.*?</mark>", early)] == marks(visit(doc="3")) != []


@pytest.mark.parametrize("size", [0, 12])
def test_a_run_from_its_tree_alone_or_a_few_examples_has_both_pages(quick, visit, size):
    data = dataset(planted_documents(size)) if size else None
    htc_core.train(data, quick, taxonomy=Taxonomy(PLANTED))
    app = visit()
    assert ("In cross-validation" in captions(app)) == bool(size)
    assert "The model answers" in answer(app if size else submit(app, "a late refund"))
    for query in ({}, {"label": ["Billing", "Refund"]}, {"shape": "Tree"}, {"panel": "label-map"}):
        app = visit("hierarchy", **query)
        assert any("too few examples" in box.label for box in app.expander)


def test_gamma_and_a_sample_change_what_is_kept(run, visit):
    app = submit(visit(split="typed", panel="kept-only-text"), "the violin was in there")
    app.select_slider(key="gamma_planted").set_value(0.5).run()
    assert marks(app) == ["violin"] and "20% kept" in captions(app)
    app.toggle(key="sample").set_value(True).run()
    app.number_input(key="draw_seed").set_value(7).run()
    assert "temperature 1.0 with seed 7" in captions(app)


def test_a_clicked_word_is_offered_for_the_label_that_keeps_it_or_the_one_in_focus(
    relabel, visit, monkeypatch
):
    relabel("they said the apricot apricot was in there", ["Billing", "Refund"])
    offered = words(html(visit(doc="1", phrase="apricot")))
    assert "Teach Refund that “apricot” (or “apricot apricot”)" in offered
    assert "Teach Account that “said”" in words(html(visit(doc="1", phrase="said", label="Account")))
    monkeypatch.setenv("HTC_READ_ONLY", "1")
    assert "Teach Refund" not in words(html(visit(doc="1", phrase="apricot")))
