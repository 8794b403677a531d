import json
import re

import pytest

import htc_core
from htc_core import Taxonomy
from htc_core.ui.pages.document import preview
from htc_core.ui.pages.document.editor import MOST_CHARACTERS
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import DocumentState
from tests.support import PLANTED, dataset, planted_documents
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


def submit(app, text):
    app.text_area[0].set_value(text)
    return app.button(key="explain").click().run()


def test_it_opens_on_the_answer_the_keyword_and_what_deleting_that_does(relabel, trained, visit):
    text = "they said the apricot was in there with them"
    relabel(text, ["Billing", "Refund"])
    app = visit()
    (word,) = (w for w in trained.explain(text, effects=True)[0].labels[-1].words if w.start == 14)
    assert re.fullmatch(
        r"✓ Right The model answers Billing › Refund \(.*\), as the gold label says.*", answer(app)
    )
    shown = re.search(r"without apricot\S+ → [<>]?(\d+)%", words(html(app)))
    assert int(shown[1]) == pytest.approx(100 * word.without, abs=1)
    assert "apricot counts for Refund" in words(html(app)) and "clearly beat chance" in captions(app)
    assert words(html(app)).count(text) == 1 and "Logit" not in html(app)


def test_a_mistake_opens_on_the_gold_labels_words_and_names_its_cause(relabel, visit):
    relabel("the walrus was in there with a walrus and the violin walrus", ["Shipping", "Late"])
    app = visit(doc="1")
    assert "✗ Wrong" in answer(app) and "Shipping lost at level 1 to Billing" in answer(app)
    assert "violin" in " ".join(marks(app))
    assert "violin" not in " ".join(marks(visit(doc="1", labels="predicted")))
    app.segmented_control(key="outcome").set_value("Wrong").run()
    assert app.selectbox(key="document").options[0].startswith("✗ 1. the walrus")


def test_right_missed_and_extra_are_told_apart(relabel, visit):
    relabel("the walrus of a", ["Billing", "<Refund>"])
    app = visit(doc="1")
    assert all(row in words(html(app)) for row in ("Billing✓ right", "Other✗ extra", "<Refund>○ missed"))
    assert "<Refund> is not in this model's tree" in answer(app)


def test_a_link_to_a_label_that_was_not_predicted_says_why_not(relabel, visit):
    relabel("the meteor was in there with them", ["Account"])
    app = visit(doc="1", labels="chosen", label=["Billing", "Refund"])
    assert "Billing lost at level 1 to Account" in answer(app) and "keeps for Refund" in plain(app.subheader)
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
    assert "keeps for the predicted label" in plain(app.subheader) and "meteor" in " ".join(marks(app))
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
