"""Logistic regression for every label at once, on fixed text vectors."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from htc_core.domain.recipe import head_iterations

PENALTY = 0.1  # on the squared weights, for centred vectors of length 1, against the summed loss
SEVERAL_PATHS_PENALTY = 0.3  # thresholds suffer from overconfidence, and a choice of the best path does not
_BIAS_PENALTY = 30.0  # as a multiple of the weights'; few examples say little about how common a label is
_FEW_DOCUMENTS = 20  # the mean of so many is trusted half
_SHIFT_STEP, _LEVEL_STEP = 0.15, 0.2  # size the biases like the other unknowns, for L-BFGS
_CHUNK = 4096

Tried = Callable[[float, Tensor], None]  # is told the share of the work that is done, and the loss


class Head(NamedTuple):
    weight: Tensor  # (labels, width)
    bias: Tensor  # (labels,)


def fit_logistic(
    vectors: Tensor,
    gold: Tensor,
    start: Head | None = None,
    groups: Tensor | None = None,
    penalty: float = PENALTY,
    tried: Tried = lambda *_: None,
) -> Head:
    """For boolean `gold`, (documents, labels). The penalty pulls towards `start`; with none, biases are free.

    `groups` has a number for each label. The biases of a group may shift together at no cost.
    """
    centre = vectors.sum(0) / (len(vectors) + _FEW_DOCUMENTS)
    centred = vectors - centre
    radius = centred.norm(dim=1).mean().clamp_min(1e-6)
    rate = (gold.sum(0) + 0.5) / (len(gold) + 1)
    scale = (rate * (1 - rate)).rsqrt()  # evens out rare and common labels' curvature, for L-BFGS
    weight, bias = start or (vectors.new_zeros(len(rate), vectors.shape[1]), rate.logit())
    members = F.one_hot(torch.zeros_like(rate).long() if groups is None else groups).float()
    change, shift, levels = (
        torch.zeros_like(like, requires_grad=True) for like in (weight, bias, members[0])
    )
    iterations, calls = head_iterations(len(vectors)), 0
    optimizer = torch.optim.LBFGS(
        [change, shift, levels], max_iter=iterations, history_size=10, line_search_fn="strong_wolfe"
    )
    bias = bias + weight @ centre

    def fitted() -> tuple[Tensor, Tensor]:
        return weight + change * (scale / radius)[
            :, None
        ], bias + shift * scale * _SHIFT_STEP + members @ levels * _LEVEL_STEP

    def objective() -> Tensor:
        nonlocal calls
        optimizer.zero_grad()
        moved = change.square().sum(1) + bool(start) * _BIAS_PENALTY * (shift * _SHIFT_STEP).square()
        total = penalty / 2 * moved @ scale.square()
        total.backward()
        for inputs, targets in zip(centred.split(_CHUNK), gold.split(_CHUNK), strict=True):
            logits = F.linear(inputs, *fitted())
            loss = F.binary_cross_entropy_with_logits(logits, targets.float(), reduction="sum")
            loss.backward()
            total = total.detach() + loss.detach()
        calls += 1
        tried(min(1, calls / iterations), total)
        return total

    optimizer.step(objective)
    with torch.no_grad():
        weight, bias = fitted()
        return Head(weight, bias - weight @ centre)
