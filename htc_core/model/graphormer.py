"""Self-attention over the label tree, with name, spatial and edge encodings."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

from htc_core.taxonomy import Taxonomy, lineage

HEADS = 8
TREE_PRIOR = -1.5  # where the aligned model's spatial term starts, for each step of distance

Rows = slice | list[int]  # the labels that attend
ALL = slice(None)


class AttentionTerms(NamedTuple):
    """The three parts of the attention logit."""

    content: Tensor  # (heads, rows, labels)
    spatial: Tensor  # (rows, labels)
    edge: Tensor  # (rows, labels)

    def attention(self) -> Tensor:
        """(heads, rows, labels); each row sums to 1."""
        return (self.content + (self.spatial + self.edge)).softmax(-1)


def lineage_table(taxonomy: Taxonomy) -> Tensor:
    """(labels + 1, depth): the labels from the top down to each label.

    The virtual root takes the index after the last label. It has the last row, and pads the others.
    """
    root = len(taxonomy)
    rows = [[taxonomy.index(label) for label in lineage(path)] for path in (*taxonomy, ())]
    return torch.tensor([row + [root] * (taxonomy.depth - len(row)) for row in rows])


def lowest_common_ancestors(lineages: Tensor) -> Tensor:
    """(labels, labels), from `lineage_table`."""
    root = len(lineages) - 1
    ancestors = torch.full((root, root), root)
    for level in lineages[:root].T:
        shared = (level[:, None] == level) & (level != root)
        ancestors = torch.where(shared, level, ancestors)
    return ancestors


def path_sums(from_root: Tensor, common: Tensor, rows: Rows = ALL) -> Tensor:
    """Sum along the tree path between each pair, r_i + r_j - 2 r_lca, given sums r from the root."""
    return from_root[:-1][rows, None] + from_root[:-1] - 2 * _lookup(from_root, common[rows])


def _lookup(values: Tensor, index: Tensor) -> Tensor:
    # Unlike values[index], this has a repeatable backward pass on several CPU threads.
    return values.index_select(0, index.flatten()).view_as(index)


class Graphormer(nn.Module):
    """Name vectors (labels, width) to label vectors (labels, width). No document takes part."""

    lineages: Tensor
    common: Tensor
    distance: Tensor

    def __init__(self, taxonomy: Taxonomy, width: int, tree_prior: float = 0.0) -> None:
        super().__init__()
        lineages = lineage_table(taxonomy)
        common = lowest_common_ancestors(lineages)
        depths = (lineages != len(taxonomy)).sum(1)
        self.register_buffer("lineages", lineages, persistent=False)
        self.register_buffer("common", common, persistent=False)
        self.register_buffer("distance", path_sums(depths, common), persistent=False)

        self.heads = math.gcd(HEADS, width)
        self.label_embedding = nn.Parameter(torch.randn(len(taxonomy), width) * 0.02)
        self.query = nn.Linear(width, width, bias=False)
        self.key = nn.Linear(width, width, bias=False)
        self.value = nn.Linear(width, width, bias=False)
        self.spatial = nn.Parameter(tree_prior * torch.arange(2.0 * taxonomy.depth + 1))
        self.edge = nn.Parameter(torch.zeros(len(taxonomy)))  # the edge above each label
        self.norm = nn.LayerNorm(width)

    def features(self, names: Tensor) -> Tensor:
        """f_j: a learned embedding plus the name's."""
        return self.label_embedding + names

    def edge_term(self, rows: Rows = ALL) -> Tensor:
        """The mean of the edge scalars on the path between each pair; 0 for a label with itself."""
        from_root = _lookup(nn.functional.pad(self.edge, (0, 1)), self.lineages).sum(1)
        return path_sums(from_root, self.common, rows) / self.distance[rows].clamp_min(1)

    def terms(self, features: Tensor, rows: Rows = ALL) -> AttentionTerms:
        query, key = self._split(self.query(features[rows])), self._split(self.key(features))
        content = query / math.sqrt(query.shape[-1]) @ key.mT
        return AttentionTerms(content, _lookup(self.spatial, self.distance[rows]), self.edge_term(rows))

    def forward(self, names: Tensor) -> Tensor:
        """L = LayerNorm(softmax(A) V + F)."""
        features = self.features(names)
        mixed = self.terms(features).attention() @ self._split(self.value(features))
        return self.norm(mixed.transpose(0, 1).flatten(1) + features)

    def _split(self, vectors: Tensor) -> Tensor:
        return vectors.unflatten(1, (self.heads, -1)).transpose(0, 1)  # (heads, labels, width / heads)
