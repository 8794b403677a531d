"""Every score of a set of predictions, each with a bootstrap interval over the documents."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from htc_core.domain.taxonomy import LabelPath, with_ancestors

RESAMPLES = 300
HEADLINE_SCORES = ("micro_f1", "macro_f1", "exact_path_accuracy")  # which are always shown together
_Z = 1.96


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


PathLists = Sequence[Sequence[LabelPath]]


def estimates(gold: PathLists, predicted: PathLists) -> dict[str, Estimate]:
    """A 95% interval is the score plus and minus 1.96 bootstrap standard errors.

    Percentiles would mislead for macro-F1: a resample loses rare labels, which shifts it.
    """
    return _estimates(_resampled(gold, predicted))


def leads(ours: tuple[PathLists, PathLists], theirs: tuple[PathLists, PathLists]) -> dict[str, Estimate]:
    """In the headline scores, given each side's gold and predicted paths for the same documents.

    Both get the same resamples, which makes the interval far tighter than their own two suggest.
    """
    return _leads(_resampled(*ours), _resampled(*theirs))


def side_by_side(
    ours: tuple[PathLists, PathLists], theirs: tuple[PathLists, PathLists]
) -> tuple[dict[str, Estimate], dict[str, Estimate], dict[str, Estimate]]:
    """Each side's `estimates`, and the `leads`, from one bootstrap."""
    first, second = _resampled(*ours), _resampled(*theirs)
    return _estimates(first), _estimates(second), _leads(first, second)


def _estimates(scores: dict[str, np.ndarray]) -> dict[str, Estimate]:
    return {name: _estimate(values, lowest=0.0) for name, values in scores.items()}


def _leads(first: dict[str, np.ndarray], second: dict[str, np.ndarray]) -> dict[str, Estimate]:
    return {name: _estimate(first[name] - second[name], lowest=-1.0) for name in HEADLINE_SCORES}


def _estimate(values: np.ndarray, lowest: float) -> Estimate:
    value, margin = float(values[0]), _Z * float(values[1:].std())
    return Estimate(value, max(lowest, value - margin), min(1.0, value + margin))


def _resampled(gold: PathLists, predicted: PathLists) -> dict[str, np.ndarray]:
    """Each score on the documents as they are, and then on each resample."""
    wanted, given = ([with_ancestors(paths) for paths in side] for side in (gold, predicted))
    columns = {label: column for column, label in enumerate(sorted(set[LabelPath]().union(*wanted, *given)))}
    depths = np.array([len(label) for label in columns])
    in_gold, in_answer = _incidence(wanted, columns), _incidence(given, columns)
    in_both = in_gold.multiply(in_answer)
    exact = np.array([a == b for a, b in zip(wanted, given, strict=True)])

    def scores(weights: np.ndarray) -> dict[str, float]:
        hits, golds, answers = (matrix @ weights for matrix in (in_both, in_gold, in_answer))
        mentions = golds + answers
        micro = _ratio(2 * hits.sum(), mentions.sum())
        seen = mentions > 0
        return {
            "micro_f1": micro,
            "macro_f1": _ratio((2 * hits[seen] / mentions[seen]).sum(), seen.sum()),
            **{
                f"level_{depth}_f1": _ratio(2 * hits[depths == depth].sum(), mentions[depths == depth].sum())
                for depth in range(1, depths.max(initial=0) + 1)
            },
            "hierarchical_precision": _ratio(hits.sum(), answers.sum()),
            "hierarchical_recall": _ratio(hits.sum(), golds.sum()),
            "hierarchical_f1": micro,
            "exact_path_accuracy": _ratio(weights[exact].sum(), weights.sum()),
        }

    size, random = len(wanted), np.random.default_rng(0)
    resamples = (np.bincount(random.integers(size, size=size), minlength=size) for _ in range(RESAMPLES))
    results = [scores(np.ones(size)), *map(scores, resamples)]
    return {name: np.array([result[name] for result in results]) for name in results[0]}


def _incidence(sets: Sequence[set[LabelPath]], columns: dict[LabelPath, int]) -> Any:
    """A sparse (labels, documents) matrix of ones."""
    from scipy.sparse import csr_array

    ones = [(columns[label], row) for row, labels in enumerate(sets) for label in labels]
    pairs = np.array(ones, dtype=int).reshape(-1, 2)
    return csr_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(columns), len(sets)))


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0
