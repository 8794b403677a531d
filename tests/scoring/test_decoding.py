import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from htc_core import Document
from htc_core.domain.taxonomy import ROOT, Taxonomy, deepest, with_ancestors
from htc_core.scoring.decoding import Logits, Rule, decode
from htc_core.scoring.tuning import fit_rule, initial_rule

TREE = Taxonomy([("A", "x"), ("A", "y"), ("B",)])  # A, x, y, B
LEAVES = (1, 2, 3)


def logits(*rows):
    values = np.log(np.array(rows) / (1 - np.array(rows)))
    return Logits(values, np.zeros_like(values))


def test_the_logit_is_a_weighted_mean_of_its_three_parts():
    rule = Rule(mode="best_path", endings=(0,), vote_weight=0.25, spelling_weight=0.2)
    parts = Logits(*np.array([2.0, -2, 5]).reshape(3, 1, 1))
    assert parts.blend(rule).item() == pytest.approx(0.8 * (1.5 - 0.5) + 1)


def test_whole_paths_compete_by_their_odds_and_a_parent_has_its_paths_sum():
    result = decode(logits([0.01, 0.75, 0.5, 0.5]), TREE, Rule(mode="best_path", endings=LEAVES))
    assert result.probabilities[0] == pytest.approx([0.8, 0.6, 0.2, 0.2])
    assert result.paths == [[("A", "x")]]


def test_an_ending_may_be_judged_by_its_ancestors_too():
    rule = Rule(mode="best_path", endings=LEAVES, ancestor_weight=0.5)
    result = decode(logits([0.9, 0.5, 0.1, 0.6]), TREE, rule)  # the roots of 0.9 * 1, 0.9 / 9 and 0.6 * 1.5
    assert result.ends[0] == pytest.approx([0, 3 / 7, 1 / 7, 3 / 7])


def test_a_sure_ancestor_does_not_favour_the_shorter_path():
    tree = Taxonomy([("A", "near"), ("A", "far", "leaf")])
    given = {("A",): 0.9999, ("A", "near"): 0.5, ("A", "far"): 0.9, ("A", "far", "leaf"): 0.7}
    rule = Rule(mode="best_path", endings=tree.endings([], False), ancestor_weight=0.6)
    assert decode(logits([given[path] for path in tree]), tree, rule).paths == [[("A", "far", "leaf")]]


@pytest.mark.parametrize("mode", ["best_path", "threshold"])
@pytest.mark.parametrize(("child", "stops"), [(0.4, False), (0.05, False), (0.00001, True)])
def test_doubt_about_the_children_is_no_reason_to_stop_but_ruling_them_out_is(mode, child, stops):
    rule = Rule(mode=mode, endings=(0, *LEAVES), stops={0: np.log(1 / 9)})
    found = decode(logits([0.8, child, child / 2, 1e-9]), TREE, rule)
    assert found.paths == [[("A",) if stops else ("A", "x")]]


@pytest.mark.parametrize("mode", ["best_path", "threshold"])
def test_a_path_stops_on_evidence_of_its_own(mode):
    rule = Rule(mode=mode, endings=(0, *LEAVES), stops={0: np.log(1 / 9)}, spelling_weight=0.5)
    scores = logits([0.9, 0.1, 0.1, 1e-9])._replace(stopping=np.array([[2 * np.log(27), 0, 0, 0]]))
    found = decode(scores, TREE, rule)
    assert found.paths == [[("A",)]] and found.ends[0, 0] == pytest.approx(
        0.75 * found.probabilities[0, 0], 1e-3
    )


def test_the_odds_of_stopping_come_from_the_examples():
    train = [Document("", (("A",),))] * 2 + [Document("", (("A", "x"),))] * 7
    assert initial_rule(train, TREE, False).stops == {0: pytest.approx(np.log(2 / 8) - 1, abs=1e-3)}


def test_dev_makes_paths_stop_about_as_often_as_its_own_do():
    dev = [Document("", (("A",),))] * 10 + [Document("", (("A", "x"),))] * 190
    leads = np.linspace(5, -5, 200)[:, None] * [1, 0, 0, 0]
    scores = logits(*[[0.9, 0.9, 0.01, 0.01]] * 200)._replace(stopping=2 * leads)
    start = Rule(mode="best_path", endings=(0, *LEAVES), stops={0: -2.5}, spelling_weight=0.5)
    tuned = fit_rule(start, scores, dev, TREE, only_threshold=True)
    before, after = (decode(scores, TREE, rule).paths.count([("A",)]) for rule in (start, tuned))
    assert before > 50 and 7 <= after <= 13


