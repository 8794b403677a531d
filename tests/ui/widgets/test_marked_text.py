import re

from htc_core import Taxonomy
from htc_core.explain.results import Mark
from htc_core.ui.widgets.colours import GREY, PALETTE, apart
from htc_core.ui.widgets.legend import Legend, answer_legend
from htc_core.ui.widgets.marked_text import MarkedText
from tests.ui.reading import words


def test_neighbours_of_one_label_join_into_a_phrase():
    text, one, other = "deep-sea fish, <cod> oil", ("A",), ("B",)
    spans = [match.span() for match in re.finditer(r"\w+|\S", text)]
    marks = [Mark(place, label, 0.5) for place, label in ((0, one), (2, one), (3, one), (6, one), (8, other))]
    html = MarkedText(text, spans, marks, Legend(Taxonomy([one, other]), {one: GREY, other: GREY})).html()
    assert [words(phrase) for phrase in re.findall("<mark.*?</mark>", html)] == [
        "deep-sea fish",
        "cod",
        "oil",
    ]
    assert words(html) == text


def test_no_two_labels_on_a_screen_share_a_colour():
    labels = [(str(number),) for number in range(40)]
    legend = Legend(Taxonomy(labels), dict.fromkeys(labels, PALETTE[3]))
    assert len({*map(legend.colour, labels), GREY}) == 41 and legend.colour(labels[0]) == PALETTE[3]


def test_a_path_has_one_colour_down_from_where_it_parts_from_the_others():
    gold, wrong, rival = ("A", "b", "x"), ("A", "c", "y"), ("A", "b", "z")
    legend = answer_legend(Taxonomy([gold, wrong, rival]), [gold], [gold, wrong], rival)
    blue, orange, _, pink, *_ = PALETTE
    labels = (("A",), gold[:2], gold, wrong[:2], wrong, rival)
    assert list(map(legend.colour, labels)) == [GREY, blue, blue, orange, orange, pink]


def test_two_blues_or_two_oranges_meet_only_once_no_other_colour_is_left():
    blue, orange, green, pink, sky, vermilion, violet, yellow = PALETTE
    assert apart([sky, blue, vermilion]) == [sky, orange, green]
    assert apart([blue] * 8) == [blue, orange, green, pink, violet, yellow, sky, vermilion]
