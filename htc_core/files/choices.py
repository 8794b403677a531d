"""The one place that chooses among the readings of a file, and reports doubt."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import zip_longest
from typing import Any, Generic, TypeVar

from htc_core.domain.doubts import Alternative, Choice, Doubt
from htc_core.domain.errors import UserError, clipped
from htc_core.domain.messages import read_option

Value = TypeVar("Value")
SAMPLE_LINES = 500  # on which rivals are compared
_PREVIEW_LINES = 4
_MOST_ANSWERS = 4


class Grade(IntEnum):
    FALLBACK = 0
    FITS = 1  # the content
    HEADING = 2  # named by one
    PROVEN = 3  # by the format, a taxonomy, or an earlier choice


@dataclass(frozen=True)
class Guess(Generic[Value]):
    value: Value
    grade: Grade
    words: str  # what it is
    reason: str  # goes after "as"
    options: dict[str, Any]  # the fields of `ReadOptions` that ask for it
    rank: int = 0  # within a grade the lowest wins, and then the first


@dataclass
class Choices:
    """Those made for one file."""

    file: str
    strict: bool = False
    renamed: dict[str, str] = field(default_factory=dict)  # options that go by another name for this file
    made: list[Choice] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    def choose(
        self, question: str, candidates: Iterable[Guess[Value]], sample: Callable[[Value], list[str]]
    ) -> Value:
        """The best candidate. It is doubtful as a fallback, or if one of its grade gives another `sample`."""
        best, *others = sorted(candidates, key=lambda candidate: (-candidate.grade, candidate.rank))
        self.made.append(Choice(question, best.words, best.grade.name.lower(), best.reason))
        rivals = [other for other in others if other.grade == best.grade]
        if not rivals and best.grade > Grade.FALLBACK:
            return best.value
        results = [(best, _tried(sample, best.value))]
        for rival in rivals[: 2 * _MOST_ANSWERS]:
            lines = _tried(sample, rival.value)
            if lines and all(lines != other for _, other in results):
                results.append((rival, lines))
        if len(results) > 1 or best.grade == Grade.FALLBACK:
            doubt = Doubt(self.file, question, best.reason, _answers(results[:_MOST_ANSWERS], self.renamed))
            if self.strict:
                raise UserError(f"{doubt} With {read_option('strict', True)}, nothing is guessed.")
            self.doubts.append(doubt)
        return best.value


def _tried(sample: Callable[[Value], list[str]], value: Value) -> list[str]:
    """A reading that fails is no rival."""
    try:
        return sample(value)
    except UserError:
        return []


def _answers(results: list[tuple[Guess[Value], list[str]]], renamed: dict[str, str]) -> list[Alternative]:
    """Each with only the options, and the lines, in which they differ."""
    first = results[0][0].options
    same = {name for name in first if all(one.options.get(name) == first[name] for one, _ in results)}
    rows = list(dict.fromkeys(zip_longest(*(lines for _, lines in results), fillvalue="")))
    shown = ([row for row in rows if len(set(row)) > 1] or rows)[:_PREVIEW_LINES]
    answers = []
    for place, (guess, _) in enumerate(results):
        names = [name for name in guess.options if name not in same] or list(guess.options)
        options = {renamed.get(name, name): guess.options[name] for name in names}
        preview = [clipped(" ".join(row[place].split()), 160) for row in shown if row[place]]
        answers.append(Alternative(guess.words, options, preview))
    return answers
