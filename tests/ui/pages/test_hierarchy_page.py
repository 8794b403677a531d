import json
import re
from collections import Counter
from types import SimpleNamespace

import numpy as np

from htc_core.domain.taxonomy import Taxonomy
from htc_core.explain.attention import favoured
from htc_core.ui.pages.hierarchy import alike, treemap
from htc_core.ui.pages.hierarchy.attention import Gain, drawn, learned
from tests.deep_tree import PATHS
from tests.ui.reading import columns, html, words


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


def test_a_large_tree_is_drawn_from_the_widest_branch_that_shows_the_chosen_label():
    tree = Taxonomy((str(a), str(b), str(c)) for a in range(20) for b in range(10) for c in range(300))
    view = SimpleNamespace(taxonomy=tree, training_counts=Counter())
    assert treemap.drawn(view, ())[0] == () and alike.shown_branch(view, (), ("7", "7", "99")) == ("7", "7")
    branch, boxes, _ = treemap.drawn(view, ("7", "7", "99"))
    shown = list(treemap.labels_in(boxes))
    assert branch == ("7", "7") and ("7", "7", "99") in shown and len(shown) < 200


def test_the_ring_shows_a_branch_that_forks():
    view = SimpleNamespace(taxonomy=Taxonomy([("Root", "A", "x"), ("Root", "B", "y"), ("Root", "B", "z")]))
    shown = [alike.shown_branch(view, wanted, ("Root",)) for wanted in ((), ("Root", "A"), ("Root", "B"))]
    assert shown == [("Root",), ("Root",), ("Root", "B")]


def test_the_attention_is_drawn_for_few_labels_and_for_all_that_its_sentence_names():
    paths = Taxonomy((a, str(b)) for a in "AB" for b in range(40)).paths
    shown = drawn(paths, ("A", "39"), np.array([2.0 * (path[0] == "A") for path in paths]), [len(paths) - 1])
    assert len(shown) == 16 and {("A", "39"), ("B",), paths[-1]} <= shown


def test_only_what_the_trees_shape_does_not_give_is_called_favoured():
    tree, prior = Taxonomy([("A", "x"), ("B", "x")]), np.array([0.6, 0.3, 0.099, 0.001])

    def said(weights):
        return words(learned(tree, ("A", "x"), weights, Gain(prior, favoured(weights, prior))))

    assert said(prior) == (
        "x (A) attends most to its parent A (60%) and itself (30%). "
        "No label gets twice what the tree's shape alone would give it."
    )
    assert "another branch's x (B), which gets 1.3%: 13.0 times" in said(np.array([0.6, 0.3, 0.087, 0.013]))


def test_the_lead_sentence_names_the_label_that_the_next_tab_lists_first(deep_run, visit):
    place = {"label": list(PATHS["4214"]), "head": "8"}
    table = columns(visit("hierarchy", panel="what-attention-is-made-of", **place))
    name, times = re.search(
        r"It favours \D+(\d.*?), which gets \S+ (\S+) times", words(html(visit("hierarchy", **place)))
    ).groups()
    assert table["Label"][0].startswith(name) and table["Times the prior"][0] == times
