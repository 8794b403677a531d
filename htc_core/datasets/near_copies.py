"""Near-copies: texts that a score must not tell apart.

They are equal but for case, accents, spacing and punctuation, or they are long and share nearly all their
words. Long texts are compared by their pairs of neighbouring words, and MinHash finds which to compare.
Only the message counts: markup, a greeting and a signature make texts neither alike nor different.
"""

import unicodedata
import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
import regex
from numpy.typing import NDArray

from htc_core.encoders.message.reading import message_of

LONG_WORDS, LONG_CHARACTERS = 20, 40  # a long text has both; in Chinese or Thai each character is a word
ALIKE = 0.75  # the Jaccard index of two texts' pairs where one word in 14 is replaced
RELATED = 0.3  # a chain of near-copies ends where it has drifted further than this from its start
TEMPLATE_TEXTS, TEMPLATE_SHARE = 50, 0.02  # a pair that more texts have than both of these is a template's
FILLED_IN = 6  # pairs beyond its template, as three words make, by which alone a text is then compared

_BANDS, _ROWS = 16, 3  # two texts that are just ALIKE share no band once in 6,000 times
_COMPARED = 3  # the first texts of a bucket, with which each later one is compared
_MULTIPLIERS = np.array([zlib.crc32(bytes([n]) * 4) | 1 for n in range(_BANDS * _ROWS)], np.uint32)

_WITHOUT_STROKES = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe", "\u2212": "-"}
)
_ACCENTS = regex.compile(
    r"[\u0300-\u0305\u0307-\u0337\u0339-\u036f]"  # not the stroke of ≠, nor any vowel of Hindi or Thai
    r"|(?<!\p{Cyrillic})\u0306"  # й is a letter
    r"|[[\u0591-\u05c7]&&\p{Mn}]|[\u0640\u064b-\u0652\u0670]"  # Hebrew and Arabic do without their points
    r"|[\p{Cf}\p{Variation_Selector}]",
    regex.V1,
)
_TRADE_MARKS = regex.compile("[™®©]")
_PUNCTUATION = regex.compile(r"[\p{P}`^~|]+")
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"[{_UNSPACED}]\p{{M}}*|[^\W{_UNSPACED}]+")

_message = lru_cache(2**16)(message_of)  # the checks and the splits each ask about the same texts

Pairs = NDArray[np.uint32]  # a hash of each different pair of neighbouring words


def copy_key(text: str) -> str:
    """The same for texts that are equal but for case, accents, spacing and punctuation.

    Marks that change a code or an amount count: 1.5 is 1,5 but not 15, and neither C++ nor C# is C.
    A text of nothing but punctuation keeps it.
    """
    return _key(_message(text))


def _key(message: str) -> str:
    folded = _folded(message).strip()
    return "".join(_PUNCTUATION.sub(_meaning, folded).split()) or "".join(folded.split())


def copy_groups(texts: Sequence[str]) -> list[int]:
    """For each text, the position of the first text of its group. The order has no bearing on the groups.

    A near-copy of a near-copy joins the group too, while it is RELATED to the text that heads the group.
    """
    texts = [_message(text) for text in texts]
    keys = [_key(text) for text in texts]
    different = _one_for_each_key(keys, texts)
    pairs = _compared_pairs(different.values())
    heads, sizes = list(range(len(pairs))), [1] * len(pairs)

    def head(number: int) -> int:
        while heads[number] != number:
            number = heads[number]
        return number

    for one, other in _candidates(pairs):
        large, small = sorted((head(one), head(other)), key=lambda number: -sizes[number])
        if large != small and _share(pairs, one, other) >= ALIKE and _share(pairs, large, small) >= RELATED:
            heads[small] = large
            sizes[large] += sizes[small]
    groups = {key: head(number) for number, key in enumerate(different)}
    firsts: dict[int, int] = {}
    return [firsts.setdefault(groups[key], position) for position, key in enumerate(keys)]


