"""Estimates to whole numbers that add up: children to their parent, and groups to the whole."""

import numpy as np

from htc_core.domain.taxonomy import ROOT
from htc_core.scoring.counts.columns import Columns

_TINY, _NUDGE, _ROUNDS = 1e-9, 1e-3, 50


def apportion(weights: np.ndarray, rows: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
    """A table in proportion to `weights` with these sums, by raking and then by the largest remainders."""
    table = weights + _TINY
    for _ in range(1 if columns is None else _ROUNDS):
        table *= (rows / np.maximum(table.sum(1), _TINY**2))[:, None]
        if columns is not None:
            table *= columns / np.maximum(table.sum(0), _TINY**2)
    table *= np.minimum(1, rows / np.maximum(table.sum(1), _TINY**2))[:, None]
    whole = table.astype(int)
    by_row = rows - whole.sum(1)
    by_column = np.full(table.shape[1], rows.sum()) if columns is None else columns - whole.sum(0)
    while by_row.any():
        lacking = np.outer(by_row > 0, by_column > 0)
        places = np.argwhere(lacking)[np.argsort((whole - table)[lacking], kind="stable")]
        for row, column in places.tolist():
            if by_row[row] and by_column[column]:
                whole[row, column] += 1
                by_row[row] -= 1
                by_column[column] -= 1
    return whole


def down_the_tree(
    estimates: np.ndarray, texts: np.ndarray, columns: Columns, one_path: bool, totals: np.ndarray | None
) -> np.ndarray:
    """(groups, columns), for groups of so many `texts`. `totals` are the columns' sums, if those are set.

    Where a text may have several paths, children add up to their parent or more, and none exceeds it.
    """
    counts = np.zeros(estimates.shape, int)
    for parent, family in columns.families.items():
        above, weights = texts if parent == ROOT else counts[:, parent], estimates[:, family]
        wanted = None if totals is None else totals[family]
        if not above.any():
            continue
        if one_path:
            weights[:, :-1] += _NUDGE  # with nothing to go by, a text has a child, not the remainder
            counts[:, family] = apportion(weights, above, wanted)
        elif wanted is None:
            enough = np.maximum(above, np.minimum(weights, above[:, None]).sum(1).round().astype(int))
            counts[:, family] = np.minimum(apportion(weights, enough), above[:, None])
        else:
            counts[:, family] = _within(above, weights, wanted)
    return counts


def _within(limits: np.ndarray, weights: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Each column's total, shared among the rows so that no cell exceeds its row's limit."""
    counts = np.zeros(weights.shape, int)
    while (left := totals - counts.sum(0)).any():
        shares = (weights + _NUDGE) * (counts < limits[:, None])
        counts = np.minimum(counts + apportion(shares.T, left).T, limits[:, None])
    return counts
