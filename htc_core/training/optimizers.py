"""Adam, with a learning rate for each kind of weight, and its schedule."""

from collections.abc import Iterable

import torch

from htc_core.domain.errors import UserError
from htc_core.model.hgclr import HGCLR

ParameterGroups = list[tuple[Iterable[torch.Tensor], float]]
_RELATIVE_RATES = {
    "graphormer.label_embedding": 30,
    "graphormer.spatial": 10,
    "graphormer.edge": 10,
    "generator.bias": 10,
    "graphormer.query.weight": 0.2,  # any faster, and attention saturates
    "graphormer.key.weight": 0.2,
}
_WARM_UP = 0.06  # the share of steps over which the rate rises


def keyword_groups(model: HGCLR, rate: float) -> ParameterGroups:
    """The graph encoder and the generator. Adam moves every weight alike, so rates follow their scale."""
    weights = (pair for pair in model.named_parameters() if pair[0].startswith(("graphormer.", "generator.")))
    return [([weight], rate * _RELATIVE_RATES.get(name, 1)) for name, weight in weights]


def joint_groups(model: HGCLR) -> ParameterGroups:
    settings = model.settings
    rate = settings.head_learning_rate
    groups: ParameterGroups = [
        (model.encoder.parameters(), settings.learning_rate),
        (model.projection.parameters(), rate),
    ]
    if settings.recipe.warm_start:  # the warm start has all but fitted the head, and an aligned generator
        keywords = keyword_groups(model, rate / 10 if settings.aligned else rate)
        return [*groups, (model.head.parameters(), rate / 10), *keywords]
    return [
        *groups,
        *((part.parameters(), rate) for part in (model.head, model.graphormer, model.generator)),
    ]


def make_optimizer(groups: ParameterGroups, device: torch.device) -> torch.optim.Optimizer:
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
