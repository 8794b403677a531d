"""Adam, with a learning rate for each kind of weight, and its schedule."""

from collections.abc import Iterable

import torch

from htc_core.errors import UserError
from htc_core.model.hgclr import HGCLR

Groups = list[tuple[Iterable[torch.Tensor], float]]
_WARM_UP = 0.06  # the share of steps over which the rate rises


def keyword_groups(model: HGCLR, rate: float) -> Groups:
    """The aligned Graphormer and generator. Adam moves every weight alike, so rates follow their scale."""
    graphormer, generator = model.graphormer, model.generator
    return [
        ([graphormer.label_embedding], 30 * rate),
        ([graphormer.spatial, graphormer.edge, generator.bias], 10 * rate),
        ([generator.query.weight, generator.key.weight, graphormer.value.weight], rate),
        (graphormer.norm.parameters(), rate),
        ([graphormer.query.weight, graphormer.key.weight], rate / 5),  # any faster, and attention saturates
    ]


def joint_groups(model: HGCLR) -> Groups:
    settings = model.settings
    rate = settings.head_learning_rate
    groups: Groups = [
        (model.encoder.parameters(), settings.learning_rate),
        (model.projection.parameters(), rate),
    ]
    if settings.aligned:  # the warm start has all but fitted these
        return [*groups, (model.head.parameters(), rate / 10), *keyword_groups(model, rate / 10)]
    return [
        *groups,
        *((part.parameters(), rate) for part in (model.head, model.graphormer, model.generator)),
    ]


def make_optimizer(groups: Groups, device: torch.device) -> torch.optim.Optimizer:
    trained = [([weight for weight in weights if weight.requires_grad], rate) for weights, rate in groups]
    return torch.optim.Adam(
        [{"params": weights, "lr": rate, "peak_lr": rate} for weights, rate in trained if weights],
        fused=device.type != "mps",
    )


def schedule(optimizer: torch.optim.Optimizer, step: int, steps: int) -> None:
    """A short linear rise, then a linear fall to zero."""
    factor = min((step + 1) / max(1, _WARM_UP * steps), (steps - step) / ((1 - _WARM_UP) * steps), 1.0)
    for group in optimizer.param_groups:
        group["lr"] = group["peak_lr"] * factor


def require_finite(values: torch.Tensor) -> None:
    if not values.isfinite().all():
        raise UserError(
            "The loss became NaN or infinite, so training stopped. Train again with a lower learning rate."
        )
