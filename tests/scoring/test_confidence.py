import math

import numpy as np
import pytest

from htc_core import Taxonomy, UserError
from htc_core.domain.documents import Document
from htc_core.domain.prediction import ScoredPath, back_off
from htc_core.scoring.calibration import Bin, Calibration, calibration_error, fit_each, reliability
from htc_core.scoring.decoding import Logits, Rule, decode
from htc_core.scoring.precision import CurvePoint, Target, cut_off, precision_curve
from htc_core.scoring.tuning import calibrated

TREE = Taxonomy([("A", "x"), ("A", "y", "deep"), ("A", "z"), ("B", "x"), ("C",)])


def test_calibration_by_hand():
    assert Calibration(slope=2, shift=math.log(4)).each(np.log([3.0])) == pytest.approx([36 / 37])
    shares = Calibration(slope=0.5, doubt=0.2).shares(np.log([[9.0, 1]]))
    assert shares[0] == pytest.approx([0.8 * 0.75 + 0.1, 0.8 * 0.25 + 0.1])


@pytest.mark.parametrize("mode", ["best_path", "threshold", "paper"])
@pytest.mark.parametrize("seed", range(10))
def test_a_child_never_exceeds_its_parent_and_the_paths_stay(mode, seed):
    random = np.random.default_rng(seed)
    logits = Logits(*random.normal(0, 5, (2, 50, len(TREE))))
    rule = Rule(mode=mode, endings=tuple(range(1, len(TREE))), vote_weight=0.5)
    calibration = Calibration(
        slope=random.uniform(0.1, 1.5), shift=random.normal(0, 2), doubt=random.random() / 2
    )
    probabilities, paths, *_ = decode(logits, TREE, rule.model_copy(update={"calibration": calibration}))
    assert list(map(set, paths)) == list(map(set, decode(logits, TREE, rule).paths))
    for parent, children in TREE.families.items():
        below = (
            probabilities[:, children].sum(1) if mode == "best_path" else probabilities[:, children].max(1)
        )
        assert (below <= (1 if parent < 0 else probabilities[:, parent]) + 1e-9).all()


def test_an_overconfident_model_is_brought_back():
    random = np.random.default_rng(0)
    logits = random.normal(0, 1.5, 5000)
    right = random.random(5000) < 1 / (1 + np.exp(-logits))
    fitted = fit_each(3 * logits, right)
    assert (fitted.slope, fitted.shift) == pytest.approx((1 / 3, 0), abs=0.06)

    tree, dev = Taxonomy([("A",), ("B",)]), [Document("", (("A" if one else "B",),)) for one in right]
    pair = np.stack([3 * logits, 0 * logits], axis=1)
    rule = calibrated(Rule(mode="best_path", endings=(0, 1)), Logits(pair, pair), dev, tree)
    assert (rule.calibration.slope, rule.calibration.doubt) == pytest.approx((1 / 3, 0), abs=0.06)


def test_reliability_by_hand():
    bins = reliability([0.2, 0.9, 1.0, 0.95], [False, True, False, True])
    assert bins == [Bin(1, 0.2, 0), Bin(3, pytest.approx(0.95), pytest.approx(2 / 3))]
    assert calibration_error(bins) == pytest.approx((0.2 + 0.85) / 4)


def test_backing_off_keeps_the_deepest_label_that_is_sure_enough():
    paths = [
        ScoredPath(("A", "x"), (0.95, 0.9)),
        ScoredPath(("A", "z"), (0.95, 0.5)),
        ScoredPath(("C",), (0.6,)),
    ]
    assert back_off(paths, 0.9) == [paths[0]]
    assert back_off(paths, 0.92) == [ScoredPath(("A",), (0.95,))]
    assert back_off(paths, 0.96) == []


