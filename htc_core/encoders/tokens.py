"""Texts to token ids, and token ids to the tensors that the model reads."""

import copy
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from tokenizers import normalizers
from torch import Tensor

from htc_core.domain.errors import EncoderError
from htc_core.domain.messages import setting
from htc_core.domain.verdicts import Verdict, finder
from htc_core.encoders.devices import to_device
from htc_core.encoders.lexicon import WORD, Lexicon, mended, words_of
from htc_core.encoders.message.excerpt import FILLER, without_filler
from htc_core.encoders.message.reading import read_message

_SURROGATE = re.compile("[\ud800-\udfff]")
NO_TOKEN = -1  # the neighbour of a text's first or last token
_CHUNK = 1024  # the tokenizer's own results are bulky, so only this many are alive at once


@dataclass(frozen=True)
class Tokens:
    """A whole text, without special tokens."""

    ids: np.ndarray  # (tokens,)
    offsets: np.ndarray  # (tokens, 2), character positions in the text
    # As it is read, at the user's own positions. Spaces stand for what is passed over, and `FILLER` for the
    # room that markup took inside a word.
    text: str
    verdicts: tuple[Verdict, ...] = ()  # those for or against a label whose phrase the text holds
    typos: Mapping[str, str] = field(default_factory=dict)  # each is read as the word that was meant

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def spans(self) -> np.ndarray:
        """(words, 2), character positions in the text."""
        return np.array([match.span() for match in WORD.finditer(self.text)], np.int32).reshape(-1, 2)

    @cached_property
    def words(self) -> list[str]:
        """As spelling reads them: folded, and with their typos mended."""
        return (
            [self.typos.get(word, word) for word in words_of(self.text)]
            if self.typos
            else words_of(self.text)
        )


class Stream(NamedTuple):
    """Texts end to end, as the generator reads them."""

    contexts: Tensor  # (tokens, 3), from `in_context`
    members: Tensor  # (batch, tokens), 1 where the token belongs to the text


class Window(NamedTuple):
    """The start of each text, as the encoder reads it, padded on the right."""

    ids: Tensor  # (batch, tokens)
    mask: Tensor  # (batch, tokens), true except at padding
    special: Tensor  # (batch, tokens), true at [CLS], [SEP] and their like
    lower: Tensor | None = None  # (batch, tokens, width) after the frozen layers, where that is known
    groups: Tensor | None = None  # (batch, tokens), alike where tokens are to be merged from there on


def in_context(ids: np.ndarray) -> np.ndarray:
    """(tokens, 3): each id of one text, between those of its neighbours."""
    contexts = np.full((len(ids), 3), NO_TOKEN, dtype=np.int64)
    contexts[1:, 0], contexts[:, 1], contexts[:-1, 2] = ids[:-1], ids, ids[1:]
    return contexts


def make_stream(contexts: Sequence[np.ndarray], device: torch.device) -> Stream:
    owners = to_device(np.repeat(np.arange(len(contexts)), [len(text) for text in contexts]), device)
    members = torch.arange(len(contexts), device=device)[:, None] == owners
    return Stream(to_device(np.concatenate(contexts), device), members.float())


def obeying(verdicts: Sequence[Verdict], tokens: list[Tokens]) -> list[Tokens]:
    """A phrase that all labels ignore loses its tokens, so that no part of the model ever reads it."""
    if not verdicts:
        return tokens
    any_phrase = finder(*(verdict.phrase for verdict in verdicts))

    def obeyed(read: Tokens) -> Tokens:
        words = without_filler(read.text)
        held = [verdict for verdict in verdicts if finder(verdict.phrase).search(words.text)]
        kept, text = np.ones(len(read), dtype=bool), list(read.text)
        ignored = (verdict.phrase for verdict in held if not verdict.label)
        spans = [found.span() for phrase in ignored for found in finder(phrase).finditer(words.text)]
        for start, end in words.original(np.array(spans, dtype=np.int32).reshape(-1, 2)):
            kept &= (read.offsets[:, 1] <= start) | (read.offsets[:, 0] >= end)
            text[start:end] = " " * (end - start)
        others = tuple(one for one in held if one.kind != "ignore")
        return Tokens(read.ids[kept], read.offsets[kept], "".join(text), others)

    return [obeyed(read) if any_phrase.search(read.text.replace(FILLER, "")) else read for read in tokens]


