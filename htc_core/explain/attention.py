"""The Graphormer's attention among labels, term by term. It is the same for every document."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from htc_core.domain.taxonomy import LabelPath
from htc_core.encoders.devices import one_thread_on_mps
from htc_core.inference.predictor import Predictor
from htc_core.model.graph_networks import GAT
from htc_core.model.graphormer import Graphormer

STANDS_OUT = 2  # times the prior
_LEAST_WEIGHT = 1e-4  # a label's prior for itself is near 0, so any attention is a multiple of it
_PAIRS_AT_ONCE = 1_000_000


class Attention(NamedTuple):
    """From some labels, the rows, to all of them in tree order. Weights are the softmax of the terms' sum."""

    weights: np.ndarray  # (rows, labels)
    content: np.ndarray
    spatial: np.ndarray
    edge: np.ndarray
    prior: np.ndarray  # the weights that the spatial term alone gave before training
    distance: np.ndarray


@one_thread_on_mps()
def label_attention(predictor: Predictor, labels: Sequence[LabelPath], head: int | None = None) -> Attention:
    """Of one head, or the mean of all. Only the rows asked for are worked out."""
    graphormer, rows = predictor.model.graphormer, [predictor.taxonomy.index(label) for label in labels]
    assert isinstance(graphormer, Graphormer | GAT), "the other graph encoders have no attention"
    terms = graphormer.terms(graphormer.features(predictor.model.name_vectors()), rows)
    heads = slice(None) if head is None else slice(head, head + 1)
    distance = graphormer.distance(rows)
    start = graphormer.starting_spatial() if isinstance(graphormer, Graphormer) else None
    prior = (0.0 * distance if start is None else start[distance.cpu()]).softmax(-1)
    weights, content = terms.attention()[heads].mean(0), terms.content[heads].mean(0)
    arrays = (weights, content, terms.spatial, terms.edge, prior, distance)
    return Attention(*(array.cpu().numpy() for array in arrays))


@one_thread_on_mps()
def spatial_term(predictor: Predictor) -> tuple[np.ndarray, np.ndarray]:
    """For each distance from 0: the term before training, and now."""
    graphormer = predictor.model.graphormer
    assert isinstance(graphormer, Graphormer)
    deepest = int(graphormer.depths.argmax())  # one end of the tree's longest path
    learned = graphormer.spatial[: int(graphormer.distance([deepest]).max()) + 1].cpu().numpy()
    return graphormer.starting_spatial()[: len(learned)].numpy(), learned


def favoured(weights: np.ndarray, prior: np.ndarray) -> list[int]:
    """The places whose attention is at least twice their prior, the largest gain first.

    >>> favoured(np.array([0.5, 0.03, 0.2, 0.27]), np.array([0.6, 0.01, 0.1, 0.29]))
    [2, 1]
    """
    places = np.flatnonzero((weights >= STANDS_OUT * prior) & (weights >= _LEAST_WEIGHT))
    return places[np.argsort((prior - weights)[places], kind="stable")].tolist()


def strongest_pairs(
    predictor: Predictor, labels: Sequence[LabelPath], level: int, head: int | None, most: int
) -> list[tuple[LabelPath, LabelPath, float, float]]:
    """The `favoured` pairs of labels whose paths part at `level`, from 0, with their attention and prior.

    Each figure is the mean of the two directions.
    """
    columns = [predictor.taxonomy.index(label) for label in labels]
    size = max(1, _PAIRS_AT_ONCE // len(predictor.taxonomy))
    weights, prior = np.zeros((2, len(labels), len(labels)))
    for start in range(0, len(labels), size):
        rows = slice(start, start + size)
        found = label_attention(predictor, labels[rows], head)
        weights[rows], prior[rows] = found.weights[:, columns], found.prior[:, columns]
    branches = np.array([predictor.taxonomy.index(label[: level + 1]) for label in labels])
    first, second = np.nonzero(branches[:, None] < branches)
    weights, prior = ((values + values.T)[first, second] / 2 for values in (weights, prior))
    return [
        (labels[first[pair]], labels[second[pair]], float(weights[pair]), float(prior[pair]))
        for pair in favoured(weights, prior)[:most]
    ]
