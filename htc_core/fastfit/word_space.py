"""Texts as the generator sees them: sums of word embeddings, in which a text's telling words stand out."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from htc_core.fastfit.prototypes import unit

_RARITY_POWER = 0.5  # on a token's inverse document frequency
_WHITENING = 0.4  # the power to which each direction's variance is divided out
_VARIANCE_FLOOR = 0.1  # as a share of the mean variance
_SAMPLED_TOKENS = 4096  # evenly spaced in the vocabulary, which stand for all of it


def _normalised(embeddings: Tensor) -> Tensor:
    return unit(embeddings - embeddings.mean(1, keepdim=True))


class WordSpace:
    """Fitted to the token ids of some `texts`. What is common to all their words counts for little."""

    def __init__(self, table: Tensor, texts: Sequence[np.ndarray]) -> None:
        self._used, counts = np.unique(np.concatenate([*texts, [0]]).astype(np.int64), return_counts=True)
        having = np.bincount(np.concatenate([*map(np.unique, texts), [0]]).astype(np.int64))[self._used]
        self._rarity = (np.log((len(texts) + 1) / (having + 1)).clip(0) + 1) ** _RARITY_POWER
        used = _normalised(table[self._used.tolist()].cpu())
        others = _normalised(table[:: max(1, len(table) // _SAMPLED_TOKENS)].cpu())
        shares = torch.cat([torch.tensor(counts / counts.sum()), torch.full((len(others),), 1 / len(others))])
        both, shares = torch.cat([used, others]), shares.float() / 2
        both -= shares @ both
        variances, axes = torch.linalg.eigh((both * shares[:, None]).T @ both)
        gains = (variances / variances.mean().clamp_min(1e-12) + _VARIANCE_FLOOR) ** -_WHITENING
        self._embeddings = both[: len(used)] @ ((axes * gains) @ axes.T)

    def vectors(self, texts: Sequence[np.ndarray]) -> Tensor:
        """(texts, width), of length 1, for texts that it was fitted to. An empty one has zeros."""
        if not texts:
            return self._embeddings[:0]
        bags = [np.unique(text, return_counts=True) for text in texts]
        ids, counts = (np.concatenate(part) for part in zip(*bags, strict=True))
        rows, starts = np.searchsorted(self._used, ids), np.cumsum([0, *(len(bag) for bag, _ in bags[:-1])])
        weights = torch.tensor((1 + np.log(counts)) * self._rarity[rows]).float()
        return unit(
            F.embedding_bag(
                torch.tensor(rows),
                self._embeddings,
                torch.tensor(starts),
                mode="sum",
                per_sample_weights=weights,
            )
        )