class Tokenizer:
    """A Hugging Face tokenizer, set up once so that threads can share it."""

    def __init__(
        self,
        pretrained: Any,
        max_length: int,
        positions: int,
        prompt: str,
        lower_case: bool = False,
        message_only: bool = False,
    ) -> None:
        """The `prompt` counts among the special tokens, and against `positions` but not `max_length`."""
        self.pretrained = pretrained
        self._verdicts: Sequence[Verdict] = ()
        self._message_only = message_only
        self.lexicon: Lexicon | None = None
        self._backend = pretrained.backend_tokenizer
        self._backend.no_truncation()
        self._backend.no_padding()
        self._backend.encode_special_tokens = True  # a "[SEP]" that a user typed is plain text
        if lower_case:
            others = filter(None, [self._backend.normalizer])
            self._backend.normalizer = normalizers.Sequence([normalizers.Lowercase(), *others])
        probe = self._backend.encode("a")
        body = [i for i, special in enumerate(probe.special_tokens_mask) if not special]
        prompt_ids = self._backend.encode(prompt.rstrip(" "), add_special_tokens=False).ids
        self.prompt_length = len(prompt_ids)
        self._prefix, self._suffix = probe.ids[: body[0]] + prompt_ids, probe.ids[body[-1] + 1 :]
        self.frame = (self._prefix, self._suffix)  # the special tokens before and after a text
        self._pad_id = pretrained.pad_token_id or 0
        self._unknown_id = pretrained.unk_token_id
        longest = min(max_length + self.prompt_length, positions)
        self.capacity = longest - len(self._prefix) - len(self._suffix)  # a text's tokens in the window
        if self.capacity < 1:
            raise EncoderError(
                f"The prefix has {self.prompt_length:,} tokens, and leaves no room for a text among the "
                f"{positions:,} that the encoder reads. Shorten {setting('prefix')}."
            )

    def __call__(self, texts: Sequence[str]) -> list[Tokens]:
        result = []
        for start in range(0, len(texts), _CHUNK):
            chunk = [_SURROGATE.sub("\ufffd", text) for text in texts[start : start + _CHUNK]]
            messages = [read_message(text) if self._message_only else None for text in chunk]
            read = [message.text if message else text for text, message in zip(chunk, messages, strict=True)]
            encodings = self._backend.encode_batch(read, add_special_tokens=False)
            for text, message, encoding in zip(chunk, messages, encodings, strict=True):
                offsets = np.array(encoding.offsets, dtype=np.int32).reshape(-1, 2)
                if message:
                    offsets, text = message.original(offsets), message.in_place(len(text))
                result.append(Tokens(np.array(encoding.ids, dtype=np.int32), offsets, text))
        return [*map(self._without_typos, obeying(self._verdicts, result))]

    def _without_typos(self, read: Tokens) -> Tokens:
        if not (self.lexicon and (typos := self.lexicon.typos(read.text, read.offsets))):
            return read
        meant = mended(without_filler(read.text).squeezed(), typos)
        encoding = self._backend.encode(meant.text, add_special_tokens=False)
        offsets = meant.original(np.array(encoding.offsets, dtype=np.int32).reshape(-1, 2))
        return replace(read, ids=np.array(encoding.ids, dtype=np.int32), offsets=offsets, typos=typos)

    def knowing(self, lexicon: Lexicon) -> "Tokenizer":
        other = copy.copy(self)
        other.lexicon = lexicon
        return other

    def obeying(self, verdicts: Sequence[Verdict]) -> "Tokenizer":
        other = copy.copy(self)
        other._verdicts = verdicts
        return other

    def unreadable_share(self, text: Tokens) -> float:
        """Of the characters that the encoder reads, those that its vocabulary lacks."""
        sizes = np.diff(text.offsets[: self.capacity])[:, 0]
        return float(sizes[text.ids[: self.capacity] == self._unknown_id].sum() / max(1, sizes.sum()))

    def unknown_share(self, texts: Sequence[Tokens]) -> float:
        """Of the texts' words, those that are not one token of the vocabulary."""
        known = words = 0
        for text in texts:
            starts, ends = text.spans[:, 0], text.spans[:, 1]
            offsets = text.offsets[text.ids != self._unknown_id]
            pieces = np.searchsorted(offsets[:, 0], ends) - np.searchsorted(offsets[:, 1], starts, "right")
            known, words = known + int((pieces == 1).sum()), words + len(pieces)
        return 1 - known / max(1, words)

    def window(self, texts: Sequence[Tokens], device: torch.device) -> Window:
        rows = [[*self._prefix, *text.ids[: self.capacity].tolist(), *self._suffix] for text in texts]
        width = max(1, *map(len, rows))
        ids = to_device(
            np.array([row + [self._pad_id] * (width - len(row)) for row in rows], np.int64), device
        )
        lengths = to_device(np.array([len(row) for row in rows]), device)[:, None]
        position = torch.arange(width, device=device)
        mask = position < lengths
        edges = (position < len(self._prefix)) | (position >= lengths - len(self._suffix))
        return Window(ids, mask, mask & edges)
