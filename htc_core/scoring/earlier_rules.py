"""How a model of run format 1 or 2 chooses its paths, so that it answers as it did.

It chooses by raw probabilities, and calibrates them afterwards, level by level.
"""

import numpy as np
from pydantic import BaseModel, ConfigDict

from htc_core.domain.taxonomy import ROOT, LabelPath, Taxonomy, deepest
from htc_core.scoring.calibration import capped, label_matrix, logit, sigmoid

_LEAST_STOP = 1e-4  # the least weight of ending at an inner label, as a share of that label's own


class EarlierRule(BaseModel):
    model_config = ConfigDict(frozen=True)

    child_weight: float = 0.0  # with one path, how far a label is judged by its children
    slopes: tuple[float, ...] = ()  # of Platt scaling, for each level; none where it was not calibrated
    shifts: tuple[float, ...] = ()

    def scaled(self, probabilities: np.ndarray, taxonomy: Taxonomy) -> np.ndarray:
        if not self.slopes:
            return probabilities
        levels = [len(path) - 1 for path in taxonomy]
        scaled = sigmoid(np.take(self.slopes, levels) * logit(probabilities) + np.take(self.shifts, levels))
        return np.where(probabilities > 0, scaled, 0)

    def each_label(self, probabilities: np.ndarray, taxonomy: Taxonomy) -> np.ndarray:
        return capped(self.scaled(probabilities, taxonomy), taxonomy) if self.slopes else probabilities

    def one_path(self, raw: np.ndarray, taxonomy: Taxonomy, answers: list[list[LabelPath]]) -> np.ndarray:
        """The predicted labels are scaled, and their siblings share what is left of the parent."""
        if not self.slopes:
            return raw
        result, predicted = self.scaled(raw, taxonomy), label_matrix(answers, taxonomy)
        for parent, children in taxonomy.families.items():
            room, had = (1.0, 1.0) if parent == ROOT else (result[:, [parent]], raw[:, [parent]])
            chosen, rest = predicted[:, children], raw[:, children] * ~predicted[:, children]
            top = np.minimum((result[:, children] * chosen).sum(1, keepdims=True), room)
            left = np.maximum(had - (raw[:, children] * chosen).sum(1, keepdims=True), rest.sum(1)[:, None])
            others = rest / np.maximum(left, 1e-300) * (room - top)
            result[:, children] = np.where(chosen, top, np.minimum(others, np.where(top > 0, top, 1)))
        return result

    def best_path(
        self, marginals: np.ndarray, taxonomy: Taxonomy, endings: np.ndarray
    ) -> tuple[np.ndarray, list[list[LabelPath]]]:
        """Each label shares its probability among its children and, where paths may end there, stopping."""

        def weigh(probabilities: np.ndarray) -> np.ndarray:
            return probabilities / (np.maximum(1 - probabilities, 1e-15) if self.child_weight == 1 else 1)

        weights, stops = weigh(marginals), np.zeros_like(marginals)
        for parent, children in reversed(taxonomy.families.items()):
            if parent == ROOT:
                continue
            marginal = marginals[:, parent]
            if endings[parent]:
                left_over = marginal - marginals[:, children].sum(1)
                stops[:, parent] = weigh(np.maximum(left_over, _LEAST_STOP * marginal))
            below = weights[:, children].sum(1) + stops[:, parent]
            weights[:, parent] = marginal ** (1 - self.child_weight) * below**self.child_weight

        reach, end = np.zeros_like(marginals), np.zeros_like(marginals)
        for parent, children in taxonomy.families.items():
            arriving, stop = (1.0, 0.0) if parent == ROOT else (reach[:, [parent]], stops[:, [parent]])
            total = np.maximum(weights[:, children].sum(1, keepdims=True) + stop, np.finfo(float).tiny)
            reach[:, children] = end[:, children] = arriving * (weights[:, children] / total)
            if parent != ROOT:
                end[:, [parent]] = arriving * (stop / total)
        return reach, [[taxonomy.paths[index]] for index in np.where(endings, end, -1).argmax(1)]


def followed_down(
    row: np.ndarray, passed: np.ndarray, taxonomy: Taxonomy, endings: np.ndarray
) -> list[LabelPath]:
    """Each label that `passed`, or else the root, goes on to its likeliest child until a path may end."""

    def descend(label: int) -> LabelPath:
        while label == ROOT or not endings[label]:
            label = max(taxonomy.families[label], key=row.__getitem__)
        return taxonomy.paths[label]

    tips = deepest(taxonomy.paths[label] for label in np.flatnonzero(passed))
    return [descend(tip) for tip in [*map(taxonomy.index, tips)] or [ROOT]]


def left_over(probabilities: np.ndarray, taxonomy: Taxonomy, one_path: bool) -> np.ndarray:
    """What each label has beyond its children."""
    ends = probabilities.copy()
    for parent, children in taxonomy.families.items():
        if parent != ROOT:
            below = probabilities[:, children].sum(1) if one_path else probabilities[:, children].max(1)
            ends[:, parent] = np.maximum(ends[:, parent] - below, 0)
    return ends
