import numpy as np
import pytest

from htc_core.explain.keywords import WordScores
from htc_core.explain.words import find_words, weight


@pytest.mark.parametrize(
    ("text", "offsets", "words", "token_word"),
    [
        ("un-refundable", [(0, 2), (2, 3), (3, 9), (9, 13)], ["un", "-", "refundable"], [0, 1, 2, 2]),
        (
            "don't pay 1.50",
            [(0, 3), (3, 4), (4, 5), (5, 9), (9, 14)],
            ["don't", "pay", "1.50"],
            [0, 0, 0, 1, 2],
        ),
        ("don ' t go", [(0, 3), (4, 5), (6, 7), (8, 10)], ["don ' t", "go"], [0, 0, 0, 1]),
        ("a ' t ' b", [(0, 1), (2, 3), (4, 5), (6, 7), (8, 9)], list("a't'b"), [0, 1, 2, 3, 4]),
        ("a  b", [(0, 1), (1, 2), (2, 4)], ["a", "b"], [0, -1, 1]),
        ("我的包裹", [(0, 1), (1, 2), (2, 4)], ["我", "的", "包裹"], [0, 1, 2]),
        ("a 📦", [(0, 1), (1, 3), (2, 3), (2, 3)], ["a", "📦"], [0, 1, 1, 1]),
        ("cafe\u0301 x", [(0, 4)], ["cafe\u0301"], [0]),
        ("", [], [], []),
    ],
)
def test_tokens_are_gathered_into_whole_words(text, offsets, words, token_word):
    found = find_words(text, np.array(offsets, dtype=int).reshape(-1, 2))
    assert [text[start:end] for start, end in found.spans] == words
    assert found.token_word.tolist() == token_word


def test_which_words_count():
    assert [*map(weight, ("battery", "包裹", "$", "IT", "not", "It", "the", "👍", "!"))] == [1] * 5 + [
        0.02,
        0.02,
        0,
        0,
    ]


def test_a_word_takes_its_highest_piece():
    found = find_words("abcd e", np.array([(0, 2), (2, 4), (5, 6)]))
    assert found.highest(np.array([0.1, 0.7, 0.2])).tolist() == [0.7, 0.2]


def test_the_kept_text_joins_neighbours_as_they_were_typed():
    spans = np.array([(0, 1), (1, 2), (3, 6), (7, 10)])
    found = WordScores("包裹 not due", [], spans, np.zeros((4, 0)), np.array([0.5, 0.5, 0.01, 0.03]), 10)
    assert (found.kept_text(0.02), found.share_kept(0.02)) == ("包裹 due", 0.75)


def test_a_word_goes_to_the_deepest_label_that_keeps_it():
    labels = [("A",), ("A", "x"), ("B",)]
    scores = np.array([[0.9, 0.03, 0], [0.5, 0.01, 0], [0.03, 0.03, 0.8], [0.01, 0, 0]])
    found = WordScores("a b c d", labels, np.zeros((4, 2)), scores, scores[:, 0] + scores[:, 2], 7)
    assert [mark[:2] for mark in found.marks(0.02)] == [(0, ("A", "x")), (1, ("A",)), (2, ("B",))]
    assert found.marks(0.02, ("A", "x")) == [(0, ("A", "x"), 0.03), (2, ("A", "x"), 0.03)]


def test_a_short_verb_leaves_a_small_word_small():
    assert [*map(weight, ("it's", "I’m", "they ' ve"))] == [0.02] * 3
    assert [*map(weight, ("isn't", "don ' t", "screen's", "IT's"))] == [1] * 4
