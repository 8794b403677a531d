"""What a prediction holds."""

from dataclasses import dataclass
from typing import Any

from htc_core.taxonomy import LabelPath


@dataclass(frozen=True)
class ScoredPath:
    path: LabelPath
    probability: float  # of its deepest label


@dataclass(frozen=True)
class Prediction:
    text: str
    paths: list[ScoredPath]  # best first; none for a blank text
    truncated: bool  # whether the text is longer than the encoder's window

    @property
    def labels(self) -> tuple[LabelPath, ...]:
        return tuple(entry.path for entry in self.paths)

    def to_json(self) -> dict[str, Any]:
        paths = [{"path": list(entry.path), "probability": entry.probability} for entry in self.paths]
        return {"text": self.text, "paths": paths, "truncated": self.truncated}
