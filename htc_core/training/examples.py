"""Training documents as tensors, and the order in which they are seen."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from htc_core.data.documents import Document
from htc_core.model.tokens import Tokenizer, Tokens
from htc_core.taxonomy import Taxonomy, with_ancestors

_POOL_BATCHES = 20  # batches that are sorted by length together: little padding, yet still mixed


class Examples:
    def __init__(self, documents: Sequence[Document], taxonomy: Taxonomy, tokenizer: Tokenizer) -> None:
        self.tokens = tokenizer([document.text for document in documents])
        self.lengths = np.array([len(text) for text in self.tokens])
        self._labels = len(taxonomy)
        self._gold = [[taxonomy.index(label) for label in with_ancestors(d.labels)] for d in documents]

    def __len__(self) -> int:
        return len(self.tokens)

    def texts(self, batch: Sequence[int]) -> list[Tokens]:
        return [self.tokens[index] for index in batch]

    def gold(self, batch: Sequence[int], device: torch.device) -> Tensor:
        """(batch, labels): 1 for each gold label and its ancestors."""
        gold = np.zeros((len(batch), self._labels), dtype=np.float32)
        for row, index in enumerate(batch):
            gold[row, self._gold[index]] = 1
        return torch.from_numpy(gold).to(device)


def epoch_batches(
    lengths: np.ndarray, batch_size: int, seed: int, epoch: int, by_length: bool
) -> list[list[int]]:
    """Every document once, in an order that depends on nothing but the seed and the epoch."""
    random = np.random.default_rng([seed, epoch])
    order = random.permutation(len(lengths))
    if by_length:
        pools = np.array_split(
            order, range(_POOL_BATCHES * batch_size, len(order), _POOL_BATCHES * batch_size)
        )
        order = np.concatenate([pool[lengths[pool].argsort(kind="stable")] for pool in pools])
    batches = [order[start : start + batch_size].tolist() for start in range(0, len(order), batch_size)]
    return [batches[index] for index in random.permutation(len(batches))]
