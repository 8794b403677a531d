import pytest

import htc_core
from htc_core import Taxonomy, UserError
from htc_core.domain.prediction import Prediction, ScoredPath
from htc_core.scoring.precision import CurvePoint, Target, cut_off, deep_enough, precision_curve, trade
from tests.support import planted_documents

TREE = Taxonomy([("A", "x", "i"), ("A", "y"), ("B",)])


@pytest.mark.parametrize(
    ("threshold", "depth", "ends"),
    [
        (0.7, None, ["x"]),
        (0.7, 2, ["x"]),
        (0.7, "3", []),
        (0.7, "leaf", []),
        (0.6, "leaf", ["i"]),
        (None, 3, ["i"]),
    ],
)
def test_a_shallower_answer_needs_review(threshold, depth, ends):
    whole = Prediction("t", [ScoredPath(("A", "x", "i"), (0.9, 0.8, 0.6))], False)
    found = whole.backed_off(threshold, deep_enough(TREE, depth))
    assert ([path[-1] for path in found.labels], found.needs_review) == (ends, not ends)
    assert found.best_guess == whole.paths


def test_with_any_precision_a_text_that_may_fit_no_label_needs_review():
    foreign = Prediction("t", [ScoredPath(("B",), (0.97,))], False, out_of_scope=True)
    assert foreign.backed_off(0.0).needs_review and not foreign.backed_off(None).needs_review


def test_the_precision_is_that_of_the_answers_that_remain():
    """Sure parents hide that the leaves at 0.6 are right only 6 times in 10."""
    sure, parent, unsure = (ScoredPath(("A", "y"), (1.0, leaf)) for leaf in (0.99, 0.3, 0.6))
    predicted = [[sure]] * 100 + [[parent]] * 800 + [[unsure]] * 100
    gold = [[("A", "y")]] * 100 + [[("A", "x")]] * 840 + [[("A", "y")]] * 60
    cuts = (precision_curve(predicted, gold, deep_enough(TREE, depth)) for depth in (None, "leaf"))
    assert [cut_off(curve, Target(0.95, True)).threshold for curve in cuts] == [0.31, 0.61]


def test_a_cautious_cut_off_allows_for_luck_and_for_no_overconfidence():
    """On 700 answers, luck is 1.28 * sqrt(0.95 * 0.05 / 700), or 1.05 points. So it takes 673 right ones."""
    curve = [
        CurvePoint(0.5, 700, 660, 690.0),
        CurvePoint(0.6, 700, 672, 690.0),
        CurvePoint(0.7, 700, 673, 690.0),
    ]
    assert [cut_off(curve, Target(0.95, True), cautious).threshold for cautious in (False, True)] == [
        0.5,
        0.7,
    ]


def test_the_trade_has_wilsons_interval():
    (point,) = trade([CurvePoint(0.5, 100, 90, 88.0, 80), CurvePoint(0.9, 9, 9, 9.0, 9)], 200)
    assert (point.coded, *point.right) == pytest.approx((0.4, 0.9, 0.8256, 0.9448), abs=1e-4)


def test_predict_and_evaluate_agree_and_a_later_reader_needs_no_dev_split(run):
    model = htc_core.load(run.folder)
    documents = run.documents("test")
    found = model.predict([d.text for d in documents], overall_precision=0.9, min_depth="leaf")
    assert not any(model.taxonomy.children(path) for one in found for path in one.labels)
    (run.folder / "splits" / "dev.jsonl").write_text("")
    (measured,) = htc_core.load(run.folder).evaluate(precisions=[0.9], min_depth="leaf").at_overall_precision
    assert 0 < measured.needs_review == sum(one.needs_review for one in found) / len(found) < 1
    with pytest.raises(UserError, match="a level from 1 to 3"):
        model.predict(planted_documents(1)[0].text, min_depth=4)
