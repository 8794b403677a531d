"""Texts to token ids, and token ids to the tensors that the model reads."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

_SURROGATE = re.compile("[\ud800-\udfff]")
_CHUNK = 1024  # the tokenizer's own results are bulky, so only this many are alive at once


@dataclass(frozen=True)
class Tokens:
    """A whole text, without special tokens."""

    ids: np.ndarray  # (tokens,)
    offsets: np.ndarray  # (tokens, 2), character positions in the text

    def __len__(self) -> int:
        return len(self.ids)


class Bags(NamedTuple):
    """Whole texts as counts. The generator ignores context, so it scores each distinct token once."""

    vocabulary: Tensor  # (distinct,) sorted token ids
    counts: Tensor  # (batch, distinct)


class Window(NamedTuple):
    """The start of each text, as the encoder reads it, padded on the right."""

    ids: Tensor  # (batch, tokens)
    mask: Tensor  # (batch, tokens), true except at padding
    special: Tensor  # (batch, tokens), true at [CLS], [SEP] and their like


def make_bags(texts: Sequence[Tokens], device: torch.device) -> Bags:
    vocabulary, columns = np.unique(np.concatenate([text.ids for text in texts]), return_inverse=True)
    rows = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
    counts = np.bincount(rows * len(vocabulary) + columns, minlength=len(texts) * len(vocabulary))
    return Bags(
        torch.as_tensor(vocabulary, dtype=torch.long, device=device),
        torch.as_tensor(counts.reshape(len(texts), len(vocabulary)), dtype=torch.float32, device=device),
    )


class Tokenizer:
    """A Hugging Face tokenizer, set up once so that threads can share it."""

    def __init__(self, pretrained: Any, max_length: int) -> None:
        self.pretrained = pretrained
        self._backend = pretrained.backend_tokenizer
        self._backend.no_truncation()
        self._backend.no_padding()
        self._backend.encode_special_tokens = True  # a "[SEP]" that a user typed is plain text
        probe = self._backend.encode("a")
        body = [i for i, special in enumerate(probe.special_tokens_mask) if not special]
        self._prefix, self._suffix = probe.ids[: body[0]], probe.ids[body[-1] + 1 :]
        self.frame = (self._prefix, self._suffix)  # the special tokens before and after a text
        self._pad_id = pretrained.pad_token_id or 0
        self.capacity = max_length - len(self._prefix) - len(self._suffix)  # a text's tokens in the window

    def __call__(self, texts: Sequence[str]) -> list[Tokens]:
        result = []
        for start in range(0, len(texts), _CHUNK):
            chunk = [_SURROGATE.sub("\ufffd", text) for text in texts[start : start + _CHUNK]]
            for encoding in self._backend.encode_batch(chunk, add_special_tokens=False):
                offsets = np.array(encoding.offsets, dtype=np.int32).reshape(-1, 2)
                result.append(Tokens(np.array(encoding.ids, dtype=np.int32), offsets))
        return result

    def window(self, texts: Sequence[Tokens], device: torch.device) -> Window:
        rows = [[*self._prefix, *text.ids[: self.capacity].tolist(), *self._suffix] for text in texts]
        width = max(1, *map(len, rows))
        ids = torch.tensor([row + [self._pad_id] * (width - len(row)) for row in rows], device=device)
        lengths = torch.tensor([len(row) for row in rows], device=device)[:, None]
        position = torch.arange(width, device=device)
        mask = position < lengths
        edges = (position < len(self._prefix)) | (position >= lengths - len(self._suffix))
        return Window(ids, mask, mask & edges)
