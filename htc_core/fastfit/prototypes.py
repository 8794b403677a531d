"""A direction for each label among the encoder's vectors, from wording, examples, other labels and a pool.

The constants were fitted together on dev splits, and are the same for all data.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from htc_core.domain.taxonomy import ROOT, Taxonomy
from htc_core.fastfit.logistic import Head
from htc_core.model.label_tree import Lenders

SCALE = 40.0  # logits for a cosine of 1
WORDING_EXAMPLES = 1.9  # that a label's wording counts as
DESCRIPTION_WEIGHT = 2.8  # beside the name's 1
CENTRING = 0.33  # the share of the texts' mean that is taken off every vector

_COUNT_WEIGHT, _SEEN_WEIGHT = 1.6, 1.1  # on log(1 + examples), and for having any
_ENOUGH_SEEN = 0.55  # of the endings; while fewer have examples, having none says little
_TRUST_EXAMPLES = 5  # that the belief in the wording counts as
_LEAST_TRUST = 0.05
_CHUNK = 1024
_CONTRAST, _RIDGE, _DOUBT = 18.0, 0.5, 0.35  # see `_contrast`

# What a label takes from those that its near heads and its like heads attend to.
_DIRECTION = (0.6, 0.1)  # of their directions
_CORRECTION = (0.35, 0.55)  # of the way from their wording to their examples
_POPULARITY = (1.5, 0.5)  # of their log share of the pool
_CORRECTION_EXAMPLES = 0.25

# A pair is for a pool that falls on few labels, and for one that is spread evenly.
_ROUNDS = 5
_POOL_EXAMPLES = (1.5, 9.0)  # that a label's part of the pool counts as, at most
_BALANCING = (-0.4, 0.6)  # how hard a round pushes the labels' shares towards equal
_SHARE_WEIGHT = (
    0.2,
    -1.7,
)  # on a label's log share; in an even pool, a large one means that it drew too many
_HALF_POOL = 8.0  # texts, with which it counts half
_SHARPNESS = 1.15
_LENGTH_POWERS = 0.5, 0.3  # for long texts the pool counts for more, and is assigned more sharply


class LabelledVectors(NamedTuple):
    """One row for each path of each example."""

    vectors: Tensor  # (paths, width)
    labels: Tensor  # (paths,), where each ends

    def sums(self, labels: int) -> Tensor:
        return self.vectors.new_zeros(labels, self.vectors.shape[1]).index_add(0, self.labels, self.vectors)

    def counts(self, labels: int) -> Tensor:
        return self.labels.bincount(minlength=labels).float()


class Pool(NamedTuple):
    vectors: Tensor  # (texts, width)
    votes: Tensor  # (texts, endings): the keyword logits
    vote_weight: float
    spelled: Tensor  # (texts, endings): spelling's logits
    spelling_weight: float
    length: float  # of the usual text, as a multiple of a short one's


def unit(vectors: Tensor) -> Tensor:
    return F.normalize(vectors, dim=-1, eps=1e-6)


def trust(wording: Tensor, examples: LabelledVectors) -> float:
    """1 where examples lie a standard deviation or more nearer their own label's wording than others'.

    It falls towards 0 where names say nothing about the texts, as codes do.
    """
    centred = wording - wording.mean(0)
    spread = ((examples.vectors @ (centred.T @ centred / len(centred))) * examples.vectors).sum(1)
    lead = (examples.vectors * centred[examples.labels]).sum(1) / spread.clamp_min(1e-12).sqrt()
    return min(1.0, max(_LEAST_TRUST, (float(lead.sum()) + _TRUST_EXAMPLES) / (len(lead) + _TRUST_EXAMPLES)))


def over_branches(values: Tensor, taxonomy: Taxonomy) -> Tensor:
    """Each label's row, with those of all its descendants added."""
    totals = values.clone()
    for parent, children in reversed(taxonomy.families.items()):
        if parent != ROOT:
            totals[parent] += totals[children].sum(0)
    return totals


