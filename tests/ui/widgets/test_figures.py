import re
from collections import Counter
from types import SimpleNamespace

from plotly.colors import hex_to_rgb

from htc_core.domain.taxonomy import Taxonomy, lineage
from htc_core.ui.widgets import bars, tree_figures
from htc_core.ui.widgets.colours import f1_colour, label_colours
from htc_core.ui.widgets.text import chart_text, literal


def look(tree, counts=()):
    return tree_figures.Look(tree, Counter(dict(counts)), ["#000000"] * len(tree), str)


def test_a_label_never_shares_a_colour_with_its_ancestors_or_its_next_sibling():
    tree = Taxonomy((a, b, c) for a in "abcdefghij" for b in "klmnopqrs" for c in "tuv")
    colours = label_colours(tree)
    for label in tree:
        assert len({colours[above] for above in lineage(label)}) == len(label)
        assert len({colours[child] for child in tree.children(label)[:3]}) == len(tree.children(label)[:3])


def test_a_box_is_never_smaller_than_its_children_together():
    tree = Taxonomy([("A", "x"), ("A", "y"), ("B",)])
    trace = tree_figures.boxes(look(tree, {("A",): 5, ("A", "x"): 4, ("A", "y"): 3}), 300).data[0]
    assert trace.values == (8, 7, 4, 3, 1)


def test_boxes_are_dark_under_white_text_on_a_dark_page(monkeypatch):
    monkeypatch.setattr("streamlit.context", SimpleNamespace(theme=SimpleNamespace(type="dark")))
    tree = Taxonomy([("A",), ("B",), ("C",), ("D",)])
    scores = tree_figures.Look(tree, Counter(), [f1_colour(score) for score in (0, 0.66, 1, None)], str)
    for figure in (tree_figures.boxes(scores, 300), tree_figures.icicle(scores, ())):
        fills = figure.data[0].marker.colors
        assert len(set(fills)) == 5 and all(sum(hex_to_rgb(fill)) < 220 for fill in fills)
        assert set(figure.data[0].textfont.color) == {"#FFFFFF"}


def test_a_share_of_none_or_all_is_not_shown_as_nearly_so():
    drawn = bars.shares([("a", 0), ("b", 0.001), ("c", 0.999), ("d", 1)], "#000000")
    assert re.findall("<small>(.*?)</small>", drawn) == ["0%", "&lt;1%", "&gt;99%", "100%"]


def test_a_large_tree_is_cut_to_the_chosen_labels_neighbourhood():
    tree = Taxonomy((str(a), str(b), str(c)) for a in range(30) for b in range(10) for c in range(30))
    shown = tree_figures.neighbourhood(look(tree), ("29", "9"))
    assert len(shown) < 60 and ("29", "9", "0") in shown


def test_markup_is_escaped():
    assert literal("*a* ->") == "\u2060\\*a\u2060\\* \u2060\\-\u2060\\>"
    assert chart_text("<b>R&D</b> $1") == "&lt;b&gt;R&amp;D&lt;/b&gt; &#36;1"
