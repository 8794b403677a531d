"""How an encoder's states become one vector for a text, and the prompt that goes before the text."""

import json
from typing import Any, Literal

import torch
from pydantic import BaseModel, ConfigDict
from torch import Tensor
from torch.nn import functional as F

from htc_core.domain.errors import EncoderError
from htc_core.encoders.hub_files import encoder_file, optional_file

POOLING_KEY = "htc_pooling"  # in the config.json of an encoder that we saved
Mode = Literal["cls", "max", "mean", "mean_sqrt_len_tokens", "weightedmean", "lasttoken"]
# sentence-transformers' earlier spelling, a switch for each mode, in the order in which it joins them.
_SWITCHES = {
    "cls_token": "cls",
    "max_tokens": "max",
    "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "weightedmean_tokens": "weightedmean",
    "lasttoken": "lasttoken",
}


class Pooling(BaseModel):
    """An encoder's own. The defaults are for one that names none, and for every run of format 1."""

    model_config = ConfigDict(frozen=True)

    modes: tuple[Mode, ...] = ("mean",)  # their vectors are joined
    prompt: str = ""
    include_prompt: bool = True
    causal: bool = False  # no token sees those after it, so the first one's state says nothing of the text

    def one_token(self) -> "Pooling":
        """The paper's: the state of a token that has seen the whole text."""
        return Pooling(modes=("lasttoken" if self.causal else "cls",))


def pool(states: Tensor, mask: Tensor, mode: Mode) -> Tensor:
    """(batch, tokens, width) to (batch, width), over the tokens of `mask`. A mean is left as a sum."""
    if mode == "max":
        return states.masked_fill(~mask[..., None], -torch.inf).amax(1).nan_to_num(neginf=0)
    weights = mask
    if mode in ("cls", "lasttoken"):
        weights = mask & (mask.cumsum(1) == (1 if mode == "cls" else mask.sum(1, keepdim=True)))
    elif mode == "weightedmean":
        weights = mask * torch.arange(1, mask.shape[1] + 1, device=mask.device)
    return (states * weights[..., None]).sum(1)


def normalised(vectors: Tensor) -> Tensor:
    """A mean shrinks with length, and one head reads both full and kept-only texts."""
    return F.layer_norm(vectors, vectors.shape[1:])


def published_pooling(encoder: str) -> Pooling:
    """From the files that sentence-transformers keeps beside a model."""
    if not (modules := _read_if_there(encoder, "modules.json")):
        return Pooling()
    folder = next((module["path"] for module in modules if module["type"].endswith(".Pooling")), None)
    config = {} if folder is None else _read(encoder, f"{folder}/config.json")
    modes = config.get("pooling_mode") or [
        mode for switch, mode in _SWITCHES.items() if config.get(f"pooling_mode_{switch}")
    ]
    modes = [modes] if isinstance(modes, str) else modes or ["mean"]
    if unknown := set(modes) - set(_SWITCHES.values()):
        raise EncoderError(f"{encoder} pools its tokens by {min(unknown)!r}, unknown here. Choose another.")
    return Pooling(
        modes=tuple(modes), prompt=_prompt(encoder), include_prompt=config.get("include_prompt", True)
    )


def _prompt(encoder: str) -> str:
    """The default one, or else the one for classification."""
    config = _read_if_there(encoder, "config_sentence_transformers.json") or {}
    prompts = config.get("prompts") or {}
    names = (config.get("default_prompt_name"), "classification", "Classification")
    return next((prompts[name] for name in names if name in prompts), None) or ""


def _read(encoder: str, name: str) -> Any:
    return json.loads(encoder_file(encoder, name).read_bytes())


def _read_if_there(encoder: str, name: str) -> Any:
    file = optional_file(encoder, name)
    return file and json.loads(file.read_bytes())
