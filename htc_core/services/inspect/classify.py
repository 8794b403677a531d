"""Classifying texts, or a table's rows."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from htc_core.domain.errors import UserError
from htc_core.domain.prediction import Prediction, Requirement
from htc_core.domain.progress import Listener
from htc_core.domain.read_options import ReadOptions
from htc_core.files.read import spool_texts
from htc_core.files.write import result_tables
from htc_core.runs.records import UNCALIBRATED
from htc_core.scoring.precision import MinDepth, Target
from htc_core.services.inspect.requirement import requirement
from htc_core.services.open_run import OpenRun
from htc_core.services.outputs import check_output
from htc_core.services.requests import Request, Texts

MOST_CANDIDATES = 100


class Answering(Request):
    precision: float | None = None  # answer only as deep as each answer reaches this
    overall_precision: float | None = None  # or as all answers together do
    min_depth: MinDepth | None = None  # a shallower answer needs review
    keywords: bool = True
    top: int | None = None  # candidates

    def target(self) -> Target | None:
        if self.overall_precision is None:
            return None if self.precision is None else Target(self.precision)
        if self.precision is not None:
            raise UserError("Choose a precision for each answer or an overall one, not both.")
        return Target(self.overall_precision, overall=True)

    def requirement(self, model: OpenRun, listener: Listener) -> Requirement:
        return requirement(model, self.target(), self.min_depth, listener)

    def candidates(self) -> int:
        if self.top is not None and not 1 <= self.top <= MOST_CANDIDATES:
            raise UserError(f"There cannot be {self.top} candidates. Ask for 1 to {MOST_CANDIDATES}.")
        return self.top or 0


class ClassifyRequest(Request):
    source: Texts
    options: ReadOptions = ReadOptions()
    answering: Answering = Answering()


def as_text(value: object) -> str:
    """A column's missing value is a blank text."""
    if isinstance(value, str):
        return value
    if value is None or str(value) in ("nan", "<NA>"):
        return ""
    raise UserError(f"A text cannot be {value!r:.60}. Give strings, or a DataFrame.")


def classify_texts(
    model: OpenRun, texts: Iterable[str], answering: Answering, listener: Listener
) -> Iterator[Prediction]:
    """One prediction for each text, in order."""
    top, predictor, texts = answering.candidates(), model.predictor(), map(as_text, texts)
    required, run = answering.requirement(model, listener), model.run
    if not model.card.calibrated:
        listener.warn(UNCALIBRATED)
    if answering.keywords:
        from htc_core.explain.keywords import predict_with_keywords

        model.warn_unless_trusted(listener)
        predictions = predict_with_keywords(predictor, texts, top)
    else:
        predictions = predictor.predict(texts, top)
    return (run.index.overruling(found, run.taxonomy).backed_off(*required) for found in predictions)


def classify(
    model: OpenRun, request: ClassifyRequest, listener: Listener
) -> Iterator[result_tables.ResultRow]:
    """Each row with its prediction. The whole input is checked before the first."""
    table, texts = spool_texts(request.source, request.options, model.run.manifest.data.options)
    listener.warn(*table.warnings)
    rows = result_tables.join(table, classify_texts(model, texts, request.answering, listener))
    return listener.counted(rows, len(table), "Predicting")


def classify_into(model: OpenRun, request: ClassifyRequest, out: Path, listener: Listener) -> None:
    check_output(out, request.source)
    rows = classify(model, request, listener)
    result_tables.write_rows(rows, model.run.taxonomy, out, request.answering.candidates())
