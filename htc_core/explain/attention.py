"""The Graphormer's attention among labels, term by term. It is the same for every document."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from htc_core.domain.taxonomy import LabelPath
from htc_core.inference.predictor import Predictor
from htc_core.model.graph_networks import GAT
from htc_core.model.graphormer import Graphormer


class Attention(NamedTuple):
    """From some labels, the rows, to all of them in tree order. Weights are the softmax of the terms' sum."""

    weights: np.ndarray  # (rows, labels)
    content: np.ndarray
    spatial: np.ndarray
    edge: np.ndarray
    prior: np.ndarray  # the weights that the spatial term alone gave before training
    distance: np.ndarray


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


def spatial_term(predictor: Predictor) -> tuple[np.ndarray, np.ndarray]:
    """For each distance from 0: the term before training, and now."""
    graphormer = predictor.model.graphormer
    assert isinstance(graphormer, Graphormer)
    deepest = int(graphormer.depths.argmax())  # one end of the tree's longest path
    learned = graphormer.spatial[: int(graphormer.distance([deepest]).max()) + 1].cpu().numpy()
    return graphormer.starting_spatial()[: len(learned)].numpy(), learned


def other_branches(paths: Sequence[LabelPath], weights: np.ndarray, label: LabelPath, most: int) -> list[int]:
    """The labels under other top-level ones that get the most attention, given `label`'s row."""
    return [int(i) for i in np.argsort(-weights, kind="stable") if paths[i][0] != label[0]][:most]
