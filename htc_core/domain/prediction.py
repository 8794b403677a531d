"""What a prediction holds."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from htc_core.domain.taxonomy import LabelPath, deepest

AnswerSource = Literal["person", "index", "model"]


@dataclass(frozen=True)
class ScoredPath:
    path: LabelPath
    steps: tuple[float, ...]  # the probability of each label on the path, root first
    codes: tuple[str | None, ...] = ()  # likewise; none where the taxonomy has no codes

    @property
    def code(self) -> str | None:
        return self.codes[-1] if self.codes else None

    @property
    def probability(self) -> float:
        return self.steps[-1]

    def to_json(self) -> dict[str, Any]:
        named = {"path": list(self.path), "code": self.code}
        codes = {"codes": list(self.codes)} if self.codes else {}
        return named | {"probability": self.probability, "steps": list(self.steps)} | codes

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "ScoredPath":
        return cls(tuple(stored["path"]), tuple(stored["steps"]), tuple(stored.get("codes", ())))


def back_off(
    paths: Iterable[ScoredPath], threshold: float, deep_enough: Container[LabelPath] | None = None
) -> list[ScoredPath]:
    """Each path down to its deepest label that reaches the threshold, best first. There may be none."""
    cut = {}
    for entry in paths:
        if depth := next((i for i, step in enumerate(entry.steps) if step < threshold), len(entry.steps)):
            cut[entry.path[:depth]] = ScoredPath(entry.path[:depth], entry.steps[:depth], entry.codes[:depth])
    kept = (cut[path] for path in deepest(cut) if deep_enough is None or path in deep_enough)
    return sorted(kept, key=lambda entry: -entry.probability)


class Requirement(NamedTuple):
    """What a model's answer must reach, or else its text needs review."""

    threshold: float | None = None  # the least probability, where a precision was chosen
    deep_enough: frozenset[LabelPath] | None = None  # the labels at which it may end


class Candidate(NamedTuple):
    path: LabelPath
    code: str | None
    probability: float


@dataclass(frozen=True)
class Prediction:
    text: str
    paths: list[ScoredPath]  # best first; none for a blank text, or one that needs review
    truncated: bool  # whether the text is longer than the encoder's window
    keywords: list[str] | None = None  # the strongest kept words, where they were asked for
    best_guess: list[ScoredPath] | None = None  # the paths before backing off to a precision
    familiarity: float | None = None  # from 0 to 1; None for a model that was stopped before it could tell
    out_of_scope: bool = False  # unlike the texts that the model knows, so that no label may fit
    candidates: list[Candidate] | None = None  # the likeliest whole paths, where they were asked for
    index_entry: str | None = None  # the phrase of the coding index that decided it

    @property
    def source(self) -> AnswerSource:
        return "model" if self.index_entry is None else "index"

    @property
    def labels(self) -> tuple[LabelPath, ...]:
        return tuple(entry.path for entry in self.paths)

    @property
    def needs_review(self) -> bool:
        return not self.paths

    def backed_off(
        self, threshold: float | None, deep_enough: frozenset[LabelPath] | None = None
    ) -> "Prediction":
        """No precision holds for a text that may fit no label. What the index has decided always stands."""
        if threshold is None and deep_enough is None:
            return self
        if self.source == "index":
            paths = self.paths
        elif threshold is not None and self.out_of_scope:
            paths = []
        else:
            paths = back_off(self.paths, threshold or 0, deep_enough)
        return replace(self, paths=paths, best_guess=self.paths)

    def to_json(self) -> dict[str, Any]:
        result = {
            "text": self.text,
            "paths": [entry.to_json() for entry in self.paths],
            "source": self.source,
            "truncated": self.truncated,
            "needs_review": self.needs_review,
            "out_of_scope": self.out_of_scope,
            "familiarity": self.familiarity,
        }
        if self.index_entry is not None:
            result["index_entry"] = self.index_entry
        if self.candidates is not None:
            result["candidates"] = [entry._asdict() | {"path": list(entry.path)} for entry in self.candidates]
        if self.keywords is not None:
            result["keywords"] = self.keywords
        if self.best_guess is not None:
            result["best_guess"] = [entry.to_json() for entry in self.best_guess]
        return result

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Prediction":
        paths = [ScoredPath.from_json(entry) for entry in stored["paths"]]
        scope = {key: stored[key] for key in ("familiarity", "out_of_scope", "index_entry") if key in stored}
        listed = stored.get("candidates")
        candidates = listed and [Candidate(tuple(c["path"]), c["code"], c["probability"]) for c in listed]
        return cls(
            stored["text"], paths, stored["truncated"], stored.get("keywords"), candidates=candidates, **scope
        )
