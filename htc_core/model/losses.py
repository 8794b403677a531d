"""The terms of the training loss."""

from typing import Any

import torch
from torch import Tensor, distributed
from torch.nn import functional as F


def classification_loss(logits: Tensor, gold: Tensor) -> Tensor:
    """Binary cross-entropy, as the mean over documents and labels."""
    return F.binary_cross_entropy_with_logits(logits.float(), gold)


def info_nce(scores: Tensor, true: Tensor, candidates: Tensor) -> Tensor:
    """(queries,): the cross-entropy of picking each row's `true` column among its `candidates`."""
    return F.cross_entropy(scores.float().masked_fill(~candidates, -torch.inf), true, reduction="none")


def nt_xent(first: Tensor, second: Tensor, temperature: float) -> Tensor:
    """Each of the 2N vectors must pick its partner from the other 2N - 1, by cosine over a temperature."""
    vectors = F.normalize(torch.cat([first, second]).float(), dim=1)
    index = torch.arange(len(vectors), device=vectors.device)
    return info_nce(vectors @ vectors.T / temperature, index.roll(len(first)), index[:, None] != index).mean()


def process_rank() -> int:
    return distributed.get_rank() if distributed.is_available() and distributed.is_initialized() else 0


class _Gather(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor) -> Tensor:
        parts = [torch.empty_like(rows) for _ in range(distributed.get_world_size())]
        distributed.all_gather(parts, rows.contiguous())
        return torch.cat(parts)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Tensor:
        total = gradients[0].contiguous().clone()
        distributed.all_reduce(total)
        return total.chunk(distributed.get_world_size())[distributed.get_rank()]


def gather(rows: Tensor) -> Tensor:
    """The rows of every training process, with gradients flowing back to each (Accelerate's drops them)."""
    return _Gather.apply(rows) if distributed.is_available() and distributed.is_initialized() else rows
