"""Scoring a run on labelled texts, beside a baseline."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from htc_core.datasets.splits import require_labels
from htc_core.domain.documents import Dataset
from htc_core.domain.errors import UserError, WriteError
from htc_core.domain.progress import Listener, part
from htc_core.domain.read_options import ReadOptions
from htc_core.evaluation import report
from htc_core.evaluation.baseline import baseline_answers, cross_validated_answers
from htc_core.evaluation.html_report import report_html
from htc_core.evaluation.predicted_documents import (
    PredictedDocuments,
    held_out_predictions,
    nothing_to_score,
    unlearned,
)
from htc_core.files.read import read_like
from htc_core.runs import layout
from htc_core.runs.lineage import learned_texts
from htc_core.runs.run import Run
from htc_core.scoring.precision import USUAL_PRECISIONS, MinDepth, deep_enough
from htc_core.services.inspect.requirement import depth_curves
from htc_core.services.open_run import OpenRun
from htc_core.services.outputs import check_output
from htc_core.services.requests import Labelled, Request
from htc_core.storage import atomic


class EvaluateRequest(Request):
    source: Labelled | None = None  # None for the run's held-out split
    options: ReadOptions = ReadOptions()
    baseline: bool = True
    precisions: tuple[float, ...] = USUAL_PRECISIONS
    min_depth: MinDepth | None = None  # of the answers that the precisions are tried on
    report: Path | None = None  # an HTML file to write too


def evaluate(model: OpenRun, request: EvaluateRequest, listener: Listener) -> report.Evaluation:
    if request.report:
        check_output(request.report, request.source)
    ends = deep_enough(model.run.taxonomy, request.min_depth)
    predicted = unlearned(model.run, predict_labelled(model, request, listener))
    curve = None if ends is None else depth_curves(model)[str(request.min_depth)]
    result = report.evaluate(model.run, model.card, predicted, request.precisions, ends, curve)
    listener.warn(*result.warnings)
    if request.report:
        atomic.write_text(request.report, report_html(model.run, result))
    return result


def predict_labelled(model: OpenRun, request: EvaluateRequest, listener: Listener) -> PredictedDocuments:
    """The slow half of `evaluate`. For the held-out split, the run keeps what has been worked out."""
    run, held_out = model.run, request.source is None
    data = run.manifest.data
    if held_out and not data.scored:
        raise UserError(
            f"The run {run.name!r} has no labelled texts to be scored on. Give it a labelled file."
        )
    folded = held_out and data.held_out == "train"  # then only the stored predictions are honest
    tick = listener.tick("Predicting, and training the baseline" if request.baseline else "Predicting")
    found = model.stored(
        lambda run: held_out_predictions(run) if folded or (held_out and run.has_results) else None
    )
    if found is None:
        if folded:
            raise UserError(
                f"The run {run.name!r} has saved another model since it was opened. Open it again."
            )
        split = run.manifest.data.held_out if held_out else None
        documents, predictions = (
            run.documents(split) if split else _read(run, request, listener).documents,
            [],
        )
        for prediction in model.predictor().predict(document.text for document in documents):
            predictions.append(prediction)
            tick(len(predictions) / len(documents) / (1 + request.baseline))
        found = PredictedDocuments(documents, predictions, split, taxonomy=run.taxonomy)
        tick = part(tick, 0.5, 1)
    if not (request.baseline and data.documents["train"]):
        return replace(found, baseline=None)
    if found.baseline is None:
        if folded:
            answers = cross_validated_answers(run.splits(), run.settings, tick)
        else:
            texts = [document.text for document in found.documents]
            answers = baseline_answers(run.splits(), texts, run.settings, tick)
        found = replace(found, baseline=answers)
        if held_out:
            with suppress(WriteError):  # a read-only run can be evaluated all the same
                atomic.write_lines(run.folder / layout.BASELINE, answers)
    return found


def _read(run: Run, request: EvaluateRequest, listener: Listener) -> Dataset:
    data = request.source
    assert data is not None
    if not isinstance(data, Dataset):
        data = read_like(data, run.taxonomy, request.options, run.manifest.data.options)
    require_labels(data)
    listener.warn(*data.warnings)
    if all(learned_texts(run).cover([document.text for document in data.documents])):
        raise nothing_to_score(run)
    return data
