"""Scaling the logits, so that a label shown at 80% is right 80% of the time."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict

from htc_core.domain.taxonomy import ROOT, LabelPath, Taxonomy, with_ancestors

_PRIOR = 2.0  # the pull towards leaving the probabilities alone, which few documents need
_BINS = 10


class Calibration(BaseModel):
    """The same for all labels, so that it never changes which of two is the likelier."""

    model_config = ConfigDict(frozen=True)

    slope: float = 1.0
    shift: float = 0.0  # where each label has its own probability
    doubt: float = 0.0  # where paths share one: the part that is spread evenly, as some labels are wrong

    def each(self, logits: np.ndarray) -> np.ndarray:
        """Platt scaling."""
        return sigmoid(self.slope * logits + self.shift)

    def shares(self, logits: np.ndarray) -> np.ndarray:
        """A softmax over each row, with a temperature."""
        odds = np.exp(self.slope * (logits - logits.max(1, keepdims=True)))
        return odds * ((1 - self.doubt) / odds.sum(1, keepdims=True)) + self.doubt / logits.shape[1]


def capped(probabilities: np.ndarray, taxonomy: Taxonomy) -> np.ndarray:
    """A copy in which no child exceeds its parent."""
    result = probabilities.copy()
    for parent, children in taxonomy.families.items():
        if parent != ROOT:
            result[:, children] = np.minimum(result[:, children], result[:, [parent]])
    return result


def label_matrix(paths: Sequence[Iterable[LabelPath]], taxonomy: Taxonomy) -> np.ndarray:
    """(documents, labels): true for each of a document's labels and their ancestors that the tree has."""
    matrix = np.zeros((len(paths), len(taxonomy)), dtype=bool)
    for row, labels in zip(matrix, paths, strict=True):
        row[[taxonomy.index(label) for label in with_ancestors(labels) if label in taxonomy]] = True
    return matrix


def fit_each(logits: np.ndarray, right: np.ndarray) -> Calibration:
    """For some labels' logits, and whether each label is gold."""
    slope, shift = _fitted(lambda slope, shift: sigmoid(slope * logits + shift), right, (None, None))
    return Calibration(slope=slope, shift=shift)


def fit_shares(logits: np.ndarray, branches: np.ndarray, right: np.ndarray) -> Calibration:
    """For (documents, endings). The labels that count are those of each document's answer.

    `branches` is (labels, 3): such a label's document, its first ending and the one after its last.
    """
    rows, first, after = branches.T

    def probabilities(slope: float, doubt: float) -> np.ndarray:
        running = np.pad(Calibration(slope=slope, doubt=doubt).shares(logits).cumsum(1), ((0, 0), (1, 0)))
        return running[rows, after] - running[rows, first]

    slope, doubt = _fitted(probabilities, right, (0, 0.5))
    return Calibration(slope=slope, doubt=doubt)


def _fitted(
    probabilities: Callable[[float, float], np.ndarray], right: np.ndarray, bounds: tuple[float | None, ...]
) -> list[float]:
    """The slope, and one more number within `bounds`, that give the least log-loss."""
    from scipy.optimize import minimize

    def loss(line: np.ndarray) -> float:
        given = probabilities(*line)
        misfit = -np.log(np.where(right, given, 1 - given).clip(0) + 1e-6).sum()
        return (misfit + _PRIOR / 2 * np.square(line - (1, 0)).sum()) / max(1, len(right))

    found = minimize(loss, (1.0, 0.01), bounds=((0.05, 20), bounds), tol=1e-6).x
    return [round(float(value), 4) for value in found]


def logit(probabilities: np.ndarray) -> np.ndarray:
    inside = probabilities.clip(1e-12, 1 - 1e-12)
    return np.log(inside / (1 - inside))


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logits.clip(-60, 60)))


class Bin(NamedTuple):
    labels: int
    probability: float  # their mean
    right: float  # the share of them that are gold


def reliability(probabilities: Sequence[float], right: Sequence[bool]) -> list[Bin]:
    """Ten bins of equal width, without the empty ones."""
    given, outcome = np.array(probabilities), np.array(right)
    bins = np.minimum((given * _BINS).astype(int), _BINS - 1)
    members = (bins == number for number in np.unique(bins))
    return [Bin(int(m.sum()), float(given[m].mean()), float(outcome[m].mean())) for m in members]


def calibration_error(bins: Sequence[Bin]) -> float:
    """The mean gap between probability and share right, with bins weighted by their size."""
    gaps = sum(entry.labels * abs(entry.probability - entry.right) for entry in bins)
    return gaps / max(1, sum(entry.labels for entry in bins))
