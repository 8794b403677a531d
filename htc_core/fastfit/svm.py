"""A linear SVM for each label on sparse features, at a cost that hardly grows with the number of labels.

A label weighs only the features of its own texts, and is set against only the texts that come near it.
"""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import block_diag, csr_array, diags_array, vstack

from htc_core.domain.progress import Tick, no_tick
from htc_core.fastfit.ngrams import sparse

MOST_WEIGHTS = 4_000_000  # over all labels, which bounds the size of a run
_NEAREST = 48  # labels that a text is set against
_BALANCE = 0.4  # the power to which a label's rarity raises the cost of missing one of its texts
_FAR_TEXTS = 100.0  # that an empty text counts as; it stands for those that do not come near
_SCORES_AT_ONCE = 4_000_000  # texts times labels
_MOST_CELLS, _CELLS_AT_ONCE = 4_000_000, 300_000  # of the other texts for one label; of a call to the solver


def unit_rows(rows: csr_array) -> csr_array:
    return diags_array(1 / np.sqrt(rows.power(2).sum(1)).clip(1e-9)) @ rows


def strongest(rows: csr_array, most: int) -> csr_array:
    """With only so many cells of each row. Changes `rows` in place."""
    for row in np.flatnonzero(np.diff(rows.indptr) > most):
        cells = rows.data[rows.indptr[row] : rows.indptr[row + 1]]
        cells[np.argpartition(-np.abs(cells), most)[most:]] = 0
    rows.eliminate_zeros()
    return rows


class _Problem(NamedTuple):
    label: int
    features: np.ndarray
    rows: csr_array  # (texts + 1, features + 1): an empty text comes last, and so does a 1 for the bias
    own: np.ndarray  # (texts + 1,)


def _nearness(texts: csr_array, labelled: np.ndarray, centres: csr_array) -> csr_array:
    """(labels, texts), where a label is among a text's nearest."""
    columns, most, found = centres.T.tocsr(), min(_NEAREST, centres.shape[0]), []
    size = max(1, _SCORES_AT_ONCE // centres.shape[0])
    for some in np.split(labelled, range(size, len(labelled), size)):
        scores, rows = (texts[some] @ columns).toarray(), np.arange(len(some)).repeat(most)
        nearest = np.argpartition(-scores, most - 1, axis=1)[:, :most].ravel()
        found.append((scores[rows, nearest] + 1, nearest, some[rows]))
    values, labels, rows = map(np.concatenate, zip(*found, strict=True))
    return sparse(values, labels, rows, centres.shape[0], texts.shape[0])


def _row(rows: csr_array, row: int) -> tuple[np.ndarray, np.ndarray]:
    some = slice(rows.indptr[row], rows.indptr[row + 1])
    return rows.indices[some], rows.data[some]


def _problems(texts: csr_array, members: csr_array) -> Iterator[_Problem]:
    centres = vstack(
        [
            strongest(unit_rows(members[start : start + 64] @ texts), MOST_WEIGHTS // members.shape[0])
            for start in range(0, members.shape[0], 64)
        ]
    )
    labelled, sizes = np.unique(members.indices), np.diff(texts.indptr)
    nearness = _nearness(texts, labelled, centres)
    places = np.full(texts.shape[1], -1, np.int32)
    for label in range(members.shape[0]):
        own, (near, scores) = _row(members, label)[0], _row(nearness, label)
        near = near[np.argsort(-scores, kind="stable")]
        near = near[~np.isin(near, own)]
        rows = texts[np.append(own, near[sizes[near].cumsum() < _MOST_CELLS])]
        features = np.unique(rows.indices[: rows.indptr[len(own)]])
        places[features] = np.arange(len(features))
        kept = np.flatnonzero((columns := places[rows.indices]) >= 0)
        places[features] = -1
        ends = np.append(np.searchsorted(kept, rows.indptr[1:]), len(kept))
        cells, columns = np.insert(rows.data[kept], ends, 1), np.insert(columns[kept], ends, len(features))
        starts = np.append(0, ends + np.arange(1, len(ends) + 1)).astype(np.int32)
        block = csr_array((cells, columns, starts), (len(ends), len(features) + 1))
        yield _Problem(label, features, block, np.arange(len(ends)) < len(own))


def _solved(problems: list[_Problem], costs: np.ndarray) -> list[np.ndarray]:
    """Side by side they are one problem, which saves the solver's overhead for each label."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    weights = [np.append(np.where(one.own[:-1], costs[one.label], 1), _FAR_TEXTS) for one in problems]
    rows, own = block_diag([one.rows for one in problems], "csr"), [one.own for one in problems]
    svm = LinearSVC(dual=True, tol=0.1, fit_intercept=False, max_iter=100, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svm.fit(rows, np.concatenate(own), np.concatenate(weights))
    return np.split(svm.coef_[0], np.cumsum([one.rows.shape[1] for one in problems[:-1]]))


def fit_svm(texts: csr_array, members: csr_array, tick: Tick = no_tick) -> tuple[csr_array, np.ndarray]:
    """Weights, (labels, features), and biases.

    `members` is (labels, texts). Every label has a text, and a text with no label takes no part.
    """
    labels, counts = members.shape[0], np.diff(members.indptr)
    costs, waiting, weights, bias = (counts.mean() / counts) ** _BALANCE, [], [], []
    for problem in _problems(texts, members):
        waiting.append(problem)
        if problem.label == labels - 1 or sum(one.rows.nnz for one in waiting) > _CELLS_AT_ONCE:
            for one, found in zip(waiting, _solved(waiting, costs), strict=True):
                kept = np.argsort(-np.abs(found[:-1]))[: MOST_WEIGHTS // labels]
                weights.append((found[kept], np.full(len(kept), one.label), one.features[kept]))
                bias.append(found[-1])
            waiting = []
            tick(len(bias) / labels)
    values, rows, features = map(np.concatenate, zip(*weights, strict=True))
    return sparse(values, rows, features, labels, texts.shape[1]), np.array(bias, np.float32)
