"""Self-attention over the label tree, with spatial and edge encodings."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

from htc_core.domain.taxonomy import Taxonomy
from htc_core.model.label_tree import (
    ALL,
    LabelEncoder,
    LabelSelection,
    lookup,
    lowest_common_ancestors,
    path_sums,
)

# Where the fast fit starts the spatial term, for each distance. A label borrows from others, not from itself.
_SPATIAL, _FAR_SLOPE = (-20.0, 0.75, 0.0, -1.5, -2.75), -0.4
# The content term for a cosine of 1: in the near heads, which go by the tree, and in the like heads.
_CONTENT = (0.5, 5.0)


class AttentionTerms(NamedTuple):
    """The three parts of the attention logit."""

    content: Tensor  # (heads, rows, labels)
    spatial: Tensor  # (rows, labels)
    edge: Tensor  # (rows, labels)

    def attention(self) -> Tensor:
        """(heads, rows, labels); each row sums to 1."""
        return (self.content + (self.spatial + self.edge)).softmax(-1)


class Graphormer(LabelEncoder):
    """L = LayerNorm(softmax(A) V + F)."""

    def __init__(self, taxonomy: Taxonomy, width: int, tree_prior: float = 0.0) -> None:
        super().__init__(taxonomy, width)
        self.query = nn.Linear(width, width, bias=False)
        self.key = nn.Linear(width, width, bias=False)
        self.value = nn.Linear(width, width, bias=False)
        self.tree_prior = tree_prior
        self.spatial = nn.Parameter(tree_prior * torch.arange(2.0 * taxonomy.depth + 1))
        self.edge = nn.Parameter(torch.zeros(len(taxonomy)))  # the edge above each label

    @torch.no_grad()
    def start_from(self, label_embedding: Tensor) -> None:
        """Each head compares its own part of two labels' features."""
        super().start_from(label_embedding)
        width = label_embedding.shape[1]
        scales = torch.tensor([_CONTENT[2 * head >= self.heads] for head in range(self.heads)])
        gains = (scales * math.sqrt(self.heads / width)).sqrt().repeat_interleave(width // self.heads)
        for projection in (self.query, self.key):
            projection.weight.copy_(gains.diag())
        self.edge.zero_()
        self.spatial.copy_(self._fitted_spatial() * bool(self.tree_prior))

    def _fitted_spatial(self) -> Tensor:
        far = [_SPATIAL[-1] + _FAR_SLOPE * step for step in range(1, len(self.spatial))]
        return torch.tensor([*_SPATIAL, *far][: len(self.spatial)])

    def starting_spatial(self) -> Tensor:
        """On the CPU: the spatial term before any training, whether the fast fit set it or not."""
        fitted = float(self.spatial[0]) < _SPATIAL[0] / 2
        return self._fitted_spatial() if fitted else self.tree_prior * torch.arange(float(len(self.spatial)))

    def terms(self, features: Tensor, rows: LabelSelection = ALL) -> AttentionTerms:
        """The edge term is the mean of the edge scalars on the path between a pair; 0 where there is none."""
        query, key = self._split(self.query(features[rows])), self._split(self.key(features))
        content = query / math.sqrt(query.shape[-1]) @ key.mT
        common = lowest_common_ancestors(self.lineages, rows)
        distance = path_sums(self.depths, common, rows)
        from_root = lookup(nn.functional.pad(self.edge, (0, 1)), self.lineages).sum(1)
        edge = path_sums(from_root, common, rows) / distance.clamp_min(1)
        return AttentionTerms(content, lookup(self.spatial, distance), edge)

    def weights(self, features: Tensor, rows: LabelSelection) -> Tensor:
        return self.terms(features, rows).attention()

    def mix(self, features: Tensor, rows: LabelSelection) -> Tensor:
        mixed = self.weights(features, rows) @ self._split(self.value(features))
        return mixed.transpose(0, 1).flatten(1)
