"""The words that a model has met, by which it reads a typo as the word that was meant."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

import numpy as np
import regex

from htc_core.encoders.message.excerpt import Excerpt

# In a script without spaces each character is a word, so that a pair of words is a pair of characters.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[\p{{L}}\p{{N}}--[{_UNSPACED}]]"
WORD = regex.compile(rf"{_LETTER}[{_LETTER}\p{{M}}]*|[{_UNSPACED}\p{{Sc}}\p{{So}}%?]", regex.V1)
_ACCENTS = regex.compile("[\u0300-\u036f]")
_LONGEST_WORD = 40  # characters; the rest of a longer one is not read
_SHORTEST_MEANT = 5  # letters; one slip turns a shorter word into too many others
_ALPHABET, _ALPHABET_WORDS = 40, 5000  # the commonest letters of the commonest words


@lru_cache(maxsize=65536)
def folded(word: str) -> str:
    """
    >>> folded("CRÈME")
    'creme'
    """
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", word)).casefold()[:_LONGEST_WORD]


def words_of(text: str) -> list[str]:
    return [*map(folded, WORD.findall(text))]


class Lexicon:
    def __init__(self, words: Iterable[str]) -> None:
        """`words` are folded, the commonest first."""
        self.ranks = {word: rank for rank, word in enumerate(words)}
        self.meant = lru_cache(maxsize=65536)(self._meant)

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Lexicon":
        counts = Counter(word for text in texts for word in words_of(text) if _may_be_typo(word))
        return cls(sorted(counts, key=lambda word: (-counts[word], word)))

    @cached_property
    def _letters(self) -> list[str]:
        counts = Counter("".join(list(self.ranks)[:_ALPHABET_WORDS]))
        return [letter for letter, _ in counts.most_common(_ALPHABET)]

    def _slips(self, word: str) -> Iterator[str]:
        """With a letter dropped, added or replaced, or two swapped. The first is seldom wrong."""
        for start, end in ((word[:at], word[at:]) for at in range(1, len(word) + 1)):
            yield start + end[1:]
            yield start + end[1:2] + end[:1] + end[2:]
            for letter in self._letters:
                yield start + letter + end
                yield start + letter + end[1:]

    def _meant(self, word: str) -> str | None:
        near = [other for other in self.ranks.keys() & self._slips(word) if len(other) >= _SHORTEST_MEANT]
        return min(near, key=self.ranks.__getitem__, default=None)

    def typos(self, text: str, offsets: np.ndarray) -> dict[str, str]:
        """Each with the commonest known word that is one slip away.

        A word that the encoder knows as one token, by the tokens' `offsets`, is no typo.
        """
        found = {}
        for word in {word for word in WORD.findall(text) if folded(word) not in self.ranks}:
            if _may_be_typo(folded(word)) and (meant := self.meant(folded(word))):
                found[word] = meant
        for match in WORD.finditer(text) if found else ():
            if (
                match[0] in found
                and ((offsets[:, 0] <= match.start()) & (offsets[:, 1] >= match.end())).any()
            ):
                del found[match[0]]
        return {folded(word): meant for word, meant in found.items()}


def _may_be_typo(word: str) -> bool:
    return len(word) >= _SHORTEST_MEANT - 1 and word.isalpha()


def mended(excerpt: Excerpt, typos: dict[str, str]) -> Excerpt:
    """Each letter of a word that was meant comes from the whole of its typo, and takes the typo's case."""
    pieces, origins, at = [], [], 0
    for match in WORD.finditer(excerpt.text):
        if meant := typos.get(folded(match[0])):
            meant = meant.upper() if match[0].isupper() else meant.title() if match[0].istitle() else meant
            pieces += [excerpt.text[at : match.start()], meant]
            whole = excerpt.original(np.array([match.span()]))
            origins += [excerpt.origins[at : match.start()], whole.repeat(len(meant), axis=0)]
            at = match.end()
    return Excerpt("".join([*pieces, excerpt.text[at:]]), np.concatenate([*origins, excerpt.origins[at:]]))
