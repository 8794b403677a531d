"""Training, loading and applying a model in Python."""

import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from htc_core.collection.tree import Named, as_path
from htc_core.domain.devices import Dtype, Machine
from htc_core.domain.documents import Dataset, Document
from htc_core.domain.errors import Stopped, UserError, printable
from htc_core.domain.messages import for_python
from htc_core.domain.prediction import Prediction
from htc_core.domain.progress import Listener
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.settings import Settings
from htc_core.domain.taxonomy import Taxonomy
from htc_core.evaluation.comparison import Comparison
from htc_core.evaluation.html_report import report_html
from htc_core.evaluation.label_health import LabelHealth
from htc_core.evaluation.report import Evaluation
from htc_core.explain.results import Explanation
from htc_core.explain.trust import FULL_DOCUMENTS, Faithfulness
from htc_core.files import read
from htc_core.files.read import Source, TaxonomySource
from htc_core.runs.workspace import Workspace
from htc_core.scoring.precision import USUAL_PRECISIONS, MinDepth
from htc_core.services.collections.review import Review
from htc_core.services.inspect import classify, evaluate, explain
from htc_core.services.inspect.inspected_run import AlikePair, InspectedRun, LabelSummary
from htc_core.services.open_run import OpenRun
from htc_core.services.requests import Labelled, Texts, is_data_frame
from htc_core.services.serving.shared_models import ModelAddress, open_shared
from htc_core.services.train import doctor as examining
from htc_core.services.train import training
from htc_core.services.train.planning import TrainRequest

if TYPE_CHECKING:
    from pandas import DataFrame


class _Warnings(Listener):
    def warn(self, *texts: str) -> None:
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals.get("__name__", "").startswith("htc_core."):
            frame, level = frame.f_back, level + 1  # up to the caller's own line
        for text in texts:
            warnings.warn(printable(for_python(text)), stacklevel=level)


WARN = _Warnings()
AUTHOR = "python"  # of changes to a collection


class Model:
    """A trained run. Get one from `load` or `train`.

    It pickles as its folder's path. A process that is sent it loads the weights once, when it needs them.
    """

    def __init__(self, opened: OpenRun) -> None:
        opened.predictor()
        self._open = opened
        self._address = ModelAddress.of(opened)
        self.folder: Path = opened.run.folder

    def __getstate__(self) -> dict[str, object]:
        return {"_address": self._address, "folder": self._address.folder}

    @cached_property
    def _open(self) -> OpenRun:
        return open_shared(self._address)

    @cached_property
    def settings(self) -> Settings:
        return self._open.run.settings

    @cached_property
    def taxonomy(self) -> Taxonomy:
        return self._open.run.taxonomy

    def predict(
        self,
        texts: "str | Iterable[str] | DataFrame",
        precision: float | None = None,
        keywords: bool = False,
        options: ReadOptions | None = None,
        *,
        overall_precision: float | None = None,
        top: int | None = None,
        min_depth: MinDepth | None = None,
    ) -> list[Prediction]:
        """One for each text or row, in order. With a precision, paths go only as deep as it allows.

        An answer above `min_depth`, a level or "leaf", needs review.
        """
        answering = classify.Answering(
            precision=precision,
            overall_precision=overall_precision,
            min_depth=min_depth,
            keywords=keywords,
            top=top,
        )
        if is_data_frame(texts):
            request = classify.ClassifyRequest(
                source=texts, options=options or ReadOptions(), answering=answering
            )
            return [row.prediction for row in classify.classify(self._open, request, WARN)]
        return list(
            classify.classify_texts(self._open, [texts] if isinstance(texts, str) else texts, answering, WARN)
        )

    def predict_file(
        self,
        source: Texts,
        out: str | Path,
        precision: float | None = None,
        options: ReadOptions | None = None,
        *,
        overall_precision: float | None = None,
        top: int | None = None,
        min_depth: MinDepth | None = None,
    ) -> None:
        """Write the file's rows with their predictions and keywords, as .csv, .xlsx or JSON Lines."""
        answering = classify.Answering(
            precision=precision, overall_precision=overall_precision, min_depth=min_depth, top=top
        )
        request = classify.ClassifyRequest(
            source=source, options=options or ReadOptions(), answering=answering
        )
        classify.classify_into(self._open, request, Path(out), WARN)

    def explain(
        self,
        texts: "str | Document | Iterable[str | Document] | DataFrame",
        options: ReadOptions | None = None,
        effects: bool = False,
    ) -> list[Explanation]:
        """Keywords for each document's gold labels, or for its predicted ones where it has none.

        With `effects`, each kept word has the label's probability `without` it.
        """
        if is_data_frame(texts):
            request = explain.ExplainRequest(source=texts, options=options or ReadOptions(), effects=effects)
            return list(explain.explain(self._open, request, WARN))
        items = [texts] if isinstance(texts, str | Document) else texts
        documents = [
            item if isinstance(item, Document) else Document(classify.as_text(item)) for item in items
        ]
        return list(explain.explain_documents(self._open, documents, WARN, effects))

    def evaluate(
        self,
        data: Labelled | None = None,
        baseline: bool = False,
        precisions: Sequence[float] = USUAL_PRECISIONS,
        options: ReadOptions | None = None,
        min_depth: MinDepth | None = None,
    ) -> Evaluation:
        """Scores on labelled data; without any, on the run's held-out split."""
        request = evaluate.EvaluateRequest(
            source=data,
            options=options or ReadOptions(),
            baseline=baseline,
            precisions=tuple(precisions),
            min_depth=min_depth,
        )
        return evaluate.evaluate(self._open, request, WARN)

    def report(self, evaluation: Evaluation) -> str:
        """The evaluation as a self-contained HTML page."""
        return report_html(self._open.run, evaluation)

    def faithfulness(self, documents: int = FULL_DOCUMENTS) -> Faithfulness:
        """Test the keywords against Integrated Gradients and chance, on so many held-out documents."""
        return explain.measure_faithfulness(
            self._open, explain.FaithfulnessRequest(documents=documents), WARN
        )

    def compare(self, other: "Model") -> Comparison:
        return evaluate.compare(self._open.run, other._open.run, WARN)

    def labels(self, positions: bool = False) -> list[LabelSummary]:
        """Each label with its numbers of documents, F1 and keywords, and perhaps its place on a map."""
        return InspectedRun.of(self._open).labels(positions)

    def alike(self, branch: Named = (), head: int | None = None) -> list[AlikePair]:
        """The labels of different branches that attend to each other most. Heads count from 1."""
        return InspectedRun.of(self._open).alike(as_path(branch), head)

    def health(self) -> LabelHealth:
        """The labels that are weak, mixed up, misplaced, short of examples or given by a shortcut."""
        return InspectedRun.of(self._open).health

    def review(self) -> Review:
        """The training labels that are likely wrong. Decisions on them go to the run's collection."""
        return Review(self._open, Workspace(), AUTHOR, WARN)


