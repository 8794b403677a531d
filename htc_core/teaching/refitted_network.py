"""The network as a collection refits it: never trained by steps, and so able to save work."""

import copy

import torch
from torch import Tensor

from htc_core.domain.settings import Settings
from htc_core.domain.taxonomy import Taxonomy
from htc_core.encoders.encoder import TextEncoder
from htc_core.model.hgclr import HGCLR
from htc_core.model.label_tree import ALL, BORROWED, LabelSelection, Lenders

_LARGE_TREE = 2000  # labels; the attention's cost grows with their square

KeptLenders = dict[object, tuple[Lenders, Lenders]]


class RefittedNetwork(HGCLR):
    """In a large tree, labels attend by their wording alone. That is `kept` until the tree is edited."""

    _known: tuple[Tensor, Tensor] | None = None

    def __init__(
        self, encoder: TextEncoder, taxonomy: Taxonomy, settings: Settings, kept: KeptLenders
    ) -> None:
        super().__init__(encoder, taxonomy, settings)
        self._kept = kept

    def lenders(self) -> tuple[Lenders, Lenders]:
        if len(self.taxonomy) <= _LARGE_TREE:
            return super().lenders()
        key = (
            self.taxonomy.parents,
            *(part.cpu().numpy().tobytes() for part in (self.name_ids, self.name_starts)),
        )
        if not (found := self._kept.get(key)):
            graph = copy.deepcopy(self.graphormer)
            graph.start_from(torch.zeros_like(graph.label_embedding))
            found = graph.lenders(self.name_vectors())
            self._kept.clear()
            self._kept[key] = found
        return found

    def label_vectors(self, labels: LabelSelection = ALL) -> Tensor:
        """Worked out once for each start of the graph encoder."""
        embedding = self.graphormer.label_embedding
        if self._known is None or not self._known[0].equal(embedding):
            small = len(self.taxonomy) <= _LARGE_TREE
            self._known = embedding.clone(), super().label_vectors() if small else self._from_lenders()
        return self._known[1][labels]

    def _from_lenders(self) -> Tensor:
        features = self.graphormer.features(self.name_vectors())
        halves = zip(self.lenders(), features.cpu().chunk(2, dim=1), strict=True)
        mixed = torch.cat([lenders.mix(half.contiguous()) for lenders, half in halves], dim=1)
        return self.graphormer.norm(BORROWED * mixed.to(self.device) + features)
