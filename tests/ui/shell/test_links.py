"""A page's URL holds its state."""

import shutil

import pytest

from tests.ui.reading import captions, columns, html, pickers, plain


def test_a_copied_link_restores_filters_gamma_and_sample(run, visit):
    def shown(app):
        boxes = (*app.text_input, *app.selectbox, *app.select_slider, *app.toggle)
        return {box.key: box.value for box in (*boxes, *app.segmented_control, *app.number_input)}, html(app)

    app = visit(run="planted", panel="logits", gold="Billing")
    assert pickers(app) == {"gold": "Billing"}
    before = shown(app)
    app.text_input(key="search").set_value("007").run()
    app.text_input(key="search").set_value("the").run()
    app.segmented_control(key="outcome").set_value("Right").run()
    app.button(key="next").click().run()
    app.select_slider(key="gamma_planted").set_value(0.3).run()
    app.toggle(key="sample").set_value(True).run()
    app.number_input(key="draw_seed").set_value(7).run()
    assert shown(visit(**app.query_params)) == shown(app) != before


def test_an_outdated_url_changes_nothing_unless_the_page_links_to_it(run, visit):
    start = {"run": "planted", "split": "train", "doc": "1"}
    app = visit(**start)
    app.toggle(key="sample").set_value(True).run()
    app.query_params = dict(start)
    assert app.run().toggle(key="sample").value

    app.session_state["fold_similar-documents"] = True  # a text is among those most similar to itself
    app.run().query_params = dict(start)
    assert not app.run().toggle(key="sample").value


def test_an_edit_holds_though_its_callback_never_ran(run, visit):
    app = visit()
    app.session_state["outcome"] = "Wrong"
    assert app.run().segmented_control(key="outcome").value == "Wrong" == app.query_params["outcome"]


def test_a_link_restores_a_tables_order_and_the_precision(run, visit):
    names = columns(visit("evaluate", panel="labels", sort="-Label"))["Label"]
    assert names == sorted(names, reverse=True) and len(names) == 8
    app = visit("evaluate", panel="confidence", precision="0.95")
    assert app.segmented_control(key="precision_choice").value == "0.95"


def test_a_filter_never_swaps_the_linked_document(run, visit):
    index = next(i for i, document in enumerate(run.documents("test")) if "walrus" not in document.text)
    app = visit(doc=str(index + 1))
    app.text_input(key="search").set_value("walrus").run()
    assert app.selectbox(key="document").value == index and "does not fit the filters" in plain(app.info)


@pytest.mark.parametrize("number", ["0", "9999", "x"])
def test_a_link_to_a_missing_document_says_so(run, visit, number):
    app = visit(doc=number)
    assert f"There is no document {number} in the test split" in plain(app.warning)
    assert 'htc-passage"' not in html(app)


def test_a_value_that_a_parameter_cannot_take_is_passed_over(run, visit):
    app = visit(gamma="nan", seed="-1", outcome="[", more="99", sample="maybe", removed="x", panel="logits")
    assert app.select_slider(key="gamma_planted").value == 0.02 and "Gumbel draw" not in captions(app)


@pytest.mark.parametrize("page", ["document", "hierarchy", "evaluate", "classify"])
def test_a_page_whose_run_is_gone_says_so_until_another_is_chosen(run, workspace, visit, page):
    shutil.copytree(run.folder, workspace.home / "doomed")
    app = visit(page, run="doomed", panel="labels")
    shutil.rmtree(workspace.home / "doomed")
    assert "no run named 'doomed'" in plain(app.run().warning) and app.selectbox(key="model").value is None
    assert not app.button(key="forget_run").click().run().warning
    assert app.selectbox(key="model").value == "planted"


def test_a_link_to_results_that_are_gone_says_so(run, visit):
    assert "no longer among" in plain(visit(task="../../planted", doc="3").warning)
    app = visit("evaluate", task="evaluate-epoch1-0")
    assert "no longer among" in plain(app.error) and not app.tabs
