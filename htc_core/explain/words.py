"""Whole words, and which tokens make them up."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import regex

# Scripts without spaces start as single characters, and are joined wherever a token spans several.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
_RUN = rf"{_LETTER}(?:{_LETTER}|[\p{{M}}\u00ad\u200c\u200d])*"
_SPACED_ENDING = (
    rf" ['’] ?(?i:t|s|d|m|re|ve|ll)(?!{_LETTER}| ?['’])"  # "don ' t", as tokenized corpora have it
)
_UNIT = regex.compile(rf"{_RUN}(?:(?:['’]|(?<=\d)[.,](?=\d)){_RUN})*(?:{_SPACED_ENDING})?|(?!\s)\X", regex.V1)
_MEANINGFUL = regex.compile(r"[\p{L}\p{N}\p{Sc}]")

# English words that stand in for others or join them. Question words and negations say more.
_SMALL = """a an the it its this that these those is are was were be been am has have had i my me we our you
your he his she her they them their there of to in on at for from with by as and or but so than if"""
_SMALL_WORDS = frozenset(spelling for word in _SMALL.split() for spelling in (word, word.capitalize()))
_SHORT_VERB = regex.compile(r" ?['’] ?(?:s|d|m|re|ve|ll)$")  # "it's" is as small as "it is"
SMALL_WORD_WEIGHT = 0.02  # the usual gamma, which a score must pass


@dataclass(frozen=True)
class Words:
    spans: np.ndarray  # (words, 2), character positions in text order
    token_word: np.ndarray  # (tokens,), each token's word; -1 for a token of white space

    def __len__(self) -> int:
        return len(self.spans)

    def highest(self, token_scores: np.ndarray) -> np.ndarray:
        """(tokens, ...) to (words, ...): a word takes the highest score among its pieces."""
        scores = np.zeros((len(self), *token_scores.shape[1:]))
        inside = self.token_word >= 0
        np.maximum.at(scores, self.token_word[inside], token_scores[inside])
        return scores

    def summed(self, token_scores: np.ndarray) -> np.ndarray:
        """(tokens, ...) to (words, ...)."""
        scores = np.zeros((len(self), *token_scores.shape[1:]))
        inside = self.token_word >= 0
        np.add.at(scores, self.token_word[inside], token_scores[inside])
        return scores


@lru_cache(maxsize=4096)
def weight(word: str) -> float:
    """How far it counts as a keyword: punctuation and emoji not at all, and small words little."""
    if _SHORT_VERB.sub("", word) in _SMALL_WORDS:
        return SMALL_WORD_WEIGHT
    return 1.0 if _MEANINGFUL.search(word) else 0.0


def occurrences(text: str, spans: np.ndarray) -> dict[str, list[int]]:
    """The positions of each different word, under its first spelling. Case is ignored."""
    first: dict[str, str] = {}
    positions: dict[str, list[int]] = {}
    for position, (start, end) in enumerate(spans.tolist()):
        word = text[start:end]
        positions.setdefault(first.setdefault(word.casefold(), word), []).append(position)
    return positions


def delete_words(text: str, spans: np.ndarray) -> str:
    """The text as if the words had never been typed: no gap is left, and no neighbours run together."""
    starts, ends = np.sort(spans, axis=0).T.tolist()
    result, *pieces = (text[start:end] for start, end in zip([0, *ends], [*starts, len(text)], strict=True))
    for piece in pieces:
        if not result or result[-1].isspace():
            piece = piece.removeprefix(" ")
        elif _UNIT.fullmatch(result[-1] + piece[:1]) and piece:
            result += " "
        result += piece
    return result.rstrip(" ") if pieces else result


def find_words(text: str, offsets: np.ndarray) -> Words:
    """The words that the tokens at `offsets` touch. A punctuation mark or an emoji counts as a word."""
    units = np.array([match.span() for match in _UNIT.finditer(text)], dtype=np.int64).reshape(-1, 2)
    first = np.searchsorted(units[:, 1], offsets[:, 0], side="right")
    last = np.searchsorted(units[:, 0], offsets[:, 1], side="left") - 1
    spans: list[list[int]] = []
    token_word = np.full(len(offsets), -1)
    reached = -1  # the last unit of the last word
    for token, (begin, end) in enumerate(zip(first.tolist(), last.tolist(), strict=True)):
        if begin > end:
            continue
        if begin > reached:
            spans.append([units[begin, 0], 0])
        reached = max(reached, end)
        spans[-1][1] = units[reached, 1]
        token_word[token] = len(spans) - 1
    return Words(np.array(spans, dtype=np.int64).reshape(-1, 2), token_word)
