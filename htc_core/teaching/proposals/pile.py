"""A collection's texts as directions, and the groups that they fall into."""

from collections import Counter, defaultdict
from itertools import chain
from typing import NamedTuple

import numpy as np
import regex
from sklearn.preprocessing import normalize

from htc_core.collection.state import CollectionState, Text
from htc_core.domain.errors import UserError, count
from htc_core.domain.progress import Tick, no_tick
from htc_core.encoders.lexicon import WORD
from htc_core.teaching.cached_encoder import CachedEncoder
from htc_core.teaching.proposals import grouping

FEWEST_TEXTS = 30
SMALLEST_GROUP = 5  # on average, where their number is asked for
_MOST_DIVIDED = 4000  # a random sample. The other texts join their neighbours in it.
_SPELLING = (1.6, 2.3), (0.1, 0.8)  # tokens for a word, and spelling's share at each
_ONE_MEANING = 0.7  # the mean cosine of two texts
_NOT_WORDING = regex.compile(r"(?<!\S)[!-~]*\d[!-~]*|[\W\d]")  # such as an order number


class Group(NamedTuple):
    rows: np.ndarray  # of the pile, most typical first
    centre: np.ndarray


class Pile:
    """Has a row for each different text. Held-out ones shape no group, and only join one afterwards."""

    def __init__(self, reader: CachedEncoder, state: CollectionState, tick: Tick = no_tick) -> None:
        self.reader, self.state = reader, state
        copies = defaultdict[str, list[Text]](list)
        for text in state.texts.values():
            copies[text.fingerprint].append(text)
        self.copies = list(copies.values())
        self.texts = [first.text for first, *_ in self.copies]
        self.held_out = np.array([all(text.held_out for text in same) for same in self.copies], bool)
        self.sample = self._sample()
        vectors = self._encoded(self.texts, tick)
        self._mean = vectors[self.sample].mean(0)
        self.directions = normalize(vectors - self._mean)

    def _sample(self) -> np.ndarray:
        if len(self.state.texts) < FEWEST_TEXTS:
            raise UserError(
                f"With {count(len(self.state.texts), 'text')}, the pile is too small to divide into labels. "
                f"Add texts: it takes at least {FEWEST_TEXTS}, and a few hundred do better."
            )
        different: dict[str, int] = {}
        for row in np.flatnonzero(~self.held_out).tolist():
            different.setdefault(_NOT_WORDING.sub("", self.texts[row].casefold()), row)
            if len(different) == _MOST_DIVIDED:
                break
        if len(different) < FEWEST_TEXTS // 2:
            raise _too_uniform("Apart from numbers and punctuation, its texts are nearly all repeats")
        return np.array([*different.values()])

    def _encoded(self, texts: list[str], tick: Tick = no_tick) -> np.ndarray:
        return normalize(self.reader.vectors(self.reader.tokens(texts, self.state.verdicts), tick).numpy())

    def directions_of(self, phrases: list[str]) -> np.ndarray:
        """Of names and phrases, to compare with the texts'."""
        return normalize(self._encoded(phrases) - self._mean)

    def _spelling_share(self, texts: list[str]) -> float:
        """It grows where the encoder does not know the words, and so cuts them into many pieces."""
        pieces = sum(map(len, self.reader.tokens(texts, self.state.verdicts)))
        return float(np.interp(pieces / max(1, sum(len(WORD.findall(text)) for text in texts)), *_SPELLING))

    def group(self, rows: np.ndarray) -> Group:
        """Held-out texts come last."""
        centre = normalize(self.directions[rows[~self.held_out[rows]]].sum(0, keepdims=True))[0]
        return Group(rows[np.lexsort((-self.directions[rows] @ centre, self.held_out[rows]))], centre)

    def groups(self, size: int | None = None) -> list[Group]:
        """Every text is in one of them."""
        if size and size > (most := len(self.sample) // SMALLEST_GROUP):
            raise UserError(f"This pile has too few different texts for {size} labels. Ask for up to {most}.")
        texts, sampled = [self.texts[row] for row in self.sample], self.directions[self.sample]
        if not size and self._mean @ self._mean >= _ONE_MEANING and _share_their_words(texts):
            raise _too_uniform("Its texts say the same thing in much the same words")
        found = np.full(len(self.texts), -1)
        found[self.sample] = grouping.divide(texts, sampled, self._spelling_share(texts), size)
        if not (found.max() or size):
            raise _too_uniform("All its texts are about the same thing")
        found[found < 0] = grouping.assign(self.directions[found < 0], sampled, found[self.sample])
        return [self.group(np.flatnonzero(found == number)) for number in np.unique(found)]

    def ids(self, group: Group) -> tuple[int, ...]:
        return tuple(text.id for row in group.rows for text in self.copies[row])


def _share_their_words(texts: list[str]) -> bool:
    """Whether most of the usual text's words are in most of the texts."""
    words = [set(WORD.findall(text.casefold())) for text in texts]
    usual = {word for word, used in Counter(chain(*words)).items() if used > len(texts) / 2}
    return sum(2 * len(own & usual) > len(own) for own in words) > len(texts) / 2


def _too_uniform(cause: str) -> UserError:
    return UserError(f"The pile is too uniform to divide into labels. {cause}. Add more varied texts.")
