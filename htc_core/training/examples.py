"""Training documents as tensors, and the order in which they are seen."""

from collections.abc import Sequence

import numpy as np
import torch

from htc_core.domain.documents import Document
from htc_core.domain.recipe import GENERATOR_TOKENS
from htc_core.domain.taxonomy import Taxonomy, with_ancestors
from htc_core.domain.verdicts import as_example
from htc_core.encoders.devices import to_device
from htc_core.encoders.tokens import Stream, Tokenizer, Tokens, in_context, make_stream
from htc_core.model.hgclr import Targets
from htc_core.training.time_estimate import SAMPLED_LABELS

_POOL_BATCHES = 20  # batches that are sorted by length together: little padding, yet still mixed


class Examples:
    def __init__(self, documents: Sequence[Document], taxonomy: Taxonomy, tokenizer: Tokenizer) -> None:
        self.tokens = tokenizer([as_example(d.text, d.labels, taxonomy.verdicts) for d in documents])
        self.lengths = np.array([len(text) for text in self.tokens])
        self.taxonomy = taxonomy
        self._gold = [[taxonomy.index(label) for label in with_ancestors(d.labels)] for d in documents]

    def __len__(self) -> int:
        return len(self.tokens)

    def texts(self, batch: Sequence[int]) -> list[Tokens]:
        return [self.tokens[index] for index in batch]

    def stream(self, batch: Sequence[int], device: torch.device) -> Stream:
        return make_stream([in_context(text.ids[:GENERATOR_TOKENS]) for text in self.texts(batch)], device)

    def gold(self, batch: Sequence[int]) -> np.ndarray:
        """(batch, labels): true for each gold label and its ancestors."""
        gold = np.zeros((len(batch), len(self.taxonomy)), dtype=bool)
        for row, index in enumerate(batch):
            gold[row, self._gold[index]] = True
        return gold

    def targets(self, batch: Sequence[int], device: torch.device) -> Targets:
        """Of a large tree's other labels, some are drawn, and weighted so that the loss stays unbiased."""
        matrix = self.gold(batch)
        gold, present = to_device(matrix.astype(np.float32), device), matrix.max(0)
        others = np.flatnonzero(~present)
        if len(others) <= SAMPLED_LABELS:
            return Targets(gold)
        drawn = others[torch.randperm(len(others))[:SAMPLED_LABELS].numpy()]
        sample = np.concatenate([np.flatnonzero(present), drawn])
        weights = np.where(present[sample], 1, len(others) / len(drawn)).astype(np.float32)
        return Targets(gold, to_device(sample, device), to_device(weights, device))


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
