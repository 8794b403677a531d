"""The back end for a plain BERT. It computes what transformers' `BertModel` does, on any device."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from htc_core.encoders.backend import Backend
from htc_core.encoders.cpu_bert.token_rows import TokenRows

_LONGEST_PLAIN = 512  # tokens; past it, the fused attention kernel reads faster than plain products
_SHORT_ROW = 32  # under which a softmax is faster across rows than along one
_SCORES_AT_ONCE = 800_000  # of attention, so that they stay in the cache


def attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor, dropout: float = 0.0) -> Tensor:
    """Each is (batch, heads, tokens, width), and `bias` is added to the logits.

    In bf16 on a CPU, plain products beat the fused kernel: in the backward pass, two to seven times.
    """
    _, heads, tokens, width = query.shape
    plain = tokens <= _LONGEST_PLAIN or query.requires_grad
    if not (plain and query.dtype == torch.bfloat16 and query.device.type == "cpu"):
        return F.scaled_dot_product_attention(query, key, value, bias, dropout)

    def some_texts(query: Tensor, key: Tensor, value: Tensor, bias: Tensor) -> Tensor:
        logits = (query @ key.mT).add_(bias)
        if tokens < _SHORT_ROW and not logits.requires_grad:
            return F.dropout(logits.movedim(-1, 0).softmax(0).movedim(0, -1), dropout) @ value
        return F.dropout(logits.softmax(-1), dropout) @ value

    size, whole = max(1, _SCORES_AT_ONCE // (heads * tokens**2)), (query * width**-0.5, key, value, bias)
    if size >= len(query):
        return some_texts(*whole)
    return torch.cat(list(map(some_texts, *(tensor.split(size) for tensor in whole))))


class Projections:
    """Linear layers that take the same input."""

    def __init__(self, *layers: Any) -> None:
        self._layers = [(layer.weight, layer.bias) for layer in layers]

    def __call__(self, inputs: Tensor, gelu: bool = False) -> Tensor:
        """The output, where there is one layer."""
        (layer,) = self._layers
        outputs = F.linear(inputs, *layer)
        return F.gelu(outputs) if gelu else outputs

    def each_padded(self, inputs: Tensor, rows: TokenRows) -> Sequence[Tensor]:
        """Each one's output, as (batch, tokens, width)."""
        return [rows.padded(F.linear(inputs, weight, bias)) for weight, bias in self._layers]


class _Layer:
    def __init__(self, module: Any, config: Mapping[str, Any], projections: type[Projections]) -> None:
        self._module, self._config, attention = module, config, module.attention
        self._project = projections(attention.self.query, attention.self.key, attention.self.value)
        self._merge = projections(attention.output.dense)
        self._widen = projections(module.intermediate.dense)
        self._narrow = projections(module.output.dense)

    def __call__(self, states: Tensor, rows: TokenRows, bias: Tensor) -> Tensor:
        """(rows, width), in and out."""
        module, config = self._module, self._config
        query, key, value = (
            projected.unflatten(-1, (config["num_attention_heads"], -1)).transpose(1, 2)
            for projected in self._project.each_padded(states, rows)
        )
        dropout = config["attention_probs_dropout_prob"] if module.training else 0.0
        attended = attend(query, key, value, bias.to(query.dtype), dropout)
        merged = self._merge(rows.listed(attended.transpose(1, 2).flatten(2)))
        states = _norm(_dropout(merged, module, config) + states, module.attention.output, config)
        narrowed = self._narrow(self._widen(states, gelu=True))
        return _norm(_dropout(narrowed, module, config) + states, module.output, config)


def _norm(states: Tensor, owner: Any, config: Mapping[str, Any]) -> Tensor:
    norm = owner.LayerNorm
    return F.layer_norm(states, states.shape[-1:], norm.weight, norm.bias, config["layer_norm_eps"])


def _dropout(states: Tensor, owner: Any, config: Mapping[str, Any]) -> Tensor:
    return F.dropout(states, config["hidden_dropout_prob"]) if owner.training else states


def _through(layers: Sequence[_Layer], states: Tensor, sizes: Tensor) -> Tensor:
    """(batch, tokens, width), in and out. A token draws attention as `sizes` copies of itself would."""
    rows = TokenRows(sizes > 0)
    bias = sizes.float().log().clamp_min(-1e4)[:, None, None]  # which fp16 can hold
    states = rows.listed(states)
    for layer in layers:
        states = layer(states, rows, bias)
    return rows.padded(states)


class CpuBert(Backend):
    projections = Projections

    def __init__(self, module: Any, config: Mapping[str, Any]) -> None:
        super().__init__(module, config, module.embeddings.word_embeddings)
        self._layers = [_Layer(layer, config, self.projections) for layer in module.encoder.layer]

    def embed(self, words: Tensor, positions: Tensor) -> Tensor:
        tables = self.module.embeddings
        states = words + tables.token_type_embeddings.weight[0]
        states = states + F.embedding(positions, tables.position_embeddings.weight)
        return _dropout(_norm(states, tables, self.config), tables, self.config)

    def lower(self, embeddings: Tensor, mask: Tensor, positions: Tensor) -> Tensor:
        states = self.embed(embeddings, positions)
        return _through(self._layers[: self.frozen_layers], states, mask) if self.frozen_layers else states

    def upper(self, states: Tensor, sizes: Tensor, positions: Tensor) -> Tensor:
        return _through(self._layers[self.frozen_layers :], states, sizes)
