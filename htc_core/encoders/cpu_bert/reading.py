"""A BERT for reading only. It opens seconds sooner than through transformers, and reads faster."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn

from htc_core.encoders import devices
from htc_core.encoders.cpu_bert.bert import CpuBert, Projections
from htc_core.encoders.cpu_bert.token_rows import TokenRows
from htc_core.encoders.token_coverage import is_plain_bert

FROZEN_FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")


class SavedTokenizer(NamedTuple):
    backend_tokenizer: Tokenizer
    pad_token_id: int | None
    unk_token_id: int | None


class _PackedProjections(Projections):
    """On an x86 CPU, oneDNN keeps a copy of the weights, side by side and in its own order and precision.

    These operations are private to torch, so pyproject.toml allows only the release that they are tested on.
    """

    def __init__(self, *layers: Any) -> None:
        super().__init__(*layers)
        self._packed: dict[torch.dtype, tuple[Tensor, Tensor]] = {}

    def _can_pack(self, inputs: Tensor) -> bool:
        return not inputs.requires_grad and devices.has_onednn(
            inputs.device, torch.is_autocast_enabled("cpu")
        )

    def each_padded(self, inputs: Tensor, rows: TokenRows) -> Sequence[Tensor]:
        if not self._can_pack(inputs):
            return super().each_padded(inputs, rows)
        return rows.padded(self(inputs)).chunk(len(self._layers), -1)

    def __call__(self, inputs: Tensor, gelu: bool = False) -> Tensor:
        """It fuses the GELU only in bf16: with AVX2, oneDNN's makes the whole encoder 8% slower."""
        if not self._can_pack(inputs):
            return super().__call__(inputs, gelu)
        half = torch.is_autocast_enabled("cpu")
        if (dtype := torch.bfloat16 if half else torch.float32) not in self._packed:
            weight, bias = (torch.cat(parts).detach().to(dtype) for parts in zip(*self._layers, strict=True))
            self._packed[dtype] = torch.ops.mkldnn._reorder_linear_weight(weight, 512), bias
        after: tuple[str, list[float], str] = ("gelu", [], "none") if gelu and half else ("none", [], "")
        outputs = torch.ops.mkldnn._linear_pointwise(inputs.to(dtype), *self._packed[dtype], *after)
        return torch.ops.aten.gelu_(outputs) if gelu and not half else outputs


class FrozenBert(CpuBert):
    projections = _PackedProjections


def _module_tree(weights: dict[str, Tensor]) -> Any:
    """Modules that only hold copies of the weights, nested as their dotted names say."""
    if "" in weights:
        return nn.Parameter(weights[""].to(torch.float32, copy=True), requires_grad=False)
    children: dict[str, dict[str, Tensor]] = {}
    for name, weight in weights.items():
        child, _, rest = name.partition(".")
        children.setdefault(child, {})[rest] = weight
    if "0" in children:
        return nn.ModuleList(_module_tree(children[str(number)]) for number in range(len(children)))
    module = nn.Module()
    for child, inner in children.items():
        setattr(module, child, _module_tree(inner))
    return module


def _weight_names(depth: int) -> list[str]:
    attention = ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm")
    layer = [*(f"attention.{part}" for part in attention), "intermediate.dense", "output.dense"]
    parts = [f"encoder.layer.{n}.{part}" for n in range(depth) for part in (*layer, "output.LayerNorm")]
    tables = [f"embeddings.{table}_embeddings.weight" for table in ("word", "position", "token_type")]
    return tables + [
        f"{part}.{end}" for part in ("embeddings.LayerNorm", *parts) for end in ("weight", "bias")
    ]


def open_frozen(folder: Path) -> tuple[FrozenBert, SavedTokenizer] | None:
    """None unless the folder's encoder is a plain BERT, in one file."""
    config = json.loads((folder / "config.json").read_bytes())
    if not is_plain_bert(config) or not (folder / "model.safetensors").exists():
        return None
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    special = json.loads((folder / "tokenizer_config.json").read_bytes())
    pad, unknown = (tokenizer.token_to_id(special.get(name) or "") for name in ("pad_token", "unk_token"))
    weights = load_file(folder / "model.safetensors", backend="pread")  # mapped, it would pin the run
    bert = _module_tree({name: weights[name] for name in _weight_names(config["num_hidden_layers"])})
    bert.embeddings.word_embeddings = nn.Embedding.from_pretrained(bert.embeddings.word_embeddings.weight)
    return FrozenBert(bert.eval(), config), SavedTokenizer(tokenizer, pad, unknown)
