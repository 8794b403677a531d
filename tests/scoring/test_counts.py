import numpy as np
import pytest
from scipy.sparse import csr_array

from htc_core import Taxonomy
from htc_core.scoring.counts.columns import Columns
from htc_core.scoring.counts.estimate import Evidence, count_groups, count_pile
from htc_core.scoring.counts.margins import Sums
from htc_core.scoring.counts.rounding import apportion
from htc_core.scoring.counts.sample import sample_size, size_to_halve

LEAVES = [("A", "a"), ("A", "b"), ("B", "c"), ("B", "rare"), ("C",)]
COLUMNS = Columns(TREE := Taxonomy(LEAVES))
RARE, LABELS = TREE.index(("B", "rare")), len(TREE)
SHARES = [0.4, 0.25, 0.2, 0.012, 0.138]


def piles(texts, sample, right, draws, skips=lambda truth: False):
    """The model is `right` so often, and else says the first leaf. It never finds the rare one."""
    chance = np.random.default_rng(0)
    leaves = chance.choice(len(LEAVES), texts, p=SHARES)
    said = np.where((chance.random(texts) < right) & (leaves != 3), leaves, 0)
    truth, model = (COLUMNS.of_answers([LEAVES[n]] for n in some) for some in (leaves, said))
    for _ in range(draws):
        order, drawn = chance.permutation(texts), np.zeros((texts, 1))
        drawn[[row for row in order[:sample] if not skips(leaves[row])]] = 1
        (known := csr_array(truth * drawn)).eliminate_zeros()
        yield Evidence(COLUMNS, known, model, order, sample), truth.toarray()


def test_margins_are_those_of_a_poisson_count():
    nothing, five = Sums(np.zeros(1), np.zeros(1)), Sums(np.full(1, 5.0), np.full(1, 5.0))
    assert nothing.below(0.025) == 0 and nothing.above(0.025) == pytest.approx(3, abs=0.03)
    assert five.below(0.025) == pytest.approx(5 - 3.247 / 2, abs=1e-3)  # chi-square's 2.5% point for 10


@pytest.mark.parametrize(("right", "most"), [(0.0, 1.0), (0.95, 0.7)])
def test_intervals_hold_the_truth_and_the_model_does_no_harm(right, most):
    held, ours, alone = [], [], []
    for pile, truth in piles(1500, 200, right, 150):
        found, true = count_pile(pile), truth.sum(0)
        held.append((found.low[0] <= true) & (true <= found.high[0]))
        ours.append(found.texts[0] - true)
        alone.append(found.known[0] * 7.5 - true)
    assert np.mean(held, 0)[[0, RARE]].min() >= 0.93 and np.mean(held, 0)[:LABELS].mean() >= 0.95
    assert np.linalg.norm(ours) <= (most + 0.03) * np.linalg.norm(alone)


def test_intervals_hold_even_if_every_text_of_a_label_is_skipped():
    for pile, truth in piles(1000, 200, 0.5, 10, skips=lambda leaf: leaf == 4):
        found, column = count_pile(pile), TREE.index(("C",))
        assert found.known[0, column] == 0 and found.high[0, column] > 0.9 * truth[:, column].sum()


@pytest.mark.parametrize("sample", [0, 40, 300])
def test_children_add_up_to_their_parent_and_groups_to_the_whole(sample):
    for pile, truth in piles(300, sample, 0.7, 3):
        groups = np.minimum(np.arange(300) // 37, 8)
        split = count_groups(pile, groups, whole := count_pile(pile))
        assert (split.texts.sum(0) == whole.texts[0]).all() and (split.texts >= split.known).all()
        for parent, family in COLUMNS.families.items():
            above = np.bincount(groups) if parent < 0 else split.texts[:, parent]
            assert (split.texts[:, family].sum(1) == above).all()
        assert (whole.low is None) == (sample == 0)
        if sample == 300:
            assert whole.low.tolist() == whole.texts.tolist() == whole.high.tolist() == [[*truth.sum(0)]]


def test_with_several_paths_a_text_counts_once_for_their_parent():
    both = [("A", "a"), ("A", "b")]
    answers = COLUMNS.of_answers([both] * 20 + [None] * 80)
    pile = Evidence(COLUMNS, answers, COLUMNS.of_answers([both] * 100), np.arange(100), 20, one_path=False)
    split = count_groups(pile, np.arange(100) % 2, whole := count_pile(pile))
    assert whole.texts[0, :4].tolist() == [100, 100, 100, 0]
    assert split.texts[:, :4].tolist() == [[50, 50, 50, 0]] * 2


def test_only_a_real_difference_is_marked():
    chance, false, column = np.random.default_rng(1), 0, TREE.index(("C",))
    for pile, _ in piles(1500, 200, 0.9, 20):
        false += count_groups(pile, chance.integers(6, size=1500), count_pile(pile)).difference.any()
    assert false <= 1
    ((pile, truth),) = piles(1500, 200, 0.9, 1)
    groups = (chance.random(1500) < np.where(truth[:, column], 0.95, 0.4)).astype(int)
    assert count_groups(pile, groups, count_pile(pile)).difference[:, column].tolist() == [-1, 1]


def test_exact_counts_that_differ_by_chance_are_not_marked():
    answers = COLUMNS.of_answers([[LEAVES[n]] for n in [4] * 3 + [0] * 47 + [4] * 6 + [0] * 44])
    pile = Evidence(COLUMNS, answers, answers * 0, np.arange(100), 100)
    assert not count_groups(pile, np.arange(100) // 50, count_pile(pile)).difference.any()


def test_apportion_keeps_both_sums():
    assert apportion(np.array([[1.0, 1.0, 2.4]]), np.array([7])).tolist() == [[2, 1, 4]]
    chance = np.random.default_rng(0)
    for _ in range(50):
        table = chance.poisson(2, (4, 5)) * (chance.random((4, 5)) < 0.6)
        found = apportion(chance.random((4, 5)) * (chance.random((4, 5)) < 0.5), table.sum(1), table.sum(0))
        assert found.min() >= 0 and [*found.sum(0), *found.sum(1)] == [*table.sum(0), *table.sum(1)]


def test_the_sample_is_the_answered_start_of_the_order():
    chance, places = np.random.default_rng(0), np.arange(1500)
    assert sample_size(places < 200) == sample_size((places < 200) & (places % 40 != 7)) == 200
    assert 200 <= sample_size((places < 200) | (chance.random(1500) < 0.3)) < 205
    assert sum(sample_size(chance.random(1500) < share) > 0 for share in np.linspace(0, 0.8, 100)) <= 1
    assert sample_size(places % 20 != 0) == 1500


def test_halving_takes_fewer_than_four_times_the_sample_in_a_small_pile():
    answered = np.arange(1000) < 100  # 1/n - 1/1000 = (1/100 - 1/1000) / 4 at n = 307.7
    assert size_to_halve(answered, 100) == 308 and size_to_halve(answered, 0) == 200
