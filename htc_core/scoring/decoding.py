"""Logits to probabilities and valid paths. Arrays are (documents, labels), labels in tree order."""

from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict

from htc_core.domain.prediction import ScoredPath
from htc_core.domain.taxonomy import ROOT, LabelPath, Taxonomy, deepest, lineage, with_ancestors
from htc_core.scoring.calibration import Calibration, capped, label_matrix, sigmoid

_LEAST_STOP = 1e-4  # the least weight of ending at an inner node, as a share of that node's own


class Rule(BaseModel):
    """How a model's logits become an answer. Fitted on dev, and stored with the model."""

    model_config = ConfigDict(frozen=True)

    mode: Literal["best_path", "threshold", "paper"]
    endings: tuple[int, ...]  # the labels at which a path may end
    vote_weight: float = 0.0  # the keywords' share of the logit; the encoder has the rest
    threshold: float = 0.5
    rarity: tuple[float, ...] = ()  # for each label, log(1 + the mean label's count / its own)
    rarity_weight: float = 0.0  # how far that lowers the log-odds of its threshold
    child_weight: float = 0.0  # in `best_path`, how far a label is judged by its children
    calibration: Calibration | None = None  # changes the probabilities, and never the paths

    def thresholds(self) -> np.ndarray:
        """For each label. F1 gains from a lower one where a label is rare, and so harder to get right."""
        lowered = np.exp(-self.rarity_weight * np.array(self.rarity or 0))
        odds = self.threshold / (1 - self.threshold) * lowered
        return odds / (1 + odds)


class Logits(NamedTuple):
    encoder: np.ndarray
    keywords: np.ndarray

    def blend(self, vote_weight: float) -> np.ndarray:
        return (1 - vote_weight) * self.encoder.astype(np.float64) + vote_weight * self.keywords


class Decoded(NamedTuple):
    probabilities: np.ndarray
    paths: list[list[LabelPath]]  # for each document, down to their deepest labels, best first

    def scored_paths(self, taxonomy: Taxonomy) -> list[list[ScoredPath]]:
        return [
            [
                ScoredPath(
                    path,
                    tuple(round(float(row[taxonomy.index(step)]), 4) for step in lineage(path)),
                    tuple(map(taxonomy.codes.get, lineage(path))) if taxonomy.codes else (),
                )
                for path in paths
            ]
            for row, paths in zip(self.probabilities, self.paths, strict=True)
        ]


def decode(logits: Logits, taxonomy: Taxonomy, rule: Rule) -> Decoded:
    probabilities, answers = _choose(logits, taxonomy, rule)
    if rule.calibration and rule.mode == "best_path":
        probabilities = rule.calibration.one_path(probabilities, taxonomy, label_matrix(answers, taxonomy))
    elif rule.calibration:
        probabilities = rule.calibration.each_label(probabilities, taxonomy)
    ordered = [_best_first(paths, row, taxonomy) for paths, row in zip(answers, probabilities, strict=True)]
    return Decoded(probabilities, ordered)


def _choose(logits: Logits, taxonomy: Taxonomy, rule: Rule) -> Decoded:
    marginals = sigmoid(logits.blend(rule.vote_weight))
    if rule.mode == "paper":
        return _each_label(marginals, taxonomy, rule.threshold)
    endings = np.zeros(len(taxonomy), dtype=bool)
    endings[list(rule.endings)] = True
    # A label that no such path reaches cannot be predicted, and takes no share from its siblings.
    reached = with_ancestors(taxonomy.paths[index] for index in rule.endings)
    marginals *= [path in reached for path in taxonomy]
    if rule.mode == "best_path":
        return _best_path(marginals, taxonomy, endings, rule.child_weight)
    return _thresholded(marginals, taxonomy, endings, rule.thresholds())


def _best_path(
    marginals: np.ndarray, taxonomy: Taxonomy, endings: np.ndarray, child_weight: float
) -> Decoded:
    """Each label shares its probability among its children and, where paths may end there, stopping.

    That makes a distribution over whole paths, in which shallow and deep ones compete fairly.
    Where a label is judged by its children alone, the endings compete by their odds, as in a softmax.
    """
    families = taxonomy.families

    def weigh(probabilities: np.ndarray) -> np.ndarray:
        return probabilities / (np.maximum(1 - probabilities, 1e-15) if child_weight == 1 else 1)

    weights = weigh(marginals)
    stops = np.zeros_like(marginals)
    for parent, children in reversed(families.items()):
        if parent == ROOT:
            continue
        marginal = marginals[:, parent]
        if endings[parent]:
            left_over = marginal - marginals[:, children].sum(1)
            stops[:, parent] = weigh(np.maximum(left_over, _LEAST_STOP * marginal))
        below = weights[:, children].sum(1) + stops[:, parent]
        weights[:, parent] = marginal ** (1 - child_weight) * below**child_weight

    reach = np.zeros_like(marginals)  # the probability that the path passes through a label
    end = np.zeros_like(marginals)  # and that it ends there
    for parent, children in families.items():
        arriving, stop = (1.0, 0.0) if parent == ROOT else (reach[:, [parent]], stops[:, [parent]])
        total = np.maximum(weights[:, children].sum(1, keepdims=True) + stop, np.finfo(float).tiny)
        reach[:, children] = end[:, children] = arriving * (weights[:, children] / total)
        if parent != ROOT:
            end[:, [parent]] = arriving * (stop / total)
    best = np.where(endings, end, -1).argmax(1)
    return Decoded(reach, [[taxonomy.paths[index]] for index in best])


def _thresholded(
    marginals: np.ndarray, taxonomy: Taxonomy, endings: np.ndarray, thresholds: np.ndarray
) -> Decoded:
    """Every label over its threshold, each followed down to where a path may end."""
    families, within_parents = taxonomy.families, capped(marginals, taxonomy)

    def descend(row: np.ndarray, label: int) -> LabelPath:
        while label == ROOT or not endings[label]:
            label = max(families[label], key=row.__getitem__)
        return taxonomy.paths[label]

    answers = []
    for row, probabilities in zip(marginals, within_parents, strict=True):
        passed = deepest(taxonomy.paths[label] for label in np.flatnonzero(probabilities > thresholds))
        tips = [taxonomy.index(path) for path in passed] or [ROOT]
        answers.append([descend(row, tip) for tip in tips])
    return Decoded(within_parents, answers)


def _each_label(marginals: np.ndarray, taxonomy: Taxonomy, threshold: float) -> Decoded:
    """The paper's rule: each label on its own. The best top-level label stands in where none passes."""
    tops = taxonomy.families[ROOT]
    answers = []
    for row in marginals:
        passed = np.flatnonzero(row > threshold).tolist() or [max(tops, key=row.__getitem__)]
        answers.append(deepest(taxonomy.paths[label] for label in passed))
    return Decoded(marginals, answers)


def _best_first(paths: list[LabelPath], probabilities: np.ndarray, taxonomy: Taxonomy) -> list[LabelPath]:
    return sorted(paths, key=lambda path: -probabilities[taxonomy.index(path)])
