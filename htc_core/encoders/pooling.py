"""How an encoder's states become one vector for a text."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional as F

from htc_core.encoders.hub_files import encoder_file, optional_file
from htc_core.encoders.published import Dense, Mode

_DENSE_FILE = "dense.safetensors"


def pool(states: Tensor, mask: Tensor, mode: Mode, divided: bool = False) -> Tensor:
    """(batch, tokens, width) to (batch, width), over `mask`. A mean is left as a sum unless `divided`."""
    if mode == "max":
        return states.masked_fill(~mask[..., None], -torch.inf).amax(1).nan_to_num(neginf=0)
    weights = mask
    if mode in ("cls", "lasttoken"):
        weights = mask & (mask.cumsum(1) == (1 if mode == "cls" else mask.sum(1, keepdim=True)))
    elif mode == "weightedmean":
        weights = mask * torch.arange(1, mask.shape[1] + 1, device=mask.device)
    if divided:
        total = weights.sum(1, keepdim=True).clamp_min(1)
        weights = weights / (total.sqrt() if mode == "mean_sqrt_len_tokens" else total)
    return (states * weights[..., None]).sum(1)


def normalised(vectors: Tensor) -> Tensor:
    """A mean shrinks with length, and one head reads both full and kept-only texts."""
    return F.layer_norm(vectors, vectors.shape[1:])


class _DenseLayer(nn.Module):
    def __init__(self, dense: Dense) -> None:
        super().__init__()
        self.linear = nn.Linear(dense.in_features, dense.out_features, dense.bias).requires_grad_(False)
        self.activation, self._unit_input = getattr(nn, dense.activation)(), dense.unit_input

    def forward(self, vectors: Tensor) -> Tensor:
        return self.activation(self.linear(F.normalize(vectors) if self._unit_input else vectors))


def dense_layers(layers: Sequence[Dense]) -> nn.Sequential:
    """Their weights are still to be loaded, and never train."""
    with torch.random.fork_rng([]):
        return nn.Sequential(*map(_DenseLayer, layers))


def load_dense(layers: Sequence[Dense], encoder: str, published: bool) -> nn.Sequential:
    """From a folder for each layer where the encoder is as `published`, and else from `save_dense`'s file."""
    stack = dense_layers(layers)
    if published:
        for layer, dense in zip(stack, layers, strict=True):
            layer.load_state_dict(_published_weights(encoder, dense.folder))
    elif layers:
        stack.load_state_dict(load_file(encoder_file(encoder, _DENSE_FILE)))
    return stack


def save_dense(stack: nn.Sequential, folder: Path) -> None:
    if stack:
        save_file({name: weight.cpu() for name, weight in stack.state_dict().items()}, folder / _DENSE_FILE)


def _published_weights(encoder: str, folder: str) -> dict[str, Tensor]:
    if file := optional_file(encoder, f"{folder}/model.safetensors"):
        return load_file(file)
    return torch.load(encoder_file(encoder, f"{folder}/pytorch_model.bin"), "cpu", weights_only=True)
