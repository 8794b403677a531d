"""The public Python names. Torch is imported only once a model is trained or loaded."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from htc_core.data.documents import Dataset, Document
from htc_core.data.reading import read_dataset, read_like
from htc_core.evaluation.report import Evaluation, evaluate, evaluate_stored
from htc_core.explain.results import Explanation
from htc_core.inference.results import Prediction
from htc_core.jobs.submission import train_run
from htc_core.runs.folder import Run
from htc_core.runs.workspace import Workspace
from htc_core.settings import Settings
from htc_core.taxonomy import Taxonomy

if TYPE_CHECKING:
    from htc_core.inference.predictor import Predictor

Source = str | Path | Dataset


class Model:
    """A trained run. Get one from `load` or `train`."""

    def __init__(self, run: Run, predictor: "Predictor") -> None:
        self._run = run
        self._predictor = predictor
        self.folder: Path = run.folder
        self.settings: Settings = run.manifest.settings
        self.taxonomy: Taxonomy = run.taxonomy

    def predict(self, texts: str | Iterable[str]) -> list[Prediction]:
        """One prediction for each text, in order."""
        return list(self._predictor.predict([texts] if isinstance(texts, str) else texts))

    def explain(self, texts: str | Document | Iterable[str | Document]) -> list[Explanation]:
        """Keywords for each document's gold labels, or for its predicted ones where it has none."""
        from htc_core.explain.keywords import explain

        items = [texts] if isinstance(texts, str | Document) else texts
        return list(explain(self._predictor, (Document(i) if isinstance(i, str) else i for i in items)))

    def evaluate(self, data: Source | None = None) -> Evaluation:
        """F1 on labelled data; without any, on the run's held-out split."""
        split = None
        if data is None:
            if self._run.has_results:
                return evaluate_stored(self._run)
            split = self._run.manifest.data.held_out
            documents = self._run.documents(split)
        else:
            documents = _dataset(data, self.taxonomy).documents
        predictions = self._predictor.predict(document.text for document in documents)
        return evaluate(documents, (prediction.labels for prediction in predictions), self.taxonomy, split)


def load(run: str | Path, device: str = "auto") -> Model:
    """Open a run by its folder, or by its name in the workspace."""
    from htc_core.inference.predictor import Predictor

    found = Workspace().find(run)
    return Model(found, Predictor.open(found, device))


def train(
    data: Source,
    settings: Settings | None = None,
    *,
    dev: Source | None = None,
    test: Source | None = None,
    out: str | Path | None = None,
    from_run: str | Path | None = None,
    overwrite: bool = False,
) -> Model:
    """Train in this process, into `out` or else into the workspace, and load the best model."""
    dataset = data if isinstance(data, Dataset) else read_dataset(data)
    dev_set, test_set = (
        None if other is None else _dataset(other, dataset.taxonomy) for other in (dev, test)
    )
    run = train_run(dataset, dev_set, test_set, settings or Settings(), out, from_run, overwrite)
    return load(run.folder, run.manifest.settings.device)


def _dataset(source: Source, known: Taxonomy) -> Dataset:
    return source if isinstance(source, Dataset) else read_like(source, known)
