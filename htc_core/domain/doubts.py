"""What a reader chose, and where it could not be sure."""

import shlex
from dataclasses import dataclass
from typing import Any, NamedTuple

from htc_core.domain.errors import clipped
from htc_core.domain.read_options import flag_values

_MOST_FLAGS = 6


class Choice(NamedTuple):
    question: str
    answer: str
    grade: str
    reason: str


@dataclass(frozen=True)
class Alternative:
    words: str
    options: dict[str, Any]  # the fields of `ReadOptions` that give this answer
    preview: list[str]  # a few rows, as they would then be read

    @property
    def flags(self) -> str:
        flags = [
            f"--{name.replace('_', '-')} {shlex.quote(clipped(str(value)))}"
            for name, value in flag_values(self.options)
        ]
        return " ".join(flags[:_MOST_FLAGS]) + " and so on" * (len(flags) > _MOST_FLAGS)


@dataclass(frozen=True)
class Doubt:
    file: str
    question: str
    reason: str  # for the first answer
    answers: list[Alternative]  # the first was taken

    def __str__(self) -> str:
        taken, *others = self.answers
        rest = "".join(f" For {other.words}, use {other.flags}." for other in others)
        return (
            f"{self.file}: {self.question} The guess is {taken.words}, as {self.reason}; "
            f"{taken.flags} confirms it.{rest}"
        )

    def to_json(self) -> dict[str, Any]:
        answers = [{"answer": a.words, "flags": a.flags, "preview": a.preview} for a in self.answers]
        return {"file": self.file, "question": self.question, "reason": self.reason, "answers": answers}