def fit_prototypes(
    taxonomy: Taxonomy,
    endings: Tensor,
    wording: Tensor,
    examples: LabelledVectors,
    pool: Pool,
    lenders: tuple[Lenders, Lenders],
) -> tuple[Head, Tensor]:
    """The head, and how the pool was shared among the endings, as (texts, endings).

    `endings` is true where a path may end. The other labels stand for the endings below them.
    """
    sums, counts = examples.sums(len(taxonomy)), examples.counts(len(taxonomy))
    weight = WORDING_EXAMPLES * trust(wording, examples)
    corrections = sum(
        share
        * lender.mix(sums - counts[:, None] * weight / WORDING_EXAMPLES * wording)
        / (lender.mix(counts[:, None]) + _CORRECTION_EXAMPLES)
        for share, lender in zip(_CORRECTION, lenders, strict=True)
    )
    sums = sums + weight * (wording + corrections)
    telling = min(1.0, float((counts[endings] > 0).float().mean()) / _ENOUGH_SEEN) ** 2
    bias = telling * (_COUNT_WEIGHT * counts.log1p() + _SEEN_WEIGHT * (counts > 0))
    given = pool.votes
    if len(pool.vectors):
        (sums, bias), given = _with_pool(taxonomy, endings, Head(sums, bias), pool, lenders)
    directions, shares = _directions(sums, lenders), endings * (1 + counts)
    branch_bias = over_branches(shares * bias, taxonomy) / over_branches(shares, taxonomy).clamp_min(1)
    directions = torch.where(endings[:, None], directions, unit(sums))
    head = Head(SCALE * unit(over_branches(directions * (1 + counts[:, None]), taxonomy)), branch_bias)
    head.weight[endings] += _contrast(head, endings, examples)
    return head, given


def _contrast(head: Head, endings: Tensor, examples: LabelledVectors) -> Tensor:
    """A mean says what a label's examples share, and not what tells them from the next label's.

    This is a ridge regression on what a softmax over the endings, made less sure, gets wrong about them.
    """
    vectors, columns = examples.vectors, (endings.cumsum(0) - 1)[examples.labels]
    errors = vectors.new_zeros(int(endings.sum()), vectors.shape[1]).index_add(0, columns, vectors)
    for some in vectors.split(_CHUNK):
        errors -= (_DOUBT * F.linear(some, head.weight[endings], head.bias[endings])).softmax(1).T @ some
    return (
        _CONTRAST * torch.linalg.solve(vectors.T @ vectors + _RIDGE * torch.eye(vectors.shape[1]), errors.T).T
    )


def _borrowed(values: Tensor, shares: tuple[float, float], lenders: tuple[Lenders, Lenders]) -> Tensor:
    return shares[0] * lenders[0].mix(values) + shares[1] * lenders[1].mix(values)


def _directions(sums: Tensor, lenders: tuple[Lenders, Lenders]) -> Tensor:
    return unit(unit(sums) + _borrowed(unit(sums), _DIRECTION, lenders))


def _log_share(sizes: Tensor) -> Tensor:
    """For sizes whose mean is 1."""
    return (sizes + 0.05).log()


def _with_pool(
    taxonomy: Taxonomy, endings: Tensor, start: Head, pool: Pool, lenders: tuple[Lenders, Lenders]
) -> tuple[Head, Tensor]:
    """The whole model shares the pool's texts among the labels, and each label moves to its share."""
    worth, sharpness = (pool.length**power for power in _LENGTH_POWERS)
    sums, pressure, sizes, evenness = start.weight.clone(), torch.zeros(()), torch.zeros(len(taxonomy)), 0.0

    def between(pair: tuple[float, float]) -> float:
        return pair[0] + evenness * (pair[1] - pair[0])

    for number in range(_ROUNDS):
        head = F.linear(pool.vectors, SCALE * _directions(sums, lenders)[endings], start.bias[endings])
        logits = head.lerp_(pool.votes, pool.vote_weight).lerp_(pool.spelled, pool.spelling_weight)
        logits = logits.add_(pressure).mul_(_SHARPNESS * sharpness)
        shares = (logits - logits.amax(1, keepdim=True)).clamp_min_(-30).softmax(1)  # tinier ones are slow
        texts = shares.sum(0)
        sizes[endings] = relative = texts / texts.mean()
        if number == 0:
            evenness = float((-2 * relative.xlogy(relative).mean()).exp())
        pressure = pressure - between(_BALANCING) * _log_share(relative)
        means = shares.T @ pool.vectors / (texts[:, None] + _HALF_POOL)
        sums[endings] = start.weight[endings] + between(_POOL_EXAMPLES) * worth * means
    branches = _log_share(
        over_branches(sizes, taxonomy) / over_branches(endings * 1.0, taxonomy).clamp_min(1)
    )
    popularity = _borrowed(branches[:, None], _POPULARITY, lenders)[:, 0]
    known = len(pool.vectors) / (len(pool.vectors) + int(endings.sum()))  # a small pool's shares are chance
    return Head(sums, start.bias + known * (between(_SHARE_WEIGHT) * _log_share(sizes) + popularity)), shares
