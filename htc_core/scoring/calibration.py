"""Platt scaling for each level of the tree, so that a label shown at 80% is right 80% of the time."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict

from htc_core.domain.taxonomy import ROOT, LabelPath, Taxonomy, with_ancestors

_CONTENDER = 0.05  # labels that are neither predicted nor this likely would drown the others in the fit
_PRIOR = 2.0  # the pull towards leaving the probabilities alone, which a small dev split needs
_BINS = 10


class Calibration(BaseModel):
    """sigmoid(slope x logit(p) + shift), with one slope and shift for each level."""

    model_config = ConfigDict(frozen=True)

    slopes: tuple[float, ...]
    shifts: tuple[float, ...]

    def scaled(self, probabilities: np.ndarray, taxonomy: Taxonomy) -> np.ndarray:
        levels = [len(path) - 1 for path in taxonomy]
        scaled = sigmoid(np.take(self.slopes, levels) * _logit(probabilities) + np.take(self.shifts, levels))
        return np.where(probabilities > 0, scaled, 0)

    def each_label(self, probabilities: np.ndarray, taxonomy: Taxonomy) -> np.ndarray:
        """Where a document can have several paths."""
        return capped(self.scaled(probabilities, taxonomy), taxonomy)

    def one_path(self, probabilities: np.ndarray, taxonomy: Taxonomy, predicted: np.ndarray) -> np.ndarray:
        """The `predicted` labels are scaled, and their siblings share what is left of the parent."""
        result = self.scaled(probabilities, taxonomy)
        for parent, children in taxonomy.families.items():
            room, had = (1.0, 1.0) if parent == ROOT else (result[:, [parent]], probabilities[:, [parent]])
            chosen, raw = predicted[:, children], probabilities[:, children]
            top = np.minimum((result[:, children] * chosen).sum(1, keepdims=True), room)
            left = np.maximum(
                had - (raw * chosen).sum(1, keepdims=True), (raw * ~chosen).sum(1, keepdims=True)
            )
            others = raw * ~chosen / np.maximum(left, 1e-300) * (room - top)
            result[:, children] = np.where(chosen, top, np.minimum(others, np.where(top > 0, top, 1)))
        return result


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


def fit_calibration(
    probabilities: np.ndarray,
    predicted: Sequence[Iterable[LabelPath]],
    gold: Sequence[Iterable[LabelPath]],
    taxonomy: Taxonomy,
    one_path: bool,
) -> Calibration:
    right = label_matrix(gold, taxonomy)
    contenders = label_matrix(predicted, taxonomy) | ((probabilities > _CONTENDER) & (not one_path))
    depths = np.array([len(path) for path in taxonomy])
    pairs = (contenders & (depths == depth) for depth in range(1, taxonomy.depth + 1))
    slopes, shifts = zip(*(_platt(_logit(probabilities[used]), right[used]) for used in pairs), strict=True)
    return Calibration(slopes=slopes, shifts=shifts)


def _platt(logits: np.ndarray, right: np.ndarray) -> tuple[float, float]:
    from scipy.optimize import minimize

    def loss(line: np.ndarray) -> float:
        scaled = line[0] * logits + line[1]
        return (np.logaddexp(0, scaled) - right * scaled).sum() + _PRIOR / 2 * np.square(line - (1, 0)).sum()

    slope, shift = minimize(loss, (1.0, 0.0), bounds=((0.05, None), (None, None))).x
    return round(float(slope), 4), round(float(shift), 4)


def _logit(probabilities: np.ndarray) -> np.ndarray:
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