def test_an_ancestor_of_the_gold_path_is_a_right_answer():
    curve = precision_curve([[ScoredPath(("A", "x"), (0.9, 0.6))]], [[("A", "z")]])
    assert {(0.6, 1, 0, 0.6, 1), (0.61, 1, 1, 0.9, 1), (0.91, 0, 0, 0, 0)} < set(curve)


def test_the_curve_counts_paths_that_back_off_to_one_parent_once():
    twins = [ScoredPath(("A", "x"), (0.9, 0.7)), ScoredPath(("A", "z"), (0.9, 0.5))]
    curve = precision_curve([twins, [], [ScoredPath(("C",), (0.6,))]], [[("A", "z")], [("C",)], [("C",)]])
    at = {point.threshold: point[1:4] for point in curve}
    assert [at[0.5], at[0.51], at[0.7], at[0.71]] == [(3, 2, 1.8), (2, 1, 1.3), (1, 0, 0.7), (1, 1, 0.9)]


def test_the_threshold_rises_until_dev_bears_it_out():
    curve = [
        CurvePoint(0.8, 1000, 910, 910),
        CurvePoint(0.9, 900, 830, 830),
        CurvePoint(0.95, 800, 750, 750),
        CurvePoint(0.97, 500, 485, 485),
        CurvePoint(0.99, 9, 9, 9),
    ]
    assert [cut_off(curve, Target(p)).threshold for p in (0.8, 0.9, 0.95, 0.99)] == [0.8, 0.9, 0.97, math.inf]
    with pytest.raises(UserError, match="cannot be 95"):
        cut_off(curve, Target(95))


def test_an_overall_precision_takes_the_lowest_threshold_at_which_all_answers_reach_it():
    curve = [
        CurvePoint(0, 1000, 800, 820),  # 81%
        CurvePoint(0.4, 900, 819, 801),  # 90%, which leaves no margin
        CurvePoint(0.5, 800, 720, 736),  # 91%
        CurvePoint(0.9, 300, 291, 285),  # 96%
    ]
    found = [cut_off(curve, Target(p, overall=True)) for p in (0.6, 0.9, 0.95)]
    assert found == [(0, ""), (0.5, ""), (0.9, "")]
    threshold, warning = cut_off(curve, Target(0.99, overall=True))
    assert threshold == math.inf and "Choose 95% or less" in warning


def test_a_small_dev_split_still_answers_and_says_how_many_labels_it_needs():
    # 1.28² × 0.9 × 0.1 / 0.025² = 236 answers; 17 of 34 texts give one, so 472 texts in all.
    threshold, warning = cut_off([CurvePoint(0, 34, 24, 25), CurvePoint(0.7, 17, 16, 15)], Target(0.9, True))
    assert (
        threshold == 0.7 and "only 17 held-out answers, so it may be 9 points off. About 440 more" in warning
    )
    assert "Label about 240" in cut_off([], Target(0.9, overall=True)).warning


@pytest.mark.parametrize("precision", [0.8, 0.9, 0.95])
def test_an_overall_precision_holds_on_new_texts(precision):
    def sample(seed):
        random = np.random.default_rng(seed)
        probabilities = random.beta(2, 1, 4000).round(3)
        gold = [[("A",) if right else ("B",)] for right in random.random(4000) < probabilities]
        return precision_curve([[ScoredPath(("A",), (p,))] for p in probabilities.tolist()], gold)

    threshold = cut_off(sample(0), Target(precision, overall=True)).threshold
    (point,) = (point for point in sample(1) if point.threshold == threshold)
    assert precision - 0.02 <= point.right / point.answers <= precision + 0.03


def test_a_precision_for_each_answer_says_when_it_rests_on_few():
    """With all of n answers right, the interval begins at n / (n + 1.96 ** 2)."""
    threshold, warning = cut_off([CurvePoint(0.9, 20, 20, 19)], Target(0.9))
    assert threshold == 0.9 and "only 20 held-out answers" in warning and "as low as 84%" in warning
    assert cut_off([CurvePoint(0.9, 40, 40, 39)], Target(0.9)) == (0.9, "")
