"""From the generator's shares of each token, P_ij, to each word's own score for the labels being explained.

The constants were chosen on dev splits, and are the same for all data.
"""

from collections.abc import Sequence

import numpy as np

from htc_core.domain.taxonomy import ROOT, LabelPath, Taxonomy

HANDED_DOWN = 0.3  # of a parent's share
_CLEAR_SCORE, _MOST_GAIN, _MOST_LIFT = 0.8, 30.0, 0.1


def handed_down(
    shares: np.ndarray, taxonomy: Taxonomy, labels: Sequence[LabelPath], part: float
) -> np.ndarray:
    """(tokens, all labels) to (tokens, `labels`), which are in tree order and include their ancestors.

    A parent takes most of a word that its whole branch uses, which leaves its children none. So `part` of
    its share goes to them, by the square roots of their own. Labels that the tree lacks get nothing.
    """
    scores = np.zeros((len(shares), len(labels)))
    before: dict[LabelPath, tuple[int, np.ndarray]] = {}
    for column, label in enumerate(labels):
        if label not in taxonomy:
            continue
        index = taxonomy.index(label)
        scores[:, column] = shares[:, index]
        if len(label) > 1:
            parent, had = before[label[:-1]]
            claims = np.sqrt(shares[:, taxonomy.families[taxonomy.parents[index]]]).sum(1)
            given = part * had * np.sqrt(shares[:, index]) / np.maximum(claims, 1e-30)
            scores[:, column] += given
            scores[:, parent] -= given
        before[label] = column, scores[:, column].copy()
    return scores


def without_rivals(
    scores: np.ndarray, shares: np.ndarray, taxonomy: Taxonomy, labels: Sequence[LabelPath]
) -> np.ndarray:
    """A parent's score falls for a word that another of its children claims more than those in `labels`.

    Where only one child can win, such a word argues for another answer.
    """
    known, scores = [taxonomy.index(label) for label in labels if label in taxonomy], scores.copy()
    for parent in {taxonomy.parents[index] for index in known} - {ROOT}:
        family = taxonomy.families[parent]
        ours = shares[:, [child for child in family if child in known]].max(1)
        ratio = np.maximum(ours, 1e-30) / np.maximum(shares[:, family].max(1), 1e-30)
        scores[:, labels.index(taxonomy.paths[parent])] *= np.sqrt(ratio)
    return scores


def lifted(scores: np.ndarray) -> np.ndarray:
    """(tokens, labels). The fainter a label's best score, the more all of them are raised, in their order.

    Labels compete in the vote, so faint words decide it wherever the rivals' are fainter still.
    """
    gains = np.clip(_CLEAR_SCORE / np.maximum(scores.max(0, initial=0), 1e-30), 1, _MOST_GAIN)
    return scores + _MOST_LIFT * np.tanh((gains - 1) * scores / _MOST_LIFT)
