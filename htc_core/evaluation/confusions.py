"""Which labels are taken for which, and in which documents."""

from typing import NamedTuple

from htc_core.domain.taxonomy import LabelPath, with_ancestors
from htc_core.evaluation.predicted_documents import PredictedPaths

ConfusionCell = tuple[LabelPath | None, LabelPath | None]  # gold and predicted; None is "none of these"


class Confusion(NamedTuple):
    gold: LabelPath
    predicted: LabelPath
    documents: list[int]


def matrix(
    gold: PredictedPaths, predicted: PredictedPaths, branch: LabelPath
) -> dict[ConfusionCell, list[int]]:
    """The documents in each cell, among the children of `branch`.

    With several paths, a label on both sides lies on the diagonal, and each missed one pairs with each extra.
    """

    def children(paths: tuple[LabelPath, ...]) -> set[LabelPath]:
        return {label for label in with_ancestors(paths) if label[:-1] == branch}

    cells: dict[ConfusionCell, list[int]] = {}
    for index, (wanted, given) in enumerate(zip(map(children, gold), map(children, predicted), strict=True)):
        found: list[ConfusionCell] = [(label, label) for label in wanted & given]
        if wanted != given:
            missed: list[LabelPath | None] = [*(wanted - given)] or [None]
            extra: list[LabelPath | None] = [*(given - wanted)] or [None]
            found += [(one, other) for one in missed for other in extra]
        for cell in found:
            cells.setdefault(cell, []).append(index)
    return cells


def most_confused(gold: PredictedPaths, predicted: PredictedPaths) -> list[Confusion]:
    """Each missed path with each extra path of the same document, the most frequent pair first."""
    pairs: dict[tuple[LabelPath, LabelPath], list[int]] = {}
    for index, (wanted, given) in enumerate(zip(gold, predicted, strict=True)):
        for missed in set(wanted) - set(given):
            for extra in set(given) - set(wanted):
                pairs.setdefault((missed, extra), []).append(index)
    return [
        Confusion(*pair, pairs[pair]) for pair in sorted(pairs, key=lambda pair: (-len(pairs[pair]), pair))
    ]
