"""Names and keywords for groups of texts, taken from the texts' own phrases."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count

import numpy as np
import regex
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from htc_core.encoders.message.phrases import UNSPACED
from htc_core.teaching.proposals.pile import Group, Pile

KEYWORDS = 6
_WORD = regex.compile(rf"[{UNSPACED}]\p{{M}}*|[^\W{UNSPACED}]+(?:['’&-][^\W{UNSPACED}]+)*")
_IS_UNSPACED = regex.compile(f"[{UNSPACED}]").match
_READ_TEXTS, _READ_CHARACTERS = 60, 600  # of each group
_LONGEST_WORDS, _LONGEST_CHARACTERS = 4, 40
_CANDIDATES = 24  # of each group, that the encoder compares with it
_COMMON = 0.4  # a word that so many of the groups use says nothing, in any language
_LOOSE_END = 0.7  # what is left of a phrase's worth if it starts or ends with such a word
_LENGTH_WORTH = (0.85, 1.0, 1.0, 0.92)  # by its number of words
_IN_PARENT_NAME = 3

Words = tuple[str, ...]


def _phrases(text: str) -> Iterator[tuple[Words, str]]:
    """Each with its spelling. None has a number in it, or runs over punctuation."""
    run: list[regex.Match[str]] = []
    for word in _WORD.finditer(text, 0, _READ_CHARACTERS):
        if (
            sum(map(str.isdigit, word[0])) > sum(map(str.isalpha, word[0])) / 3
            or word.end() == _READ_CHARACTERS
        ):
            continue
        joins = run and text[run[-1].end() : word.start()] in ("", " ")
        run = [*run[1 - _LONGEST_WORDS :], word] if joins else [word]
        words = tuple(one[0].lower() for one in run)
        for start, first in enumerate(run):
            if word.end() - first.start() <= _LONGEST_CHARACTERS:
                yield words[start:], text[first.start() : word.end()]


def _stems(words: Iterable[str]) -> frozenset[str]:
    """Enough to tell that "flight" repeats "flights"."""
    return frozenset(word.removesuffix("s")[:5] for word in words)


class GroupNames:
    """A good phrase is common in its group, rare elsewhere, and means what the group's texts mean."""

    def __init__(self, pile: Pile, groups: Sequence[Group]) -> None:
        self._pile, self._spellings = pile, defaultdict[Words, Counter[str]](Counter)
        self._groups, self._taken = groups, {_name_key(path[-1]) for path in pile.state.tree.ids}
        self._shares = [*map(self._read, groups)]
        self._total = Counter[Words]()
        for shares in self._shares:
            self._total.update(shares)
        users = Counter(words[0] for shares in self._shares for words in shares if len(words) == 1)
        self._common = {word for word, used in users.items() if used > max(4, _COMMON * len(groups))}

    def _read(self, group: Group) -> dict[Words, float]:
        """The share of the group's texts that hold each phrase."""
        rows = group.rows[~self._pile.held_out[group.rows]]
        rows, holders = rows[:: math.ceil(len(rows) / _READ_TEXTS)], Counter[Words]()
        for row in rows:
            found = dict(_phrases(self._pile.texts[row]))
            holders.update(found.keys())
            for words, spelling in found.items():
                self._spellings[words][spelling] += 1
        return {words: (held - 0.8) / len(rows) for words, held in holders.items()}  # one text is chance

    def _is_weak(self, word: str) -> bool:
        bare = regex.sub(r"['’]\w{1,2}$", "", word)
        short = len(bare) < 3 and not _IS_UNSPACED(bare) and bare.upper() != bare  # in a script with capitals
        return short or word in self._common or bare in ENGLISH_STOP_WORDS or word.endswith(("n't", "n’t"))

    def _spelled(self, words: Words) -> str:
        """In small letters if any text has it so."""
        spellings = self._spellings[words]
        return max(spellings, key=lambda spelling: (spelling.islower(), spellings[spelling]))

    def _form(self, words: Words) -> float:
        if _IS_UNSPACED(words[0]):  # each character counts as a word
            return 0.5 if len(words) == 1 else 1.0
        ends = sum(map(self._is_weak, {words[0], words[-1]}))
        loose = ends + all(map(self._is_weak, words)) + sum(map(self._is_weak, words[1:-1])) / 5
        return _LENGTH_WORTH[len(words) - 1] * _LOOSE_END**loose

    def _ranked(self, shares: Mapping[Words, float], centre: np.ndarray) -> list[Words]:
        telling = {words: share * share / self._total[words] for words, share in shares.items()}
        likely = sorted(telling, key=lambda words: -telling[words])[: 4 * _CANDIDATES]
        best = sorted(likely, key=lambda words: -telling[words] * self._form(words) ** 3)[:_CANDIDATES]
        if not best:
            return []
        cosines = self._pile.directions_of([*map(self._spelled, best)]) @ centre
        worth = {
            words: max(cosine, 0.01) * self._form(words) * telling[words] ** 0.3
            for words, cosine in zip(best, cosines, strict=True)
        }
        return sorted(best, key=lambda words: -worth[words])

    def _apart(self, ranked: Iterable[Words], most: int) -> list[str]:
        """At least half of each one's words are new."""
        seen, chosen = set[str](), []
        for words in ranked:
            weak = [*map(self._is_weak, words)]
            stems = _stems(word for word in words if not self._is_weak(word))
            if not (weak[0] or weak[-1] or sum(weak) > 1) and len(stems - seen) >= len(stems) / 2:
                seen |= stems
                chosen.append(self._spelled(words))
        return chosen[:most]

    def of_leaf(self, number: int) -> tuple[str, list[str]]:
        """Its name and keywords."""
        ranked = self._ranked(self._shares[number], self._groups[number].centre)
        keywords = self._apart(ranked, KEYWORDS)
        return self._free(map(self._spelled, ranked)), keywords or [*map(self._spelled, ranked[:KEYWORDS])]

    def of_parent(self, children: Sequence[int]) -> str:
        """No one phrase covers a broad topic, so it lists a word for each of its largest children."""
        chosen = list[Words]()
        for child in sorted(children, key=lambda child: -len(self._groups[child].rows)):
            terms = {words: share for words, share in self._shares[child].items() if self._is_term(words)}
            best = self._ranked(terms, self._groups[child].centre)[:1]
            chosen += [words for words in best if not _stems(words) & _stems(chain(*chosen))]
            if len(chosen) == _IN_PARENT_NAME:
                break
        return self._free([", ".join(map(self._spelled, chosen))] if chosen else [])

    def of_rest(self) -> str:
        """The parent of the groups that are like no other."""
        return self._free(["Other"])

    def _is_term(self, words: Words) -> bool:
        return len(words) > 1 if _IS_UNSPACED(words[0]) else len(words) == 1 and not self._is_weak(words[0])

    def _free(self, names: Iterable[str]) -> str:
        """The first that no other label has."""
        names = chain(names, map("Group {}".format, count(1)))
        name = next(name for name in names if _name_key(name) not in self._taken)
        self._taken.add(_name_key(name))
        return name[0].upper() + name[1:] if name.split()[0].islower() else name


def _name_key(name: str) -> frozenset[str]:
    """Shared by names that a reader would mix up."""
    return frozenset(word.removesuffix("s") for word in _WORD.findall(name.lower().replace("_", " ")))
