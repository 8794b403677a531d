"""The Gumbel-softmax generator, which decides which tokens speak for which label."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

INITIAL_BIAS = -8.0


class Keys(NamedTuple):
    """The labels' side of A_ij, which is the same for every token."""

    vectors: Tensor  # (labels, width)
    bias: Tensor  # (labels,)

    def only(self, labels: list[int]) -> "Keys":
        return Keys(self.vectors[labels], self.bias[labels])


class Generator(nn.Module):
    """Scores each token for each label.

    The aligned form normalises the token, adds a bias for each label, and has a "no label" choice.
    With `double_softmax`, the Gumbel-softmax is handed probabilities for logits, as in the authors' code.
    """

    def __init__(self, width: int, labels: int, aligned: bool, double_softmax: bool = False) -> None:
        super().__init__()
        self.aligned = aligned
        self.double_softmax = double_softmax
        self.query = nn.Linear(width, width, bias=False)
        self.key = nn.Linear(width, width, bias=False)
        if aligned:  # so that a label starts out choosing the words of its own name
            nn.init.eye_(self.query.weight)
            nn.init.eye_(self.key.weight)
            self.bias = nn.Parameter(torch.full((labels,), INITIAL_BIAS))

    def forward(self, embeddings: Tensor, label_vectors: Tensor) -> Tensor:
        """A_ij = (e_i W_Q) . (l_j W_K) / sqrt(d), as (..., tokens, labels)."""
        return self.score(embeddings, self.keys(label_vectors))

    def keys(self, label_vectors: Tensor) -> Keys:
        # W_Q is applied on the labels' side, as there are fewer labels than tokens.
        vectors = self.key(label_vectors) @ self.query.weight / math.sqrt(label_vectors.shape[-1])
        return Keys(vectors, self.bias if self.aligned else vectors.new_zeros(len(vectors)))

    def score(self, embeddings: Tensor, keys: Keys) -> Tensor:
        if self.aligned:
            embeddings = F.layer_norm(embeddings, embeddings.shape[-1:])
        return F.linear(embeddings, keys.vectors, keys.bias)

    def probabilities(
        self,
        token_logits: Tensor,
        temperature: float,
        *,
        noise: bool = False,
        random: torch.Generator | None = None,
    ) -> Tensor:
        """P_ij, a softmax over the labels; with `noise`, a Gumbel-softmax draw."""
        labels = token_logits.shape[-1]
        if self.aligned:
            token_logits = F.pad(token_logits, (0, 1))  # the "no label" column, of logit 0
        if self.double_softmax:
            token_logits = token_logits.softmax(-1)
        if noise:
            token_logits = token_logits + gumbel_noise(token_logits, random)
        return (token_logits / temperature).softmax(-1)[..., :labels]


def gumbel_noise(like: Tensor, random: torch.Generator | None = None) -> Tensor:
    uniform = torch.rand(like.shape, generator=random, device=like.device)
    return -torch.log(-torch.log(uniform.clamp(1e-20, 1 - 1e-7)))


def straight_through_mask(gold_probability: Tensor, gamma: float) -> Tensor:
    """1 where P_i > gamma and 0 elsewhere; a kept token passes its gradient back to P_i."""
    return (gold_probability > gamma) * (gold_probability + (1 - gold_probability).detach())


def keyword_logits(token_logits: Tensor, counts: Tensor, usual_length: Tensor | float) -> Tensor:
    """s_j = logsumexp_i A_ij: (distinct, labels) and (batch, distinct) to (batch, labels).

    The sum grows with a text's length, so past `usual_length` tokens it is scaled back to that length.
    """
    peak = F.pad(token_logits.detach(), (0, 0, 0, 1)).amax(0)  # the padded row serves empty batches
    pooled = (counts @ (token_logits - peak).exp()).clamp_min(1e-30).log() + peak
    return pooled - (counts.sum(1, keepdim=True) / usual_length).clamp_min(1).log()
