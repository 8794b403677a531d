import json
import re
from collections import Counter
from types import SimpleNamespace

import numpy as np

from htc_core.domain.taxonomy import Taxonomy
from htc_core.ui.pages.hierarchy import treemap
from htc_core.ui.pages.hierarchy.attention import drawn, learned
from tests.ui.reading import captions, html, words


def test_the_label_in_the_url_is_marked_among_all_the_others(run, visit):
    app = visit("hierarchy", label=["Billing", "Refund"])
    tiles = re.findall(r'class="htc-tile.*?aria-pressed="(\w+)".*?<bdi>(.*?)</bdi>', html(app), re.S)
    assert len(tiles) == len(run.taxonomy) and [name for on, name in tiles if on == "true"] == ["Refund"]
    assert "<bdi>apricot</bdi>" in html(app) and "Refund attends most to" in words(html(app))
    average = html(app)
    assert html(app.segmented_control(key="head_of_8").set_value("3").run()) != average
    assert (
        "◆ Refund"
        in json.loads(
            visit("hierarchy", label=["Billing", "Refund"], shape="Icicle").get("plotly_chart")[0].proto.spec
        )["data"][0]["labels"]
    )


def test_it_leads_with_the_weakest_label_and_the_pair_that_is_mixed_up(run, visit):
    file = run.folder / "splits" / "test.jsonl"
    file.write_text(file.read_text().replace('["Billing", "Other"]', '["Billing", "Refund"]'))
    mixed = sum("walrus" in document.text for document in run.documents("test"))
    app = visit("hierarchy")
    assert "The model is weakest on Refund" in words(html(app))
    assert "Refund versus Billing › Other" in app.button(key="finding_0").label
    assert f"taken for the other in {mixed} of their" in captions(app)
    there = visit("hierarchy").button(key="finding_deed_0").click().run()
    assert there.segmented_control(key="edit").value == "describe"
    assert there.selectbox(key="label").value == ("Billing", "Refund")
    app.button(key="finding_0").click().run()
    assert f"most often answers Billing › Other ({mixed})" in words(html(app))


def test_a_large_tree_is_drawn_from_the_widest_branch_that_shows_the_chosen_label():
    tree = Taxonomy((str(a), str(b), str(c)) for a in range(20) for b in range(10) for c in range(200))
    view = SimpleNamespace(taxonomy=tree, training_counts=Counter())
    assert [len(treemap.drawn(view, chosen)[1]) for chosen in ((), ("7",))] == [220, 220]
    branch, shown = treemap.drawn(view, ("7", "7", "99"))
    assert branch == ("7", "7") and ("7", "7", "99") in shown and len(shown) == 161


def test_the_attention_is_drawn_for_few_labels_and_for_all_that_its_sentence_names():
    paths = Taxonomy((a, str(b)) for a in "AB" for b in range(40)).paths
    prior = np.array([2.0 * (path[0] == "A") for path in paths])
    shown = drawn(paths, ("A", "39"), prior + np.eye(len(paths))[-1], prior)
    assert len(shown) == 16 and {("A", "39"), ("B",), paths[-1]} <= shown


def test_only_what_the_trees_shape_does_not_give_is_called_learned():
    tree, prior = Taxonomy([("A", "x"), ("B", "x")]), np.array([0.6, 0.3, 0.07, 0.03])
    assert words(learned(tree, ("A", "x"), prior, prior)) == (
        "x attends most to its parent A (60%) and itself (30%). "
        "No other label gets much more than the tree's shape alone would give it."
    )
    said = words(learned(tree, ("A", "x"), np.array([0.5, 0.3, 0.05, 0.15]), prior))
    assert said.endswith("favour another branch's B › x: 15%, where the tree's shape alone would give 3%.")
    coded = Taxonomy(tree, codes={("A", "x"): "11", ("B", "x"): "21"})
    assert "another branch's 21 x" in words(
        learned(coded, ("A", "x"), np.array([0.5, 0.3, 0.05, 0.15]), prior)
    )
