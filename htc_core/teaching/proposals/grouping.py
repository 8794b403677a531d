"""Dividing texts into groups, with no labels to go by. The constants were chosen on dev splits."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse
from scipy.cluster.hierarchy import cut_tree, fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

UNRELATED = -1
_SPELLED_CHARACTERS = 200
_ROUNDS = 4  # in which each text moves to the mean of its neighbours
_HEIGHT = 1.6  # at which Ward's tree is cut
_SAME_TOPIC = (40, 80), (0.75, 0.95)  # numbers of groups, and the kinship that joins two at each
_BORDER_WEIGHT = 2.0
_PARENTS = 1.3  # there are at least so many times the square root of the number of leaves
_RELATED = 0.08  # the mean cosine of groups that belong under one parent
_SMALLEST = 4  # the texts of a smaller group join their neighbours
_CHUNK = 2048


def _neighbours(likeness: np.ndarray) -> sparse.csr_array:
    """Links each row to its likest columns, the likest most strongly. A larger pile has more links."""
    rows, columns = likeness.shape
    size = min(columns, max(5, round(0.87 * columns ** (1 / 3))))
    nearest = torch.from_numpy(likeness).topk(size).indices.numpy()
    weights = np.tile(1 - np.arange(size, dtype=np.float32) / size, rows)
    return sparse.csr_array((weights, nearest.ravel(), np.arange(rows + 1) * size), likeness.shape)


def _members(groups: np.ndarray) -> sparse.csr_array:
    """(texts, groups)"""
    return sparse.csr_array((np.ones(len(groups), np.float32), (np.arange(len(groups)), groups)))


def _numbered(groups: np.ndarray) -> np.ndarray:
    return np.unique(groups, return_inverse=True)[1]


def _ward(directions: np.ndarray) -> np.ndarray:
    distances = np.sqrt((2 - 2 * squareform(directions @ directions.T, checks=False)).clip(0))
    return linkage(distances, "ward")


def _centres(groups: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """(groups, width), each of length 1."""
    return normalize(_members(groups).T @ directions)


def _joined(groups: np.ndarray, directions: np.ndarray, links: sparse.csr_array) -> np.ndarray:
    """Ward cuts a large topic into pieces. Those that point the same way, and share a border, join again.

    The border is the share of the smaller one's links that lead to the other. Among few groups it takes
    less, since different topics then lie further apart.
    """
    while groups.max():
        centres, members = _centres(groups, directions), _members(groups)
        between = (members.T @ links @ members).toarray()
        border = between / np.minimum.outer(between.sum(1), between.sum(1))
        kinship = np.triu(centres @ centres.T + _BORDER_WEIGHT * border, 1)
        if kinship.max() < np.interp(len(centres), *_SAME_TOPIC):
            break
        first, second = np.unravel_index(kinship.argmax(), kinship.shape)
        groups = _numbered(np.where(groups == second, first, groups))
    return groups


def divide(texts: Sequence[str], directions: np.ndarray, spelling: float, count: int | None) -> np.ndarray:
    """Each text's group: one of `count`, or of as many as there seem to be. The cost is quadratic.

    `spelling` is the share that character n-grams have in how alike two texts are.
    """
    ngrams = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), sublinear_tf=True, dtype=np.float32)
    spelled = ngrams.fit_transform(text.strip()[:_SPELLED_CHARACTERS] for text in texts)
    likeness = (1 - spelling) * (directions @ directions.T) + spelling * (spelled @ spelled.T).toarray()
    np.fill_diagonal(likeness, -np.inf)
    links = _neighbours(likeness)
    links, smoothed = links + links.T, directions
    for _ in range(_ROUNDS):
        smoothed = normalize(smoothed + links @ smoothed)
    if count:
        groups = _numbered(fcluster(_ward(smoothed), count, "maxclust"))
    else:
        groups = _joined(_numbered(fcluster(_ward(smoothed), _HEIGHT, "distance")), directions, links)
    voted = (links @ _members(groups)).toarray().argmax(1)
    if count:
        return np.where(np.isin(groups, voted), voted, groups)
    if (small := np.bincount(voted)[voted] < _SMALLEST).any() and not small.all():
        voted[small] = assign(directions[small], directions[~small], voted[~small])
    return _numbered(voted)


def assign(others: np.ndarray, directions: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For texts that were not divided: the group that most of their neighbours are in."""
    members = _members(groups)
    chunks = (others[start : start + _CHUNK] for start in range(0, len(others), _CHUNK))
    votes = ((_neighbours(some @ directions.T) @ members).toarray() for some in chunks)
    return np.concatenate([np.zeros(0, int), *(some.argmax(1) for some in votes)])


def families(centres: np.ndarray) -> np.ndarray:
    """Each group's parent, or `UNRELATED`. Unlike Ward's method, average linkage leaves odd groups alone."""
    if len(centres) == 1:
        return np.zeros(1, int)
    merges = linkage((1 - squareform(centres @ centres.T, checks=False)).clip(0), "average")
    fewest = min(round(_PARENTS * math.sqrt(len(centres))), len(centres) // 2)
    found = cut_tree(merges, max(fewest, 1 + (merges[:, 2] > 1 - _RELATED).sum()))[:, 0]
    alone = np.bincount(found)[found] == 1
    return np.where(alone, UNRELATED, found) if alone.mean() < 0.5 else cut_tree(merges, fewest)[:, 0]
