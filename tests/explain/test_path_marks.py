import numpy as np

from htc_core.explain.keywords import WordScores
from htc_core.explain.path_marks import near_misses, path_marks

A, AB, ABX, AC, ACY = ("A",), ("A", "b"), ("A", "b", "x"), ("A", "c"), ("A", "c", "y")


def scored(*rows):
    """A word for each row of scores."""
    spans = np.array([[2 * place, 2 * place + 1] for place in range(len(rows))])
    scores = np.array(rows)
    return WordScores("p q r P t", [A, AB, ABX, AC, ACY], spans, scores, scores[:, 0], 9)


def test_paths_are_compared_below_their_fork_and_a_close_second_shares_the_word():
    found = scored(
        [0.9, 0.6, 0.11, 0.2, 0.2],  # the first path is far ahead, though its leaf is behind
        [0.9, 0.3, 0.05, 0.5, 0.4],
        [0.5, 0.05, 0.0, 0.05, 0.0],  # only the shared ancestor
        [0.05, 0.0, 0.0, 0.0, 0.0],
    )
    assert path_marks(found, 0.1) == [(0, ABX, 0.11), (1, ACY, 0.4), (1, AB, 0.3), (2, A, 0.5)]


def test_near_misses_are_the_strongest_different_words_of_a_label_that_keeps_none():
    found = scored(*([0.5, 0.5, score, 0, 0] for score in (0.03, 0.01, 0, 0.04)))
    assert near_misses(found, ABX, 0.1) == [(3, ABX, 0.04), (1, ABX, 0.01)]
    assert near_misses(found, AB, 0.1) is None and near_misses(found, AC, 0.1) == []
