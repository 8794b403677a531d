"""Which of several paths a word is shown for."""

from typing import TYPE_CHECKING

import numpy as np

from htc_core.domain.taxonomy import LabelPath, deepest, is_within, lineage
from htc_core.explain.results import Mark

if TYPE_CHECKING:
    from htc_core.explain.keywords import WordScores

_SECOND_SHARE = 0.5  # of the first path's score, for a word to be shown for a second path too
_STRONGEST = 3


def path_marks(found: "WordScores", gamma: float) -> list[Mark]:
    """Each kept word, for the path that keeps it most strongly, and then for one that comes close.

    A mark names the deepest label on that path that keeps the word. Paths are compared just below their
    fork, where a label's score includes all that is the path's own.
    """
    ends = deepest(found.labels)
    through = {label: sum(is_within(end, label) for end in ends) for label in found.labels}
    fork = {label: next(a for a in lineage(label) if through[a] == through[label]) for label in found.labels}
    marks = []
    for position in np.flatnonzero((found.scores > gamma).any(1)).tolist():
        scores = dict(zip(found.labels, found.scores[position].tolist(), strict=True))
        keepers = deepest(label for label in scores if scores[label] > gamma)
        first, *others = sorted(keepers, key=lambda label: -scores[fork[label]])
        close = [label for label in others[:1] if scores[fork[label]] >= _SECOND_SHARE * scores[fork[first]]]
        marks += [Mark(position, label, scores[label]) for label in (first, *close)]
    return marks


def near_misses(found: "WordScores", label: LabelPath, gamma: float) -> list[Mark] | None:
    """The strongest different words for a label that keeps none. None where it does keep one."""
    scores = found.scores[:, found.labels.index(label)]
    if (scores > gamma).any():
        return None
    best: dict[str, Mark] = {}
    for position in np.argsort(-scores, kind="stable").tolist():
        if scores[position] == 0 or len(best) == _STRONGEST:
            break
        best.setdefault(found.word(position).casefold(), Mark(position, label, float(scores[position])))
    return list(best.values())
