"""What runs an encoder's layers: transformers, or for a plain BERT the faster code in cpu_bert/."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from torch import Tensor, nn


class Backend(ABC):
    """A text goes through `lower` and then `upper`. One that cannot stop between layers does all in `upper`.

    The `module` holds the weights, under transformers' names, so saved files do not depend on the back end.
    """

    def __init__(self, module: Any, config: Mapping[str, Any], word_embeddings: nn.Embedding) -> None:
        self.module, self.config, self.word_embeddings = module, config, word_embeddings
        # RoBERTa, XLM-R and MPNet number positions from just after the padding id.
        padding = getattr(getattr(module, "embeddings", None), "padding_idx", None)
        self.first_position: int = 0 if padding is None else padding + 1
        self.frozen_layers = 0
        self.frozen_parts: list[nn.Module] = []

    @abstractmethod
    def lower(self, embeddings: Tensor, mask: Tensor, positions: Tensor) -> Tensor:
        """Word embeddings to the states after the frozen layers, both (batch, tokens, width)."""

    @abstractmethod
    def upper(self, states: Tensor, sizes: Tensor, positions: Tensor) -> Tensor:
        """On to the last layer's. `sizes` is 0 for padding, 1 for a token, and more for merged tokens."""

    def reader(self) -> "Backend":
        """One that may read faster, and is right only until the weights that it has used change."""
        return self

    def freeze_lowest(self, share: float) -> None:
        """That share of the layers, with all that feeds them. The backward pass then ends there."""
        depth = self.config["num_hidden_layers"]
        stacks = (part for part in self.module.modules() if isinstance(part, nn.ModuleList))
        frozen = next((stack[: int(share * depth)] for stack in stacks if len(stack) == depth), None)
        if frozen:
            self.frozen_layers = len(frozen)
            self.frozen_parts = [getattr(self.module, "embeddings", self.word_embeddings), *frozen]
            for part in self.frozen_parts:
                part.requires_grad_(False)
