import json
import shutil

import pytest

from htc_core.domain.progress import no_tick
from htc_core.explain.counterfactual import words_that_change
from htc_core.services.open_run import OpenRun
from tests.ui.reading import answer, captions, html, plain

PANELS = {
    "document": {
        "what-if": "Which words did it",
        "kept-only-text": "words and punctuation marks",
        "logits": "add up to the logit",
        "words-by-label": "strongest words",
        "second-opinion": "two slower methods",
        "similar-documents": "most similar to this one",
        "faithfulness": "full measurement",
    },
    "hierarchy": {"what-attention-is-made-of": "what training changed", "label-map": "similar vectors"},
    "evaluate": {
        "labels": "most errors come first",
        "confusions": "Rows are gold",
        "confidence": "Needs review",
        "compare-runs": "settings that differ",
    },
}


@pytest.mark.parametrize("name", ["planted", "paper"])
@pytest.mark.parametrize("page", PANELS)
def test_every_panel_draws(run, paper_trained, workspace, visit, name, page):
    shutil.copytree(paper_trained.folder, workspace.home / "paper")
    for panel, words in PANELS[page].items():
        app = visit(page, run=name, panel=panel)
        assert not app.error and words in html(app) + captions(app) + plain(
            [*app.markdown, *app.subheader]
        ), panel


@pytest.mark.parametrize(
    "ablation", ["no-graph", "gcn", "gat", "no-spatial", "authors-generator", "no-vote", "flat"]
)
def test_every_page_copes_with_a_run_that_lacks_a_part(ablated, workspace, visit, ablation):
    shutil.copytree(ablated(ablation).folder, workspace.home / "ablated")
    for page, panels in (
        PANELS | {"hierarchy": ["attention", *PANELS["hierarchy"]], "train": [""], "classify": [""]}
    ).items():
        for panel in panels:
            app = visit(page, panel=panel, job="ablated")
            assert not app.error and app.selectbox(key="model").value == "ablated"
    app = visit(panel="second-opinion")
    assert "Shares" in plain(app.button(key="ask_opinion").click().run().markdown)
    predictor = OpenRun(run := ablated(ablation), "cpu").predictor()
    found = (words_that_change(predictor, document.text, no_tick) for document in run.documents("test"))
    number = next(number for number, words in enumerate(found, 1) if words)
    app = visit(doc=str(number)).button(key="find_words").click().run()
    assert "the answer changes to" in answer(app)
    assert ("no generator" in plain(app.warning)) == (ablation == "flat")


def test_a_second_opinion_runs_on_request(run, visit):
    app = visit(panel="second-opinion")
    assert "Occlusion" not in plain(app.markdown)
    app.button(key="ask_opinion").click().run()
    assert plain(app.markdown).count("with the generator") == 2


def test_a_comparison_gives_the_difference_with_its_interval_and_never_swaps_the_other_run(run, visit):
    shutil.copytree(run.folder, run.folder.with_name("twin"))
    app = visit("evaluate", run="planted", panel="compare-runs")
    assert "+0.000 (+0.000 to +0.000)" in html(app) and "does not clearly differ" in plain(app.markdown)
    app = visit("evaluate", run="planted", panel="compare-runs", other="gone")
    assert "no run named 'gone'" in plain(app.warning) and "+0.000" not in html(app)


def test_a_comparison_opens_only_on_a_run_that_shares_texts(run, deep_run, visit):
    file = deep_run.folder / "splits" / "test.jsonl"
    file.write_text(file.read_text().replace('"text": "', '"text": "so '))
    app = visit("evaluate", run="planted", panel="compare-runs")
    assert app.selectbox(key="other").value is None and "No other run has any" in captions(app)
    shutil.copytree(run.folder, run.folder.with_name("twin"))
    assert visit("evaluate", run="planted", panel="compare-runs").selectbox(key="other").value == "twin"


def test_every_panel_of_evaluate_says_when_texts_were_learned_from(run, visit):
    file = run.folder / "splits" / "test.jsonl"
    lines = file.read_text().splitlines()
    lines[0] = json.dumps(run.documents("train")[0].to_json())
    file.write_text("\n".join(lines) + "\n")
    assert "has learned from 1 of these" in plain(visit("evaluate", panel="confidence").warning)


def test_the_page_says_when_a_precision_cannot_be_reached(paper_trained, workspace, visit):
    shutil.copytree(paper_trained.folder, workspace.home / "paper")
    app = visit("evaluate", panel="confidence", precision="0.99")
    assert "99% is out of this model's reach" in plain(app.warning)
