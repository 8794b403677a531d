"""What an explanation holds."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from htc_core.domain.taxonomy import LabelPath

Outcome = Literal["right", "missed", "extra", "predicted"]  # the last is for a text without gold labels


@dataclass(frozen=True)
class Draw:
    """One Gumbel-softmax sample, such as training uses."""

    temperature: float
    seed: int


class Mark(NamedTuple):
    """A kept word, and the one label that it is shown for."""

    position: int  # among the text's words
    label: LabelPath
    score: float


@dataclass(frozen=True)
class Word:
    start: int
    end: int
    score: float
    kept: bool
    without: float | None = None  # the label's probability once this word is deleted; with effects, if kept
    without_all: float | None = None  # and once every occurrence of it is


@dataclass(frozen=True)
class LabelWords:
    path: LabelPath
    known: bool  # false for a gold label that the model never saw
    words: list[Word]  # every word that the model read, in text order
    code: str | None = None
    probability: float = 0.0


@dataclass(frozen=True)
class PathCause:
    """A gold or predicted path, and why it is given or not."""

    path: LabelPath
    code: str | None
    outcome: Outcome
    probability: float
    cause: str


@dataclass(frozen=True)
class Explanation:
    text: str
    source: Literal["gold", "predicted"]
    labels: list[LabelWords]
    paths: list[PathCause] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        labels = [
            {
                "path": list(label.path),
                "code": label.code,
                "known": label.known,
                "probability": label.probability,
                "words": [{key: v for key, v in vars(w).items() if v is not None} for w in label.words],
            }
            for label in self.labels
        ]
        paths = [vars(entry) | {"path": list(entry.path)} for entry in self.paths]
        return {"text": self.text, "source": self.source, "paths": paths, "labels": labels}
