"""What an encoder would make of some texts, from its tokenizer and configuration alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from htc_core.domain.settings import Settings
from htc_core.encoders.hub_files import encoder_file, required_json
from htc_core.encoders.message.reading import message_of

SAMPLE = 5000
_MOST_REMEMBERED_BYTES = 1_500_000_000


def is_plain_bert(config: Mapping[str, Any]) -> bool:
    kind = config.get("model_type"), config.get("hidden_act"), config.get("is_decoder", False)
    return kind == ("bert", "gelu", False)


@dataclass(frozen=True)
class EncoderShape:
    layers: int
    width: int
    feed_forward: int
    positions: int
    plain_bert: bool = False

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> "EncoderShape":
        def first(default: int, *names: str) -> int:
            return next((config[name] for name in names if config.get(name)), default)

        width = first(768, "hidden_size", "dim", "d_model", "n_embd")
        return cls(
            first(12, "num_hidden_layers", "n_layers", "n_layer"),
            width,
            first(4 * width, "intermediate_size", "hidden_dim"),
            max(8, first(512, "max_position_embeddings")),
            is_plain_bert(config),
        )

    def can_remember(self, tokens: float) -> bool:
        """Whether the frozen layers' output for that many can be kept, in fp16."""
        return self.plain_bert and 2 * tokens * self.width <= _MOST_REMEMBERED_BYTES


@dataclass(frozen=True)
class Coverage:
    """Measured on up to `SAMPLE` texts, evenly spaced."""

    shape: EncoderShape
    lengths: np.ndarray  # tokens in each text
    unknown_share: float  # of the characters, those that become the "unknown" token

    def cut_off(self, max_length: int) -> tuple[float, float]:
        """The share of texts that are longer than the window, and the share of all tokens past it."""
        past = np.maximum(self.lengths + 2 - min(max_length, self.shape.positions), 0)
        return float((past > 0).mean()), float(past.sum() / max(1, self.lengths.sum()))


def measure_coverage(texts: Sequence[str], settings: Settings) -> Coverage | None:
    """None where the encoder's tokenizer cannot be had."""
    try:
        tokenizer, shape, unknown = _open(settings.encoder)
    except Exception:  # the hub client and the tokenizer raise errors of their own, and training reports them
        return None
    sample = [texts[i] for i in np.linspace(0, len(texts) - 1, min(SAMPLE, len(texts))).astype(int)]
    if settings.message_only:
        sample = [message_of(text) for text in sample]
    lengths, lost, characters = [], 0, 0
    for start in range(0, len(sample), 256):
        for encoding in tokenizer.encode_batch(sample[start : start + 256], add_special_tokens=False):
            sizes = np.diff(np.array(encoding.offsets).reshape(-1, 2))[:, 0]
            lengths.append(len(sizes))
            characters += sizes.sum()
            lost += sizes[np.array(encoding.ids) == unknown].sum()
    return Coverage(shape, np.array(lengths), float(lost / max(1, characters)))


def encoder_shape(encoder: str) -> EncoderShape:
    return EncoderShape.from_config(required_json(encoder, "config.json"))


@lru_cache(maxsize=2)
def _open(encoder: str) -> tuple[Any, EncoderShape, int]:
    from tokenizers import Tokenizer

    shape = encoder_shape(encoder)
    tokenizer = Tokenizer.from_file(str(encoder_file(encoder, "tokenizer.json")))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    unknown = (tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>"))
    return tokenizer, shape, next((token for token in unknown if token is not None), -1)
