"""The cause of each mistake, on logits that are set by hand."""

import numpy as np
import pytest

from htc_core.domain.prediction import Prediction
from htc_core.domain.taxonomy import Taxonomy
from htc_core.explain.answer import ModelAnswer
from htc_core.scoring.calibration import Calibration
from htc_core.scoring.decoding import Logits, Rule, decode

A, AX, AY, B, BX, BY = ("A",), ("A", "x"), ("A", "y"), ("B",), ("B", "x"), ("B", "y")
TREE = Taxonomy([AX, AY, BX, BY])


def answer(marginals, gold, mode="best_path", endings=(AX, AY, BX), **rule):
    rule = Rule(mode=mode, endings=tuple(map(TREE.index, endings)), **rule)
    shares = np.array([marginals])
    logits = Logits(np.log(shares / (1 - shares)), 0 * shares)
    decoded = decode(logits, TREE, rule)
    prediction = Prediction("", decoded.scored_paths(TREE)[0], False)
    return ModelAnswer(TREE, rule, prediction, decoded.probabilities[0], logits, tuple(gold))


@pytest.mark.parametrize(
    ("gold", "causes"),
    [
        ([AX], []),
        ([], []),
        ([AY], [("lost", AY, AX)]),
        ([BX], [("lost", B, A)]),
        ([BY], [("unreachable", BY, ())]),
        ([("A", "new")], [("unknown", ("A", "new"), ())]),
        ([A], [("overshot", AX, A)]),
        ([AX, BX], [("one_path", BX, ())]),
    ],
)
def test_one_path_is_lost_at_one_level_to_one_rival(gold, causes):
    assert answer([0.8, 0.6, 0.2, 0.2, 0.1, 0.9], gold).mistakes == causes


def test_an_answer_can_stop_above_the_gold_label():
    found = answer([0.9, 0.2, 0.1, 0.1, 0.1, 0.1], [AX], endings=(A, AX, AY, BX))
    assert found.mistakes == [("stopped", AX, A)] and found.cut_off(AX) is None


def test_a_likelier_label_is_missed_and_a_rarer_one_predicted_by_their_own_cut_offs():
    rarity = (0, 0, np.log(6), 0, 0, 0)  # odds of 1.5 become 0.25
    found = answer(
        [0.9, 0.55, 0.25, 0.1, 0.1, 0.1], [AX], "threshold", threshold=0.6, rarity=rarity, rarity_weight=1
    )
    assert found.mistakes == [("under", AX, ()), ("over", AY, ())]
    assert (found.cut_off(AX), found.cut_off(AY)) == pytest.approx((0.6, 0.2))


def test_a_cut_off_is_on_the_scale_of_the_calibrated_probabilities():
    tripled = Calibration(slopes=(1, 1), shifts=(np.log(3), np.log(3)))
    found = answer([0.9, 0.4, 0.6, 0.1, 0.1, 0.1], [AX, AY], "threshold", calibration=tripled)
    assert found.mistakes == [("under", AX, ())]
    assert (found.probability(AX), found.cut_off(AX)) == pytest.approx((2 / 3, 0.75))


@pytest.mark.parametrize(("top", "above"), [(0.9, A), (0.4, ())])
def test_a_label_under_its_cut_off_can_be_taken_to_end_a_path(top, above):
    found = answer([top, 0.3, 0.2, 0.1, 0.1, 0.1], [AY], "threshold")
    assert found.mistakes == [("under", AY, ()), ("filled", AX, above)]


def test_a_path_is_missed_at_the_first_label_that_is_under_its_cut_off():
    assert answer([0.9, 0.8, 0.1, 0.45, 0.4, 0.1], [AX, BX], "threshold").mistakes == [("under", B, ())]


def test_a_missed_label_is_not_blamed_on_one_that_is_right():
    assert answer([0.9, 0.8, 0.7, 0.1, 0.1, 0.1], [AX], "threshold").mistakes == [("over", AY, ())]
