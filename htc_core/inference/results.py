"""What a prediction holds."""

from dataclasses import dataclass, replace
from typing import Any

from htc_core.errors import UserError
from htc_core.runs import files
from htc_core.runs.folder import Run
from htc_core.scoring.decoding import ScoredPath
from htc_core.scoring.precision import back_off
from htc_core.taxonomy import LabelPath


@dataclass(frozen=True)
class Prediction:
    text: str
    paths: list[ScoredPath]  # best first; none for a blank text, or one that needs review
    truncated: bool  # whether the text is longer than the encoder's window
    keywords: list[str] | None = None  # the strongest kept words, where they were asked for
    best_guess: list[ScoredPath] | None = None  # the paths before backing off to a precision

    @property
    def labels(self) -> tuple[LabelPath, ...]:
        return tuple(entry.path for entry in self.paths)

    @property
    def needs_review(self) -> bool:
        return not self.paths

    def backed_off(self, threshold: float | None) -> "Prediction":
        if threshold is None:
            return self
        return replace(self, paths=back_off(self.paths, threshold), best_guess=self.paths)

    def to_json(self) -> dict[str, Any]:
        result = {
            "text": self.text,
            "paths": [entry.to_json() for entry in self.paths],
            "truncated": self.truncated,
            "needs_review": self.needs_review,
        }
        if self.keywords is not None:
            result["keywords"] = self.keywords
        if self.best_guess is not None:
            result["best_guess"] = [entry.to_json() for entry in self.best_guess]
        return result

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Prediction":
        paths = [ScoredPath.from_json(entry) for entry in stored["paths"]]
        return cls(stored["text"], paths, stored["truncated"], stored.get("keywords"))


def stored_predictions(run: Run) -> list[Prediction]:
    """One for each held-out document."""
    if not run.has_results:
        raise UserError(f"The run {run.name!r} has no results yet. Let it finish, or resume it.")
    with run.reading("predictions.jsonl"):
        rows = files.read_lines(run.predictions_file)
        if len(rows) != run.manifest.data.documents[run.manifest.data.held_out]:
            raise ValueError("predictions are missing")
        return [Prediction.from_json(row) for row in rows]
