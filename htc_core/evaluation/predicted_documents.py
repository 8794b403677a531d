"""Documents beside what a model predicted for them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from htc_core.domain.documents import Document
from htc_core.domain.errors import UserError
from htc_core.domain.prediction import Prediction
from htc_core.domain.taxonomy import LabelPath, Taxonomy
from htc_core.runs.layout import BASELINE, DOCUMENTS, PREDICTIONS
from htc_core.runs.lineage import learned_texts
from htc_core.runs.run import Run
from htc_core.storage import atomic

PredictedPaths = list[tuple[LabelPath, ...]]  # each document's paths


@dataclass(frozen=True)
class PredictedDocuments:
    documents: list[Document]
    predictions: list[Prediction]
    split: str | None = None  # of the run; None for a file's documents
    baseline: PredictedPaths | None = None
    taxonomy: Taxonomy = field(default_factory=lambda: Taxonomy([]))  # tells which paths are one concept
    learned: int = 0  # documents that were left out, as the model has learned them or near-copies of them
    places: list[int] | None = None  # of these in the run's split, where that has others too

    @cached_property
    def gold(self) -> PredictedPaths:
        return self.gold_for(self.predicted)

    def gold_for(self, answers: PredictedPaths) -> PredictedPaths:
        return self.taxonomy.golds_for((document.labels for document in self.documents), answers)

    @property
    def predicted(self) -> PredictedPaths:
        return [prediction.labels for prediction in self.predictions]

    def is_right(self, index: int) -> bool:
        """Whether the predicted paths are exactly the gold ones."""
        return set(self.predictions[index].labels) == set(self.gold[index])

    def place(self, index: int) -> int:
        return self.places[index] if self.places else index

    def save(self, folder: Path) -> None:
        if self.baseline is not None:
            atomic.write_lines(folder / BASELINE, self.baseline)
        atomic.write_lines(folder / DOCUMENTS, (document.to_json() for document in self.documents))
        atomic.write_lines(folder / PREDICTIONS, (prediction.to_json() for prediction in self.predictions))


def held_out_predictions(run: Run) -> PredictedDocuments:
    split = run.manifest.data.held_out
    found = PredictedDocuments(run.documents(split), run.predictions(), split, taxonomy=run.taxonomy)
    return _with_baseline(found, run.folder)


def unlearned(run: Run, found: PredictedDocuments) -> PredictedDocuments:
    """Those that count for a score: neither the run nor an ancestor has learned them, or a near-copy."""
    not_in_split = (run.manifest.data.learned or 0) if found.split in ("dev", "test") else 0
    known = learned_texts(run, found.split == "train").cover([document.text for document in found.documents])
    kept = [index for index, is_known in enumerate(known) if not is_known]
    return replace(
        found,
        documents=[found.documents[index] for index in kept],
        predictions=[found.predictions[index] for index in kept],
        baseline=found.baseline and [found.baseline[index] for index in kept],
        learned=not_in_split + sum(known),
        places=kept if found.split else None,
    )


def nothing_to_score(run: Run) -> UserError:
    return UserError(
        f"There is nothing to score: {run.name} has learned from all of these texts, or from near-copies of "
        "them. Give it a labelled file of texts that it was not trained on."
    )


def saved_predictions(run: Run, folder: Path) -> PredictedDocuments:
    """What an evaluation or a classification left in its folder. The latter has no gold labels."""
    with run.reading(f"{folder.name}/{PREDICTIONS}"):
        predictions = [Prediction.from_json(row) for row in atomic.read_lines(folder / PREDICTIONS)]
        documents = [Document(prediction.text) for prediction in predictions]
        if (folder / DOCUMENTS).exists():
            documents = [Document.from_json(row) for row in atomic.read_lines(folder / DOCUMENTS)]
    return _with_baseline(PredictedDocuments(documents, predictions, taxonomy=run.taxonomy), folder)


def _with_baseline(found: PredictedDocuments, folder: Path) -> PredictedDocuments:
    """The baseline can be trained again, so a damaged file counts as none."""
    try:
        answers = [tuple(map(tuple, row)) for row in atomic.read_lines(folder / BASELINE)]
    except (OSError, ValueError, TypeError):
        return found
    return replace(found, baseline=answers) if len(answers) == len(found.documents) else found
