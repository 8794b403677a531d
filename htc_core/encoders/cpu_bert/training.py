"""The layers of a transformers BERT, run as a CPU trains them fastest. The function is the same."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from htc_core.encoders.cpu_bert.token_rows import TokenRows

_SCORES_AT_ONCE = 800_000  # of attention, so that they stay in the cache


def _attend(query: Tensor, key: Tensor, value: Tensor, hidden: Tensor, dropout: float) -> Tensor:
    """In bf16, the fused kernel's backward pass takes two to seven times as long as plain products."""
    if query.dtype != torch.bfloat16:
        return F.scaled_dot_product_attention(query, key, value, hidden, dropout)
    _, heads, tokens, width = query.shape
    size = max(1, _SCORES_AT_ONCE // (heads * tokens**2))
    parts = (whole.split(size) for whole in (query * width**-0.5, key, value, hidden.to(query.dtype)))
    return torch.cat(
        [F.dropout((q @ k.mT + h).softmax(-1), dropout) @ v for q, k, v, h in zip(*parts, strict=True)]
    )


def through(layers: Iterable[Any], states: Tensor, sizes: Tensor) -> Tensor:
    """(batch, tokens, width), in and out. A token counts as `sizes` copies of itself; padding has 0."""
    rows, hidden = TokenRows(sizes > 0), sizes.float().log().clamp_min(-1e4)[:, None, None]
    states = rows.listed(states)
    for layer in layers:
        attention = layer.attention.self
        query, key, value = (
            rows.padded(project(states)).unflatten(-1, (attention.num_attention_heads, -1)).transpose(1, 2)
            for project in (attention.query, attention.key, attention.value)
        )
        attended = _attend(query, key, value, hidden, attention.dropout.p * attention.training)
        states = layer.attention.output(rows.listed(attended.transpose(1, 2).flatten(2)), states)
        states = layer.output(layer.intermediate(states), states)
    return rows.padded(states)
