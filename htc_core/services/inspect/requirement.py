"""From a chosen precision and depth to what each answer of a run must reach."""

from contextlib import suppress

from pydantic import BaseModel

from htc_core.domain.prediction import Prediction, Requirement
from htc_core.domain.progress import SILENT, Listener
from htc_core.runs import layout
from htc_core.scoring.precision import (
    LEAF,
    CurvePoint,
    MinDepth,
    Target,
    cut_off,
    deep_enough,
    precision_curve,
)
from htc_core.services.open_run import OpenRun
from htc_core.storage import atomic


class DepthCurves(BaseModel):
    """The card's precision curve again, for the answers that reach each least depth."""

    model: str  # its id
    curves: dict[str, list[CurvePoint]]


def requirement(
    model: OpenRun, target: Target | None, min_depth: MinDepth | None, listener: Listener
) -> Requirement:
    """The precision is that of the answers which are deep enough."""
    ends = deep_enough(model.run.taxonomy, min_depth)
    if target is None:
        return Requirement(None, ends)
    curve = model.card.precision_curve if ends is None else depth_curves(model)[str(min_depth)]
    threshold, warning = cut_off(curve, target, cautious=ends is not None)
    listener.warn(*filter(None, [warning]))
    return Requirement(threshold, ends)


def depth_curves(model: OpenRun) -> dict[str, list[CurvePoint]]:
    """They take the model's answers for dev, so they are worked out when first wanted, and then kept."""
    file = model.run.model_folder / layout.DEPTH_CURVES
    if model.depth_curves is None:
        with suppress(OSError, ValueError):
            if (stored := DepthCurves.model_validate_json(file.read_bytes())).model == model.card.id:
                model.depth_curves = stored.curves
    if model.depth_curves is None:
        model.depth_curves = _measured(model)
        model.store(file, DepthCurves(model=model.card.id, curves=model.depth_curves), SILENT)
    return model.depth_curves


def _measured(model: OpenRun) -> dict[str, list[CurvePoint]]:
    """On dev, or where there is none, by cross-validation."""
    run, taxonomy = model.run, model.run.taxonomy
    if documents := run.documents("dev"):
        predictions = list(model.predictor().predict(document.text for document in documents))
    else:
        documents = run.documents("train")
        with run.reading(layout.CROSS_VALIDATION):
            rows = atomic.read_lines(run.model_folder / layout.CROSS_VALIDATION)
            predictions = [*map(Prediction.from_json, rows)]
    gold = taxonomy.golds_for((d.labels for d in documents), (found.labels for found in predictions))
    answers = [[] if run.index.find(found.text) else found.backed_off(0).paths for found in predictions]
    depths = [*map(str, range(1, taxonomy.depth + 1)), LEAF]
    return {depth: precision_curve(answers, gold, deep_enough(taxonomy, depth)) for depth in depths}
