"""Whether the probabilities can be believed, and what holding out for a precision costs."""

import math
from typing import NamedTuple

from htc_core.domain.prediction import Requirement
from htc_core.domain.taxonomy import LabelPath, lineage, with_ancestors
from htc_core.evaluation.predicted_documents import PredictedDocuments
from htc_core.scoring.calibration import Bin, reliability
from htc_core.scoring.precision import TradePoint, precision_curve, trade


class AtPrecision(NamedTuple):
    chosen: float
    threshold: float | None  # the least probability of an answer; None where the precision is out of reach
    precision: float | None  # the share of answered paths that are right; None without any
    by_depth: list[float]  # the share of documents whose best answer ends at each level
    needs_review: float


def reliability_bins(sample: PredictedDocuments) -> list[Bin]:
    """Over every label of every predicted path, each once."""
    probabilities, right = list[float](), list[bool]()
    for paths, prediction in zip(sample.gold, sample.predictions, strict=True):
        gold = with_ancestors(paths)
        steps = {
            label: p
            for entry in prediction.paths
            for label, p in zip(lineage(entry.path), entry.steps, strict=True)
        }
        probabilities += steps.values()
        right += [label in gold for label in steps]
    return reliability(probabilities, right)


def at_precision(sample: PredictedDocuments, chosen: float, required: Requirement, depth: int) -> AtPrecision:
    threshold = required.threshold or 0.0
    ends, outcomes = [0] * (depth + 1), []
    for paths, prediction in zip(sample.gold, sample.predictions, strict=True):
        answers, gold = prediction.backed_off(*required).paths, with_ancestors(paths)
        ends[len(answers[0].path) if answers else 0] += 1
        outcomes += [entry.path in gold for entry in answers]
    review, *by_depth = (number / len(sample.documents) for number in ends)
    precision = sum(outcomes) / len(outcomes) if outcomes else None
    return AtPrecision(chosen, threshold if math.isfinite(threshold) else None, precision, by_depth, review)


def trade_on(sample: PredictedDocuments, deep_enough: frozenset[LabelPath] | None) -> list[TradePoint]:
    """The share of the documents that is coded against the share that is right, at each cut-off."""
    answers = [prediction.backed_off(0).paths for prediction in sample.predictions]
    return trade(precision_curve(answers, sample.gold, deep_enough), len(answers))
