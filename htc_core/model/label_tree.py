"""The label tree as tensors, and label vectors that take no account of it."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

from htc_core.domain.taxonomy import Taxonomy, lineage

HEADS = 8
BORROWED = 0.1  # of other labels' features, at the start

_PAIRS_AT_ONCE = 2_000_000  # of labels; each head holds a few tables of this size
_MOST_LENDERS = 64

LabelSelection = slice | list[int] | Tensor  # the labels that attend
ALL = slice(None)


def lineage_table(taxonomy: Taxonomy) -> Tensor:
    """(labels + 1, depth): the labels from the top down to each label.

    The virtual root takes the index after the last label. It has the last row, and pads the others.
    """
    root = len(taxonomy)
    rows = [[taxonomy.index(label) for label in lineage(path)] for path in (*taxonomy, ())]
    return torch.tensor([row + [root] * (taxonomy.depth - len(row)) for row in rows])


def lowest_common_ancestors(lineages: Tensor, rows: LabelSelection = ALL) -> Tensor:
    """(rows, labels), from `lineage_table`."""
    root = len(lineages) - 1
    ancestors = lineages.new_full((1, 1), root)
    for level in lineages[:root].T:
        of_rows = level[rows, None]
        ancestors = torch.where(of_rows.masked_fill(of_rows == root, -1) == level, level, ancestors)
    return ancestors


def path_sums(from_root: Tensor, common: Tensor, rows: LabelSelection = ALL) -> Tensor:
    """Sum along the tree path between each pair, r_i + r_j - 2 r_lca, given sums r from the root."""
    return from_root[:-1][rows, None] + from_root[:-1] - 2 * lookup(from_root, common)


def lookup(values: Tensor, index: Tensor) -> Tensor:
    # Unlike values[index], this has a repeatable backward pass on several CPU threads.
    return values.index_select(0, index.flatten()).view_as(index)


def _blocks(names: Tensor, rows: LabelSelection = ALL) -> tuple[Tensor, ...]:
    return torch.arange(len(names), device=names.device)[rows].split(max(1, _PAIRS_AT_ONCE // len(names)))


class Lenders(NamedTuple):
    """The labels that each label borrows from, as (labels, lenders)."""

    labels: Tensor
    weights: Tensor

    def mix(self, values: Tensor) -> Tensor:
        """(labels, width): for each label, the weighted sum of its lenders' rows."""
        return nn.functional.embedding_bag(self.labels, values, mode="sum", per_sample_weights=self.weights)


class LabelEncoder(nn.Module):
    """Name vectors (labels, width) to label vectors (labels, width). No document takes part.

    On its own it is the ablation without a graph encoder. A subclass mixes other labels in.
    No table of all pairs is ever held: each is worked out for the `rows` that are asked for.
    """

    lineages: Tensor
    depths: Tensor

    def __init__(self, taxonomy: Taxonomy, width: int) -> None:
        super().__init__()
        lineages = lineage_table(taxonomy)
        self.register_buffer("lineages", lineages, persistent=False)
        self.register_buffer("depths", (lineages != len(taxonomy)).sum(1), persistent=False)

        self.heads = math.gcd(HEADS, width)
        self.label_embedding = nn.Parameter(torch.randn(len(taxonomy), width) * 0.02)
        self.norm = nn.LayerNorm(width)

    def features(self, names: Tensor) -> Tensor:
        """f_j: a learned embedding plus the name's."""
        return self.label_embedding + names

    def distance(self, rows: LabelSelection = ALL) -> Tensor:
        """(rows, labels): the number of edges between each pair."""
        return path_sums(self.depths, lowest_common_ancestors(self.lineages, rows), rows)

    def mix(self, features: Tensor, rows: LabelSelection) -> Tensor:
        return torch.zeros_like(features[rows])

    def weights(self, features: Tensor, rows: LabelSelection) -> Tensor:
        """(heads, rows, labels): how much of each label `mix` takes. One head may stand for all."""
        return features.new_zeros(1, len(features[rows]), len(features))

    def forward(self, names: Tensor, rows: LabelSelection = ALL) -> Tensor:
        features = self.features(names)
        return self.norm(
            torch.cat([self.mix(features, block) for block in _blocks(names, rows)]) + features[rows]
        )

    @torch.no_grad()
    def start_from(self, label_embedding: Tensor) -> None:
        """Set every weight to where the fast fit has it."""
        self.label_embedding.copy_(label_embedding)
        self.norm.reset_parameters()
        if isinstance(value := getattr(self, "value", None), nn.Linear):
            nn.init.eye_(value.weight).mul_(BORROWED)

    @torch.no_grad()
    def lenders(self, names: Tensor) -> tuple[Lenders, Lenders]:
        """On the CPU: the strongest `weights` of the first half of the heads, and of the second."""
        features, most, found = self.features(names), min(_MOST_LENDERS, len(names)), []
        for block in _blocks(names):
            halves = self.weights(features, block).chunk(2)
            found.append(torch.stack([halves[0].mean(0), halves[-1].mean(0)]).topk(most))
        weights, labels = (torch.cat(part, dim=1).cpu() for part in zip(*found, strict=True))
        weights = nn.functional.normalize(weights, p=1, dim=2)
        return Lenders(labels[0], weights[0]), Lenders(labels[1], weights[1])

    def _split(self, vectors: Tensor) -> Tensor:
        return vectors.unflatten(1, (self.heads, -1)).transpose(0, 1)  # (heads, labels, width / heads)
