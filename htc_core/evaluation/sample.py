"""Documents beside what a model predicted for them."""

from dataclasses import dataclass, replace
from pathlib import Path

from htc_core.data.documents import Document
from htc_core.inference.results import Prediction, stored_predictions
from htc_core.runs import files
from htc_core.runs.folder import Run
from htc_core.taxonomy import LabelPath

PREDICTIONS, DOCUMENTS, BASELINE = "predictions.jsonl", "documents.jsonl", "baseline.jsonl"
Answers = list[tuple[LabelPath, ...]]  # each document's paths


@dataclass(frozen=True)
class Sample:
    documents: list[Document]
    predictions: list[Prediction]
    split: str | None = None  # of the run; None for a file's documents
    baseline: Answers | None = None

    @property
    def gold(self) -> Answers:
        return [document.labels for document in self.documents]

    @property
    def predicted(self) -> Answers:
        return [prediction.labels for prediction in self.predictions]

    def is_right(self, index: int) -> bool:
        """Whether the predicted paths are exactly the gold ones."""
        return set(self.predictions[index].labels) == set(self.documents[index].labels)

    def save(self, folder: Path) -> None:
        if self.baseline is not None:
            files.write_lines(folder / BASELINE, self.baseline)
        files.write_lines(folder / DOCUMENTS, (document.to_json() for document in self.documents))
        files.write_lines(folder / PREDICTIONS, (prediction.to_json() for prediction in self.predictions))


def held_out_sample(run: Run) -> Sample:
    split = run.manifest.data.held_out
    return _with_baseline(Sample(run.documents(split), stored_predictions(run), split), run, run.folder)


def saved_sample(run: Run, folder: Path) -> Sample:
    """What an evaluation or a classification left in its folder. The latter has no gold labels."""
    with run.reading(f"{folder.name}/{PREDICTIONS}"):
        predictions = [Prediction.from_json(row) for row in files.read_lines(folder / PREDICTIONS)]
        documents = [Document(prediction.text) for prediction in predictions]
        if (folder / DOCUMENTS).exists():
            documents = [Document.from_json(row) for row in files.read_lines(folder / DOCUMENTS)]
    return _with_baseline(Sample(documents, predictions), run, folder)


def _with_baseline(sample: Sample, run: Run, folder: Path) -> Sample:
    if not (folder / BASELINE).exists():
        return sample
    with run.reading(BASELINE):
        return replace(
            sample, baseline=[tuple(map(tuple, row)) for row in files.read_lines(folder / BASELINE)]
        )
