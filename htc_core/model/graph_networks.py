"""Rivals to the Graphormer: a fixed average, and the paper's two, which read parent and children."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from htc_core.domain.settings import Settings
from htc_core.domain.taxonomy import Taxonomy
from htc_core.model.graphormer import AttentionTerms, Graphormer
from htc_core.model.label_tree import ALL, BORROWED, LabelEncoder, LabelSelection

_ANCESTOR_DECAY = 0.4  # an ancestor's weight, beside its child's


class Ancestors(LabelEncoder):
    """A fixed average of each label's ancestors."""

    def weights(self, features: Tensor, rows: LabelSelection) -> Tensor:
        distance = self.distance(rows)
        above = (distance == self.depths[:-1][rows, None] - self.depths[:-1]) & (distance > 0)
        return F.normalize(above * _ANCESTOR_DECAY**distance, p=1)[None]

    def mix(self, features: Tensor, rows: LabelSelection) -> Tensor:
        return BORROWED * self.weights(features, rows)[0] @ features


class GCN(LabelEncoder):
    """One graph convolution, ReLU(D^-1/2 A D^-1/2 F W), where A includes each label itself."""

    scale: Tensor

    def __init__(self, taxonomy: Taxonomy, width: int) -> None:
        super().__init__(taxonomy, width)
        self.value = nn.Linear(width, width, bias=False)
        degrees = [1.0 + (len(path) > 1) + len(taxonomy.children(path)) for path in taxonomy]
        self.register_buffer("scale", torch.tensor(degrees).rsqrt(), persistent=False)

    def weights(self, features: Tensor, rows: LabelSelection) -> Tensor:
        return (self.scale[rows, None] * (self.distance(rows) <= 1) * self.scale)[None]

    def mix(self, features: Tensor, rows: LabelSelection) -> Tensor:
        return F.relu(self.weights(features, rows)[0] @ self.value(features))


class GAT(LabelEncoder):
    """One graph attention layer: LeakyReLU(a . [W f_i, W f_j]), with a softmax over the neighbours."""

    def __init__(self, taxonomy: Taxonomy, width: int) -> None:
        super().__init__(taxonomy, width)
        self.value = nn.Linear(width, width, bias=False)
        self.scorer = nn.Parameter(torch.randn(2, self.heads, 1, width // self.heads) * 0.1)

    def terms(self, features: Tensor, rows: LabelSelection = ALL) -> AttentionTerms:
        attending, attended = (self._split(self.value(features)) * self.scorer).sum(
            -1
        )  # each (heads, labels)
        content = F.leaky_relu(attending[:, rows, None] + attended[:, None], 0.2)
        reach = torch.where(self.distance(rows) <= 1, 0.0, -torch.inf)
        return AttentionTerms(content, reach, torch.zeros_like(reach))

    def weights(self, features: Tensor, rows: LabelSelection) -> Tensor:
        return self.terms(features, rows).attention()

    def mix(self, features: Tensor, rows: LabelSelection) -> Tensor:
        mixed = self.weights(features, rows) @ self._split(self.value(features))
        return F.elu(mixed.transpose(0, 1).flatten(1))


def starting_slope(settings: Settings) -> float:
    """Of the spatial term, for each step of distance."""
    return settings.recipe.tree_prior if settings.spatial_encoding else 0.0


def build_label_encoder(taxonomy: Taxonomy, width: int, settings: Settings) -> LabelEncoder:
    kind = settings.graph_encoder if settings.has_generator else "none"
    if kind != "graphormer":
        return {"gcn": GCN, "gat": GAT, "ancestors": Ancestors, "none": LabelEncoder}[kind](taxonomy, width)
    graphormer = Graphormer(taxonomy, width, starting_slope(settings))
    graphormer.spatial.requires_grad_(settings.spatial_encoding)  # a term that is left out stays at zero
    graphormer.edge.requires_grad_(settings.edge_encoding)
    return graphormer
