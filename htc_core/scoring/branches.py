"""Sums and means along the tree, for arrays of (documents, labels) with the labels in tree order."""

from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from htc_core.domain.taxonomy import ROOT, Taxonomy


class Branches:
    def __init__(self, parents: tuple[int, ...]) -> None:
        lineages: list[list[int]] = []
        for label, parent in enumerate(parents):
            lineages.append([*(lineages[parent] if parent != ROOT else ()), label])
        self._lineages = _means(lineages).sign()  # (labels, labels)
        self._above = _means([path[:-1] or path for path in lineages]).T
        # A label's branch runs from itself up to, and without, the label here.
        self.ends = np.arange(len(parents)) + self._lineages.sum(0).astype(int)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Over each label and its descendants."""
        return values @ self._lineages

    def highest(self, values: np.ndarray) -> np.ndarray:
        """Among each label and its descendants."""
        result = values.copy()
        for label in np.flatnonzero(self.ends > np.arange(len(self.ends)) + 1):
            result[:, label] = values[:, label : self.ends[label]].max(1)
        return result

    def mean_above(self, values: np.ndarray) -> np.ndarray:
        """Over each label's ancestors. A top-level label has its own value."""
        return values @ self._above


def _means(groups: list[list[int]]) -> csr_array:
    sizes = np.array([len(group) for group in groups])
    parts = np.repeat(1 / sizes, sizes), np.concatenate(groups), np.append(0, sizes.cumsum())
    return csr_array(parts, shape=(len(groups), len(groups)))


_cached = lru_cache(maxsize=8)(Branches)


def branches_of(taxonomy: Taxonomy) -> Branches:
    return _cached(tuple(taxonomy.parents))
