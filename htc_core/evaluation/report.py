"""How well predicted paths match the gold ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from htc_core.data.documents import Document
from htc_core.runs.folder import Run
from htc_core.scoring.metrics import f1_scores
from htc_core.taxonomy import LabelPath, Taxonomy


@dataclass(frozen=True)
class Evaluation:
    documents: int
    micro_f1: float
    macro_f1: float
    split: str | None  # the run's split that was scored; None for other documents
    label_f1: dict[LabelPath, float]
    unknown_labels: list[LabelPath]  # gold labels that the model never saw; they count as missed

    def to_json(self) -> dict[str, Any]:
        return {
            "documents": self.documents,
            "micro_f1": self.micro_f1,
            "macro_f1": self.macro_f1,
            "split": self.split,
            "unknown_labels": [list(path) for path in self.unknown_labels],
        }


def evaluate(
    documents: Sequence[Document],
    predicted: Iterable[Iterable[LabelPath]],
    taxonomy: Taxonomy,
    split: str | None = None,
) -> Evaluation:
    scores = f1_scores((document.labels for document in documents), predicted)
    unknown = [label for label in scores.by_label if label not in taxonomy]
    return Evaluation(len(documents), scores.micro, scores.macro, split, scores.by_label, unknown)


def evaluate_stored(run: Run) -> Evaluation:
    """On the held-out split, from the predictions that training stored."""
    split = run.manifest.data.held_out
    return evaluate(run.documents(split), run.predicted_paths(), run.taxonomy, split)