def has_copy(texts: Sequence[str], among: Sequence[str]) -> list[bool]:
    """For each text, whether it or a near-copy of it is `among` the others. No chain counts here."""
    if not (texts and among):
        return [False] * len(texts)
    texts, among = [_message(text) for text in texts], [_message(text) for text in among]
    keys = [_key(text) for text in texts]
    known = _one_for_each_key(map(_key, among), among)
    new = {key: text for key, text in _one_for_each_key(keys, texts).items() if key not in known}
    numbered, found = [*known, *new], set(known)
    pairs = _compared_pairs([*known.values(), *new.values()])
    for one, other in _candidates(pairs):
        if one < len(known) and numbered[other] not in found and _share(pairs, one, other) >= ALIKE:
            found.add(numbered[other])
    return [key in found for key in keys]


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", _TRADE_MARKS.sub("", text)).casefold()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", letters).translate(_WITHOUT_STROKES))


def _meaning(found: regex.Match[str]) -> str:
    """What a key keeps of some punctuation."""
    marks, text, (start, end) = found[0], found.string, found.span()
    before, after = text[max(0, start - 2) : start], text[end : end + 2]
    if marks[0] == "#" and before[-1:].isalpha() and not after[:1].isalnum():
        return "#"
    if before.rstrip()[-1:].isdigit():
        if marks[0] == "%":
            return "%"
        if after.lstrip()[:1].isdigit():
            return "/" if marks == "/" else "-" if unicodedata.category(marks[0]) == "Pd" else "."
    return marks if start == 0 and marks in ("-", ".") and after[:1].isdigit() else ""


def _one_for_each_key(keys: Iterable[str], texts: Iterable[str]) -> dict[str, str]:
    return dict(sorted(zip(keys, texts, strict=True)))


@lru_cache(2**16)
def _word_hashes(unspaced: str) -> tuple[int, ...]:
    return tuple(zlib.crc32(word.encode()) for word in _WORD.findall(_folded(unspaced)))


def _pairs(text: str) -> Pairs:
    """Empty for a short text."""
    hashes = (
        list(chain.from_iterable(map(_word_hashes, text.split()))) if len(text) >= LONG_CHARACTERS else []
    )
    if len(hashes) < LONG_WORDS:
        return np.empty(0, np.uint32)
    words = np.array(hashes, np.uint32)
    return np.unique(words[:-1] * _MULTIPLIERS[0] + words[1:])


def _compared_pairs(texts: Iterable[str]) -> list[Pairs]:
    """Texts that fill in one template differ by what is filled in, however long the template is.

    Where that is only a word or two they stay near-copies, unless most of the texts have the template.
    """
    whole = [_pairs(text) for text in texts]
    if len(whole) <= TEMPLATE_TEXTS:
        return whole
    hashes, counts = np.unique(np.concatenate(whole), return_counts=True)
    common = counts > max(TEMPLATE_TEXTS, TEMPLATE_SHARE * len(whole))
    if not common.any():
        return whole
    hashes, counts = hashes[common], counts[common]

    def compared(pairs: Pairs) -> Pairs:
        places = hashes.searchsorted(pairs) % len(hashes)
        sharers = np.where(hashes[places] == pairs, counts[places], 0)
        filled_in = pairs[sharers == 0]
        return filled_in if len(filled_in) >= FILLED_IN else pairs[sharers <= len(whole) / 2]

    return [compared(pairs) if len(pairs) else pairs for pairs in whole]


def _candidates(pairs: list[Pairs]) -> Iterable[tuple[int, int]]:
    """The numbers of two texts that may be alike, the lower first. A text is the higher in a few at most."""
    long = np.flatnonzero([len(hashes) for hashes in pairs])
    if len(long) < 2:
        return []
    signatures = np.array([(pairs[number][:, None] * _MULTIPLIERS).min(0) for number in long])
    found = []
    for band in np.hsplit(signatures, _BANDS):
        buckets = band.astype(np.uint64) @ _MULTIPLIERS[:_ROWS].astype(np.uint64)
        order = np.argsort(buckets, kind="stable")
        starts = buckets[order].searchsorted(buckets[order])
        for step in range(_COMPARED):
            later = np.flatnonzero(starts + step < np.arange(len(order)))
            one, other = order[starts[later] + step], order[later]
            likely = (signatures[one] == signatures[other]).mean(1) >= ALIKE - 0.25  # four standard errors
            found.append(long[one[likely]] * len(pairs) + long[other[likely]])
    return (divmod(int(code), len(pairs)) for code in np.unique(np.concatenate(found)))


def _share(pairs: list[Pairs], one: int, other: int) -> float:
    shared = len(np.intersect1d(pairs[one], pairs[other], assume_unique=True))
    return shared / (len(pairs[one]) + len(pairs[other]) - shared)
