import numpy as np
import pytest

from htc_core.domain.taxonomy import Taxonomy
from htc_core.explain.keywords import WordScores
from htc_core.explain.shares import handed_down, lifted, without_rivals

TREE = Taxonomy([("A", "x", "p"), ("A", "y")])


def test_a_parent_hands_part_of_its_share_down_by_the_roots_of_its_childrens():
    shares = np.array([[0.8, 0.09, 0.02, 0.01]])  # x claims 0.3 / (0.3 + 0.1) of half of A's
    found = handed_down(shares, TREE, [*TREE.paths[:3], ("B",)], 0.5)
    assert found[0] == pytest.approx([0.5, 0.195, 0.215, 0])


def test_a_parent_loses_a_word_that_suits_another_child_better():
    shares = np.array([[0.6, 0.01, 0, 0.16], [0.6, 0.2, 0, 0.1], [0.6, 0, 0, 0]])
    scores, labels = np.full((3, 3), 0.4), [("A",), ("A", "x"), ("B",)]
    found = without_rivals(scores, shares, TREE, labels)
    assert found[:, 0] == pytest.approx([0.1, 0.4, 0.4]) and (found[:, 1:] == 0.4).all()  # the root of 1/16
    assert (without_rivals(scores, shares, TREE, [("A",), ("A", "x"), ("A", "y")]) == 0.4).all()


def test_faint_scores_are_raised_within_a_limit():
    found = lifted(np.array([[0.9, 0.2, 0.0001, 0], [0.001, 0.001, 0, 0]]))
    assert found == pytest.approx(np.array([[0.9, 0.3, 0.003, 0], [0.001, 0.004, 0, 0]]), abs=1e-5)


def test_the_last_labels_word_ranks_before_its_parents():
    scores = np.array([[0.9, 0.01], [0.3, 0.3]])
    found = WordScores("a b", [("A",), ("A", "x")], np.array([(0, 1), (2, 3)]), scores, scores[:, 0], 3)
    assert found.top_words(0.02, 5) == ["b", "a"]
