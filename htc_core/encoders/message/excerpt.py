"""Characters taken from a user's text, each of which knows where it came from."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

Span = tuple[int, int]

# An invisible combining mark. It fills the room that an entity or a tag took inside a word, so that the word
# stays one word.
FILLER = "\u034f"
_SPACES = re.compile(r"\A\s+|\s+\Z|(?<=\s)\s+")


class Excerpt(NamedTuple):
    text: str
    origins: np.ndarray  # (characters, 2), where each starts and ends in the user's text

    @classmethod
    def whole(cls, text: str) -> "Excerpt":
        return cls(text, np.arange(len(text), dtype=np.int32)[:, None] + np.array([0, 1], np.int32))

    def without(self, spans: Iterable[Span]) -> "Excerpt":
        kept = np.ones(len(self.text), dtype=bool)
        for start, end in spans:
            kept[start:end] = False
        return Excerpt(_string(_codes(self.text)[kept]), self.origins[kept])

    def squeezed(self) -> "Excerpt":
        """With one character of white space between words, and none at the ends."""
        return self.without(found.span() for found in _SPACES.finditer(self.text))

    def original(self, spans: np.ndarray) -> np.ndarray:
        """(spans, 2) of this text, as positions in the user's."""
        first = np.minimum(spans[:, 0], len(self.text) - 1)
        return np.stack([self.origins[first, 0], self.origins[np.maximum(spans[:, 1] - 1, first), 1]], axis=1)

    def in_place(self, length: int) -> str:
        """Each character at its position in the user's text, with spaces for all the rest."""
        laid = np.full(length, ord(" "), dtype="<u4")
        starts, ends = self.origins.T
        spaced = np.array([*map(str.isspace, self.text), True])
        reach = np.where(spaced[1:], ends, np.roll(starts, -1))  # of a character, up to the next in its word
        for index in np.flatnonzero(~spaced[:-1] & (reach > starts + 1)):
            laid[starts[index] : reach[index]] = ord(FILLER)
        laid[starts] = _codes(self.text)
        return _string(laid)


def without_filler(text: str) -> Excerpt:
    """Of what `in_place` has laid out. A character takes in the filler after it."""
    starts = np.flatnonzero(_codes(text) != ord(FILLER))
    return Excerpt(text.replace(FILLER, ""), np.stack([starts, np.append(starts, len(text))[1:]], axis=1))


def _codes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def _string(codes: np.ndarray) -> str:
    return codes.tobytes().decode("utf-32-le", "surrogatepass")
