import math

import pytest
import torch
from torch.testing import assert_close

from htc_core import Settings, Taxonomy
from htc_core.fastfit import prototypes
from htc_core.fastfit.prototypes import LabelledVectors, Pool, fit_prototypes, over_branches, trust, unit
from htc_core.fastfit.word_space import WordSpace
from htc_core.model.graph_networks import build_label_encoder
from htc_core.model.label_tree import Lenders

TREE = Taxonomy([("A", "x"), ("A", "y", "p"), ("B",)])  # A, x, y, p, B
FLAT = Taxonomy([("a",), ("b",), ("c",)])
NOBODY = Lenders(torch.zeros(3, 1, dtype=torch.long), torch.zeros(3, 1))
AXES = torch.eye(4)


def directions(examples=(), pool=(), lenders=NOBODY):
    """Each label's wording is one axis, and the fourth is nobody's."""
    vectors = torch.stack([vector for vector, _ in examples]) if examples else AXES[:0]
    labelled = LabelledVectors(vectors, torch.tensor([label for _, label in examples], dtype=torch.long))
    silent = torch.zeros(len(pool), 3), 0.0
    texts = Pool(torch.stack(pool) if pool else AXES[:0], *silent, *silent, 1.0)
    head, _ = fit_prototypes(FLAT, torch.ones(3).bool(), AXES[:3], labelled, texts, (lenders, NOBODY))
    return unit(head.weight)


def test_a_label_starts_at_its_wording_and_an_example_moves_it(monkeypatch):
    monkeypatch.setattr(prototypes, "_CONTRAST", 0)
    assert_close(directions(), AXES[:3])
    example = torch.tensor([0.6, 0, 0, 0.8])
    expected = unit(torch.tensor([prototypes.WORDING_EXAMPLES + 0.6, 0, 0, 0.8]))
    assert_close(directions([(example, 0)]), torch.stack([expected, AXES[1], AXES[2]]))


def test_a_label_with_no_example_moves_as_its_lender_does(monkeypatch):
    monkeypatch.setattr(prototypes, "_CONTRAST", 0)
    second_from_first = Lenders(torch.zeros(3, 1, dtype=torch.long), torch.tensor([[0.0], [1], [0]]))
    found = directions([(torch.tensor([0.6, 0, 0, 0.8]), 0)], lenders=second_from_first)
    assert found[1].argmax() == 1 and found[1, 3] > 0.2 and found[2, 3] == 0


def test_the_pool_draws_a_label_to_the_texts_that_are_nearest_to_it():
    found = directions(pool=[torch.tensor([0.6, 0, 0, 0.8]), AXES[1], AXES[2]] * 30)
    assert found[0, 3] > 0.5 and found[1:, 3].max() < 0.01


def test_wording_is_trusted_as_far_as_the_examples_agree_with_it():
    wording, labels = torch.eye(2), torch.arange(2).repeat(50)
    assert trust(wording, LabelledVectors(wording[labels], labels)) == pytest.approx(1)
    assert trust(wording, LabelledVectors(wording[labels[:2]], 1 - labels[:2])) == pytest.approx(
        (5 - 2) / (5 + 2)
    )
    assert trust(wording, LabelledVectors(wording[labels], labels.sort().values)) == 0.05


def test_sums_over_branches_by_hand():
    assert over_branches(torch.tensor([1.0, 2, 4, 8, 16]), TREE).tolist() == [15, 2, 12, 8, 16]


def lent(kind, features):
    network = build_label_encoder(TREE, 16, Settings(graph_encoder=kind))
    network.start_from(features)
    return [own.mix(torch.eye(5)) for own in network.lenders(torch.zeros(5, 16))]


def test_a_fixed_average_of_ancestors_by_hand():
    near, like = lent("ancestors", torch.ones(5, 16))
    assert_close(near[[0, 1, 3]], torch.tensor([[0.0] * 5, [1, 0, 0, 0, 0], [2 / 7, 0, 5 / 7, 0, 0]]))
    assert torch.equal(near, like) and not lent("none", torch.ones(5, 16))[0].any()


def test_near_heads_go_by_the_tree_and_like_heads_find_a_like_label_in_another_branch():
    features = torch.tensor([[1.0, -1], [1, 1], [-1, 1], [-1, -1], [1, 1]]).repeat(1, 8)  # x is like B
    near, like = lent("graphormer", features)
    assert (near[1].argmax(), like[1].argmax()) == (0, 4)
    assert near.diag().max() < 1e-4 and like.diag().max() < 1e-4


def test_a_rare_word_outweighs_one_that_every_text_has():
    torch.manual_seed(0)
    texts = [torch.tensor([1, rare]).numpy() for rare in range(2, 200)]
    space = WordSpace(torch.randn(200, 64), texts)
    text, common, rare, empty = space.vectors([texts[0], texts[0][:1], texts[0][1:], texts[0][:0]])
    assert text @ rare > 3 * text @ common and math.isclose(text.norm(), 1, rel_tol=1e-5) and not empty.any()
