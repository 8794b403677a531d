"""What a reader chose, and where it could not be sure."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from htc_core.domain.errors import clipped
from htc_core.domain.messages import Reference, for_terminal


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
    def reference(self) -> str:
        """To those options, for a message."""
        short = {
            name: [*map(clipped, value)] if isinstance(value, tuple) else value
            for name, value in self.options.items()
        }
        return str(Reference("ReadOptions", short))


@dataclass(frozen=True)
class Doubt:
    file: str
    question: str
    reason: str  # for the first answer
    answers: list[Alternative]  # the first was taken

    def __str__(self) -> str:
        taken, *others = self.answers
        rest = "".join(f" For {other.words}, use {other.reference}." for other in others)
        return (
            f"{self.file}: {self.question} The guess is {taken.words}, as {self.reason}; "
            f"{taken.reference} confirms it.{rest}"
        )

    def to_json(self) -> dict[str, Any]:
        answers = [
            {"answer": a.words, "flags": for_terminal(a.reference), "preview": a.preview}
            for a in self.answers
        ]
        return {"file": self.file, "question": self.question, "reason": self.reason, "answers": answers}
