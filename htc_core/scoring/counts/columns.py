"""What is counted: each label, and for each parent the texts that have none of its children."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array

from htc_core.domain.taxonomy import ROOT, LabelPath, Taxonomy, with_ancestors
from htc_core.scoring.decoding import Decoded

_KEPT = 40  # probabilities of a text, so that memory does not grow with the tree


class Columns:
    """The labels in tree order, and then each parent's remainder. The root's texts fit none."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self.taxonomy = taxonomy
        self.remainders = {parent: len(taxonomy) + n for n, parent in enumerate(taxonomy.families)}
        self.families = {p: [*children, self.remainders[p]] for p, children in taxonomy.families.items()}
        self.levels = np.zeros(len(taxonomy) + len(self.remainders), int)
        for parent, family in self.families.items():
            self.levels[family] = 1 if parent == ROOT else self.levels[parent] + 1

    def __len__(self) -> int:
        return len(self.levels)

    def remainder(self, parent: LabelPath) -> int:
        return self.remainders[self.taxonomy.index(parent) if parent else ROOT]

    def of_answers(self, answers: Iterable[Sequence[LabelPath] | None]) -> csr_array:
        """(texts, columns) of ones. No paths mean that a text fits none, and None that it has no answer."""
        columns, starts = list[int](), [0]
        for paths in answers:
            if paths is not None:
                columns += map(self.taxonomy.index, with_ancestors(paths))
                columns += (self.remainder(path) for path in paths or [()] if self.taxonomy.children(path))
            starts.append(len(columns))
        return csr_array((np.ones(len(columns)), columns, starts), shape=(len(starts) - 1, len(self)))

    def of_probabilities(self, decoded: Decoded) -> csr_array:
        """(texts, columns): each text's highest. A model never says that a text fits none."""
        inner = list(self.remainders)[1:]
        whole = np.hstack([decoded.probabilities, np.zeros((len(decoded.ends), 1)), decoded.ends[:, inner]])
        if len(self) > _KEPT:
            np.put_along_axis(whole, whole.argpartition(-_KEPT)[:, :-_KEPT], 0, axis=1)
        return csr_array(whole)