def read_dataset(
    path: "Source | None" = None, taxonomy: TaxonomySource = None, options: ReadOptions | None = None
) -> Dataset:
    """Labelled texts with their tree, from a file or a DataFrame. With no `path`, the taxonomy alone."""
    data = read.read_dataset(path, taxonomy, options)
    return replace(data, warnings=[*map(for_python, data.warnings)])


def load(run: str | Path, device: str = "auto", dtype: Dtype | None = None) -> Model:
    """Open a run by its folder, or by its name in the workspace."""
    return Model(OpenRun.named(run, device, WARN, dtype))


def train(
    data: Labelled | None = None,
    settings: Settings | None = None,
    *,
    dev: Labelled | None = None,
    test: Labelled | None = None,
    out: str | Path | None = None,
    from_run: str | Path | None = None,
    overwrite: bool = False,
    unlabelled: Texts | None = None,
    taxonomy: str | Path | Taxonomy | None = None,
    options: ReadOptions | None = None,
    pool: Texts | None = None,
    index: Texts | None = None,
) -> Model:
    """Train in this process, into `out` or else into the workspace, and load the best model.

    With a `taxonomy`, `data` may be left out. A `pool` is unlabelled texts like those to classify.
    An `index` is a table of phrases that always get their code.
    Ctrl-C saves a checkpoint for `resume`, and then raises KeyboardInterrupt.
    """
    request = TrainRequest(
        data=data,
        dev=dev,
        test=test,
        unlabelled=unlabelled,
        pool=pool,
        index=index,
        taxonomy=Path(taxonomy) if isinstance(taxonomy, str) else taxonomy,
        options=options or ReadOptions(),
        settings=settings or Settings(),
        from_run=Path(from_run) if from_run else None,
    )
    return trained(request, out, overwrite)


def trained(request: TrainRequest, out: str | Path | None, overwrite: bool) -> Model:
    with _unfinished_raises():
        run = training.train(request, Path(out) if out else None, overwrite, WARN)
    return load(run.folder, run.settings.device)


def resume(run: str | Path, device: str | None = None) -> Model:
    """Go on with a run that was stopped or failed, and load its best model."""
    with _unfinished_raises():
        finished = training.resume(run, device, WARN)
    return load(finished.folder, device or finished.settings.device)


@contextmanager
def _unfinished_raises() -> Iterator[None]:
    try:
        yield
    except Stopped as stop:
        raise (KeyboardInterrupt if stop.by_signal else UserError)(str(stop)) from None


def doctor() -> Machine:
    """This machine's devices, each tried with a tiny model."""
    machine = examining.doctor(examining.DoctorRequest(), WARN)
    return machine.model_copy(update={"problems": [*map(for_python, machine.problems)]})
