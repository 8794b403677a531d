"""The label tree as tensors, and label vectors that take no account of it."""

import math

import torch
from torch import Tensor, nn

from htc_core.taxonomy import Taxonomy, lineage

HEADS = 8

Rows = slice | list[int]  # the labels that attend
ALL = slice(None)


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
    return from_root[:-1][rows, None] + from_root[:-1] - 2 * lookup(from_root, common[rows])


def lookup(values: Tensor, index: Tensor) -> Tensor:
    # Unlike values[index], this has a repeatable backward pass on several CPU threads.
    return values.index_select(0, index.flatten()).view_as(index)


class LabelEncoder(nn.Module):
    """Name vectors (labels, width) to label vectors (labels, width). No document takes part.

    On its own it is the ablation without a graph encoder. A subclass mixes other labels in.
    """

    lineages: Tensor
    common: Tensor
    distance: Tensor

    def __init__(self, taxonomy: Taxonomy, width: int) -> None:
        super().__init__()
        lineages = lineage_table(taxonomy)
        common = lowest_common_ancestors(lineages)
        depths = (lineages != len(taxonomy)).sum(1)
        self.register_buffer("lineages", lineages, persistent=False)
        self.register_buffer("common", common, persistent=False)
        self.register_buffer("distance", path_sums(depths, common), persistent=False)

        self.heads = math.gcd(HEADS, width)
        self.label_embedding = nn.Parameter(torch.randn(len(taxonomy), width) * 0.02)
        self.norm = nn.LayerNorm(width)

    def features(self, names: Tensor) -> Tensor:
        """f_j: a learned embedding plus the name's."""
        return self.label_embedding + names

    def mix(self, features: Tensor) -> Tensor:
        return torch.zeros_like(features)

    def forward(self, names: Tensor) -> Tensor:
        features = self.features(names)
        return self.norm(self.mix(features) + features)

    def _split(self, vectors: Tensor) -> Tensor:
        return vectors.unflatten(1, (self.heads, -1)).transpose(0, 1)  # (heads, labels, width / heads)
