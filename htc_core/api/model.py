"""Loading and applying a model in Python."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from htc_core.api.reporting import WARN, unfinished_raises
from htc_core.collection.tree import Named, as_path
from htc_core.domain.devices import Dtype
from htc_core.domain.documents import Document
from htc_core.domain.prediction import Prediction
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.settings import Settings
from htc_core.domain.taxonomy import Taxonomy
from htc_core.evaluation.ablations import Variant
from htc_core.evaluation.comparison import Comparison
from htc_core.evaluation.html_report import report_html
from htc_core.evaluation.label_health import LabelHealth
from htc_core.evaluation.report import Evaluation
from htc_core.explain.results import Explanation
from htc_core.explain.trust import FULL_DOCUMENTS, Faithfulness
from htc_core.runs.workspace import Workspace
from htc_core.scoring.precision import USUAL_PRECISIONS, MinDepth
from htc_core.services.collections.review import Review
from htc_core.services.inspect import classify, compare, evaluate, explain, faithfulness
from htc_core.services.inspect.inspected_run import AlikePair, InspectedRun, LabelSummary
from htc_core.services.open_run import OpenRun
from htc_core.services.requests import Labelled, Texts, is_data_frame
from htc_core.services.serving.shared_models import ModelAddress, open_shared
from htc_core.services.train import ablate

if TYPE_CHECKING:
    from pandas import DataFrame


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
        keywords: bool = True,
    ) -> None:
        """Write the file's rows with their predictions and keywords, as .csv, .xlsx or JSON Lines."""
        answering = classify.Answering(
            precision=precision,
            overall_precision=overall_precision,
            min_depth=min_depth,
            keywords=keywords,
            top=top,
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
        return faithfulness.measure_faithfulness(
            self._open, faithfulness.FaithfulnessRequest(documents=documents), WARN
        )

    def compare(self, other: "Model") -> Comparison:
        return compare.compare(self._open.run, other._open.run, WARN)

    def ablate(self, ablations: Iterable[str] = (), seeds: int = 3) -> list[Variant]:
        """Train it again in the workspace, with each of those parts left out. With none, it tries all."""
        request = ablate.AblateRequest(ablations=tuple(ablations), seeds=seeds)
        with unfinished_raises():
            return ablate.ablate(self._open.run, request, WARN)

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


def load(run: str | Path, device: str = "auto", dtype: Dtype | None = None) -> Model:
    """Open a run by its folder, or by its name in the workspace."""
    return Model(OpenRun.named(run, device, WARN, dtype))