def test_with_no_label_over_its_cut_off_the_likeliest_ending_is_given_whatever_its_parent():
    found = decode(logits([0.3, 0.06, 0.01, 0.22]), TREE, Rule(mode="threshold", endings=LEAVES))
    assert found.paths == [[("B",)]]


def test_thresholds_give_several_paths_best_first_and_never_none():
    rule = Rule(mode="threshold", endings=LEAVES, threshold=0.4)
    result = decode(logits([0.6, 0.7, 0.1, 0.9], [0.2, 0.01, 0.15, 0.1]), TREE, rule)
    assert result.paths == [[("B",), ("A", "x")], [("A", "y")]]
    assert result.probabilities[0, 1] == pytest.approx(0.6)


def test_the_papers_rule_adds_ancestors_and_falls_back_on_the_best_top_label():
    result = decode(
        logits([0.1, 0.6, 0.1, 0.2], [0.3, 0.45, 0.1, 0.2]), TREE, Rule(mode="paper", endings=LEAVES)
    )
    assert result.paths == [[("A", "x")], [("A",)]]


paths = st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=4).map(tuple), min_size=1, max_size=8)


@given(
    paths,
    paths,
    st.sampled_from(["best_path", "threshold"]),
    st.sampled_from([1, 10, 200]),
    st.integers(0, 99),
)
def test_every_answer_is_a_path_that_training_saw(used, unused, mode, scale, seed):
    tree = Taxonomy(used + unused)
    scores = np.random.default_rng(seed).normal(size=(2, 5, len(tree))) * scale
    rule = Rule(mode=mode, endings=sorted({*map(tree.index, used)}), vote_weight=0.5, ancestor_weight=0.3)
    probabilities, answers, ends, _ = decode(Logits(*scores), tree, rule)
    for row, answer in zip(ends, answers, strict=True):
        assert max(row) == max(row[tree.index(label)] for label in with_ancestors(answer))
    for answer in answers:
        assert answer and set(answer) <= set(used) and deepest(answer) == answer
    for child, parent in enumerate(tree.parents):
        ceiling = 1 if parent == ROOT else probabilities[:, parent]
        assert (probabilities[:, child] >= 0).all() and (probabilities[:, child] <= ceiling + 1e-12).all()


def test_dev_changes_a_weight_only_for_a_clear_gain():
    tree, right = Taxonomy([("A",), ("B",)]), np.tile([[1.0, -1], [-1, 1]], (1000, 1))
    dev = [Document("", (("A",),)), Document("", (("B",),))] * 1000
    start, misled = initial_rule(dev, tree, several_paths=False), right.copy()
    assert fit_rule(start, Logits(-2 * right, right), dev, tree).vote_weight == 0.7
    misled[0] *= -2
    assert fit_rule(start, Logits(misled, right), dev, tree) == start


def test_a_rare_label_passes_at_a_lower_probability():
    tree = Taxonomy([("A", "x", "p"), ("B",), ("C",)])  # A, x, p, B, C
    rule = Rule(
        mode="threshold", endings=(0, 2, 3, 4), rarity=(0, 0, np.log(16), 0, np.log(4)), rarity_weight=0.5
    )
    assert rule.thresholds() == pytest.approx([1 / 2, 1 / 2, 1 / 5, 1 / 2, 1 / 3])
    odds = np.log([[9, 1 / 2, 1 / 3, 2 / 3, 2 / 3]])  # p passes though x does not, and C though B does not
    assert decode(Logits(odds, odds), tree, rule).paths == [[("C",), ("A", "x", "p")]]


def test_only_rare_labels_get_a_much_lower_threshold():
    a, b, c = ("a",), ("b",), ("c",)
    train = [Document("", (a, b))] * 19 + [Document("", (a,))] * 78 + [Document("", (c,))]
    rule = initial_rule(train, Taxonomy([a, b, c]), True)  # counts plus one: 98, 20 and 2, whose mean is 40
    odds = [9 / 11 / ratio**0.9 for ratio in (138 / 98, 3, 21)]
    assert rule.thresholds() == pytest.approx([one / (1 + one) for one in odds], abs=1e-3)
