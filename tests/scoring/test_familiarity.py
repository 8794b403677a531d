import numpy as np
import pytest

from htc_core.scoring.familiarity import LEAST_FAMILIARITY, Known, learn

WIDTH = 32
NONE = np.zeros((0, WIDTH))
CENTRES = np.random.default_rng(0).normal(size=(12, WIDTH))


def texts(count, seed, labels=range(10)):
    random = np.random.default_rng(seed)
    chosen = random.choice(labels, count)
    return CENTRES[chosen] + 0.5 * random.normal(size=(count, WIDTH)), chosen[:, None].tolist()


def test_familiarity_is_the_share_of_fitting_texts_that_are_less_alike():
    known = Known(np.eye(2), np.array([[1.0, 0]]), np.array([0.1]), np.array([0.4, 0.6, 0.8]))
    # (0.8, 0.6) is 0.8 - 0.1 from the centre and 0.7 from its neighbours; (0, 1) is -0.1 and 0.5.
    assert known.familiarity(np.array([[8.0, 6], [0, 1]])) == pytest.approx([0.625, np.exp(-4) / 4], rel=1e-5)


@pytest.mark.parametrize(
    ("examples", "pool", "dev"), [(600, 0, 600), (600, 0, 0), (0, 600, 0), (10, 600, 20)]
)
def test_it_flags_few_fitting_texts_and_most_others_with_no_example_of_those(examples, pool, dev):
    train, labels = texts(examples, seed=1)
    known = learn(train, labels, CENTRES[:10], texts(pool, seed=2)[0], texts(dev, seed=3)[0])
    fitting, foreign = known.familiarity(texts(3000, 4)[0]), known.familiarity(texts(300, 5, [10, 11])[0])
    assert 0.02 < (fitting < LEAST_FAMILIARITY).mean() < 0.06 and (foreign < LEAST_FAMILIARITY).all()
    assert 0.45 < fitting.mean() < 0.55 and foreign.min() >= 0 and fitting.max() <= 1


def test_repeated_training_texts_do_not_vouch_for_one_another():
    train, labels = texts(300, seed=1)
    known = learn(np.tile(train, (3, 1)), labels * 3, np.zeros((10, WIDTH)), NONE, NONE)
    assert (known.familiarity(texts(3000, seed=4)[0]) < LEAST_FAMILIARITY).mean() < 0.1


def test_the_names_alone_order_texts_and_flag_no_fitting_one():
    known = learn(NONE, [], CENTRES[:10], NONE, NONE)
    fitting, foreign = known.familiarity(texts(300, 4)[0]), known.familiarity(texts(300, 5, [10, 11])[0])
    assert fitting.min() > max(LEAST_FAMILIARITY, np.median(foreign))
    assert learn(NONE, [], np.zeros((10, WIDTH)), NONE, NONE) is None
