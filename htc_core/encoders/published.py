"""How an encoder's makers say that it is read, from the files that sentence-transformers keeps beside it."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from htc_core.domain.errors import EncoderError
from htc_core.domain.messages import setting
from htc_core.domain.settings import DEFAULT_ENCODER, Settings
from htc_core.encoders.hub_files import optional_json, required_json

POOLING_KEY = "htc_pooling"  # in the config.json of an encoder that we saved
CHOOSE_ANOTHER = f"Set {setting('encoder')} to another, such as {DEFAULT_ENCODER}."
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
_ACTIVATIONS = ("Identity", "Tanh", "ReLU", "GELU", "SiLU", "Sigmoid")
_E5 = re.compile(r"(multilingual-)?e5-(small|base|large)(-v2|-unsupervised)?")  # whose files name no prefix


class Dense(BaseModel):
    """A layer that follows the pooling."""

    folder: str  # of its published weights
    in_features: int
    out_features: int
    bias: bool = True
    activation: str  # a class of torch.nn
    unit_input: bool  # whether its input is first scaled to length 1


class Pooling(BaseModel):
    """An encoder's own. The defaults are for one that names none, and for a run that stored none."""

    model_config = ConfigDict(frozen=True)

    modes: tuple[Mode, ...] = ("mean",)  # their vectors are joined
    dense: tuple[Dense, ...] = ()
    prompt: str = ""
    include_prompt: bool = True  # in the pooling
    always_prompt: bool = False  # under the paper's pooling too
    lower_case: bool = False
    declared_length: int | None = None  # in tokens
    causal: bool = False  # no token sees those after it, so the first one's state says nothing of the text

    def with_prefix(self, prefix: str | None) -> "Pooling":
        return self if prefix is None else self.model_copy(update={"prompt": prefix, "always_prompt": True})

    def one_token(self) -> "Pooling":
        """The paper's: the state of a token that has seen the whole text."""
        return Pooling(
            modes=("lasttoken" if self.causal else "cls",),
            prompt=self.prompt if self.always_prompt else "",
            lower_case=self.lower_case,
        )


def published_pooling(encoder: str) -> Pooling:
    """Refuses an encoder with a module that would have to be left out."""
    config = optional_json(encoder, "config.json")
    if POOLING_KEY in config:
        return Pooling(**config[POOLING_KEY])
    modules = optional_json(encoder, "modules.json")
    kinds = [re.sub(r"^sentence_transformers\..*\.", "", module["type"]) for module in modules]
    if config.get("model_type") == "model2vec" or "StaticEmbedding" in kinds:
        raise EncoderError(
            f"{encoder} is a table of static word vectors, as model2vec makes, and has no transformer to "
            f"read a text with. {CHOOSE_ANOTHER}"
        )
    pooling: dict[str, Any] = {}
    dense, unit = [], False
    for kind, module in zip(kinds, modules, strict=True):
        if kind == "Pooling":
            pooling = required_json(encoder, f"{module['path']}/config.json")
        elif kind == "Dense":
            dense.append(_dense(encoder, module["path"], unit))
            unit = False
        elif kind == "Normalize":  # at the end it does nothing, as our vectors are normalised anyway
            unit = True
        elif kind not in ("Transformer", "Dropout"):
            raise EncoderError(f"{encoder} has a module {kind!r}, which cannot be run here. {CHOOSE_ANOTHER}")
    reading = optional_json(encoder, "sentence_bert_config.json") if modules else {}
    tokenizer = optional_json(encoder, "tokenizer_config.json") if modules else {}
    length = reading.get("max_seq_length") or tokenizer.get("model_max_length")
    return Pooling(
        modes=_modes(encoder, pooling),
        dense=tuple(dense),
        include_prompt=pooling.get("include_prompt", True),
        lower_case=bool(reading.get("do_lower_case")),
        declared_length=length if length and length < 2**31 else None,  # a tokenizer says 1e30 for none
    ).with_prefix(_prompt(encoder, bool(modules)))


def with_declared_length(settings: Settings, encoder: str) -> Settings:
    """Unless `max_length` was given, it is at most the length that `encoder`, a name or folder, declares."""
    if "max_length" not in settings.model_fields_set:
        with suppress(Exception):  # the hub client raises errors of its own, and loading reports them
            length = published_pooling(encoder).declared_length or settings.max_length
            return settings.model_copy(update={"max_length": min(length, settings.max_length)})
    return settings


def _modes(encoder: str, config: dict[str, Any]) -> tuple[Any, ...]:
    modes = config.get("pooling_mode") or [
        mode for switch, mode in _SWITCHES.items() if config.get(f"pooling_mode_{switch}")
    ]
    modes = [modes] if isinstance(modes, str) else modes or ["mean"]
    if unknown := set(modes) - set(_SWITCHES.values()):
        raise EncoderError(f"{encoder} pools its tokens by {min(unknown)!r}, unknown here. {CHOOSE_ANOTHER}")
    return tuple(modes)


def _dense(encoder: str, folder: str, unit_input: bool) -> Dense:
    config = required_json(encoder, f"{folder}/config.json")
    activation = re.sub(r"^torch\.nn\.(.*\.)?", "", config.get("activation_function", "Tanh"))
    odd = [] if activation in _ACTIVATIONS else [activation]
    usual = (None, False, "sentence_embedding")
    odd += [
        key
        for key in ("use_residual", "module_input_name", "module_output_name")
        if config.get(key) not in usual
    ]
    if odd:
        raise EncoderError(
            f"{encoder} has a dense layer whose {odd[0]!r} cannot be run here. {CHOOSE_ANOTHER}"
        )
    return Dense(**config, folder=folder, activation=activation, unit_input=unit_input)


def _prompt(encoder: str, has_modules: bool) -> str:
    """The default one, or else the one for classification."""
    config = optional_json(encoder, "config_sentence_transformers.json") if has_modules else {}
    prompts = config.get("prompts") or {}
    names = (config.get("default_prompt_name"), "classification", "Classification")
    usual = "query: " if _E5.fullmatch(Path(encoder).name) else ""
    return next((prompts[name] for name in names if name in prompts), None) or usual
