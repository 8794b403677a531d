"""A BERT, for reading only. It opens seconds sooner than through transformers, and reads faster."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional as F

from htc_core.encoders import devices
from htc_core.encoders.cpu_bert.token_rows import TokenRows
from htc_core.encoders.token_coverage import is_plain_bert

_LONGEST_PLAIN = 512  # tokens; up to here, plain products beat the fused attention kernel in bf16 on a CPU
_SHORT_ROW = 32  # under which a softmax is faster across rows than along one

Weights = dict[str, Tensor]


class Config(dict[str, Any]):
    """config.json, with the face that transformers gives it."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def to_dict(self) -> dict[str, Any]:
        return dict(self)


class SavedTokenizer(NamedTuple):
    backend_tokenizer: Tokenizer
    pad_token_id: int | None
    unk_token_id: int | None


class _Linear(nn.Module):
    """The stored layers of those `names`, side by side."""

    def __init__(self, weights: Weights, *names: str) -> None:
        super().__init__()
        self.weight, self.bias = (
            nn.Parameter(torch.cat([weights[f"{name}.{part}"] for name in names]).float(), False)
            for part in ("weight", "bias")
        )
        self._packed: dict[torch.dtype, tuple[Tensor, Tensor]] = {}

    def forward(self, inputs: Tensor, gelu: bool = False) -> Tensor:
        """On an x86 CPU, oneDNN keeps the weights in its own order and precision.

        It fuses the GELU only in bf16: with AVX2, its own makes the whole encoder 8% slower than torch's.
        """
        half = torch.is_autocast_enabled("cpu")
        if inputs.requires_grad or not devices.has_onednn(inputs.device, half):
            outputs = F.linear(inputs, self.weight, self.bias)
            return F.gelu(outputs) if gelu else outputs
        if (dtype := torch.bfloat16 if half else torch.float32) not in self._packed:
            weight = torch.ops.mkldnn._reorder_linear_weight(self.weight.to(dtype), 512)
            self._packed[dtype] = weight, self.bias.to(dtype)
        after: tuple[str, list[float], str] = ("gelu", [], "none") if gelu and half else ("none", [], "")
        outputs = torch.ops.mkldnn._linear_pointwise(inputs.to(dtype), *self._packed[dtype], *after)
        return torch.ops.aten.gelu_(outputs) if gelu and not half else outputs


def _norm(weights: Weights, name: str, config: Config) -> nn.LayerNorm:
    norm = nn.LayerNorm(config.hidden_size, config.layer_norm_eps)
    norm.load_state_dict({part: weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias")})
    return norm


def _attend(query: Tensor, key: Tensor, value: Tensor, hidden: Tensor) -> Tensor:
    tokens, width = key.shape[-2:]
    if query.dtype != torch.bfloat16 or query.device.type != "cpu" or tokens > _LONGEST_PLAIN:
        return F.scaled_dot_product_attention(query, key, value, hidden)
    logits = (query * width**-0.5 @ key.mT).add_(hidden)
    if tokens < _SHORT_ROW:
        return logits.movedim(-1, 0).softmax(0).movedim(0, -1) @ value
    return logits.softmax(-1) @ value


class _Layer(nn.Module):
    def __init__(self, weights: Weights, name: str, config: Config) -> None:
        super().__init__()
        self.heads = config.num_attention_heads
        self.project = _Linear(weights, *(f"{name}.attention.self.{p}" for p in ("query", "key", "value")))
        self.merge = _Linear(weights, f"{name}.attention.output.dense")
        self.widen = _Linear(weights, f"{name}.intermediate.dense")
        self.narrow = _Linear(weights, f"{name}.output.dense")
        self.first_norm = _norm(weights, f"{name}.attention.output", config)
        self.second_norm = _norm(weights, f"{name}.output", config)

    def forward(self, states: Tensor, rows: TokenRows, hidden: Tensor) -> Tensor:
        """(rows, width). `hidden` is added to the attention's logits."""
        projected = rows.padded(self.project(states))
        query, key, value = projected.unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = _attend(query, key, value, hidden.to(query.dtype))
        states = self.first_norm(states + self.merge(rows.listed(attended.transpose(1, 2).flatten(2))))
        return self.second_norm(states + self.narrow(self.widen(states, gelu=True)))


class FrozenBert(nn.Module):
    """Stands in for transformers' `BertModel`, as far as `TextEncoder` uses that."""

    def __init__(self, weights: Weights, config: Config) -> None:
        super().__init__()
        self.config = config
        self.words, self.places, self.kinds = (
            nn.Embedding.from_pretrained(weights[f"embeddings.{name}_embeddings.weight"].float().clone())
            for name in ("word", "position", "token_type")
        )
        self.norm = _norm(weights, "embeddings", config)
        depth = config.num_hidden_layers
        self.layers = nn.ModuleList(_Layer(weights, f"encoder.layer.{n}", config) for n in range(depth))

    def get_input_embeddings(self) -> nn.Embedding:
        return self.words

    def forward(self, inputs_embeds: Tensor, attention_mask: Tensor, position_ids: Tensor) -> tuple[Tensor]:
        return (self.through(self.embed(inputs_embeds, position_ids), attention_mask, slice(None)),)

    def embed(self, words: Tensor, positions: Tensor) -> Tensor:
        return self.norm(words + self.kinds.weight[0] + self.places(positions))

    def through(self, states: Tensor, attention_mask: Tensor, layers: slice) -> Tensor:
        visible = attention_mask[:, None, None] if attention_mask.ndim == 2 else attention_mask[:, :, :1]
        hidden = torch.where(visible.bool(), 0.0, -1e4)  # which fp16 can hold
        rows = TokenRows(visible[:, 0, 0].bool())
        states = rows.listed(states)
        for layer in list(self.layers)[layers]:
            states = layer(states, rows, hidden)
        return rows.padded(states)


def open_frozen(folder: Path) -> tuple[FrozenBert, SavedTokenizer] | None:
    """None unless the folder's encoder is a plain BERT, in one file."""
    config = Config(json.loads((folder / "config.json").read_bytes()))
    if not is_plain_bert(config) or not (folder / "model.safetensors").exists():
        return None
    backend = Tokenizer.from_file(str(folder / "tokenizer.json"))
    special = json.loads((folder / "tokenizer_config.json").read_bytes())
    pad, unknown = (backend.token_to_id(special.get(name) or "") for name in ("pad_token", "unk_token"))
    return FrozenBert(load_file(folder / "model.safetensors"), config), SavedTokenizer(backend, pad, unknown)
