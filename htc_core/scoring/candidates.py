"""The likeliest whole paths, whether they are predicted or not."""

from collections.abc import Sequence

import numpy as np

from htc_core.domain.prediction import Candidate
from htc_core.domain.taxonomy import ROOT, LabelPath, Taxonomy
from htc_core.scoring.decoding import Rule


def candidates(
    probabilities: np.ndarray,
    answers: Sequence[Sequence[LabelPath]],
    taxonomy: Taxonomy,
    rule: Rule,
    top: int,
) -> list[list[Candidate]]:
    """For each text, best first. A predicted path has the probability that its prediction shows."""
    one_path, ending = rule.mode == "best_path", probabilities.copy()
    for parent, children in taxonomy.families.items():
        if parent != ROOT:  # an inner label is a whole path only as far as it is not passed through
            below = probabilities[:, children].sum(1) if one_path else probabilities[:, children].max(1)
            ending[:, parent] = np.maximum(ending[:, parent] - below, 0)
    return [
        _best(row, given, [taxonomy.index(path) for path in paths], taxonomy, rule, top) if paths else []
        for row, given, paths in zip(ending, probabilities, answers, strict=True)
    ]


def _best(
    ending: np.ndarray, given: np.ndarray, predicted: list[int], taxonomy: Taxonomy, rule: Rule, top: int
) -> list[Candidate]:
    ending[predicted] = given[predicted]
    if rule.mode == "best_path":  # calibration may lower the winner, and never changes which path wins
        ending = np.minimum(ending, given[predicted[0]])
    labels = np.concatenate([predicted, np.setdiff1d(rule.endings, predicted)]).astype(int)
    best: dict[LabelPath, Candidate] = {}
    for label in labels[np.argsort(-ending[labels], kind="stable")]:
        path = taxonomy.paths[label]
        found = Candidate(path, taxonomy.codes.get(path), round(float(ending[label]), 4))
        best.setdefault(taxonomy.concepts.get(path, path), found)  # once, under its likelier parent
        if len(best) == top:
            break
    return list(best.values())
