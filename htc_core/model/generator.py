"""The Gumbel-softmax generator, which decides which tokens speak for which label."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from htc_core.model.label_tree import ALL, LabelSelection

INITIAL_BIAS = -8.0
CONTEXT_WEIGHTS = (0.5, 1.0, 0.5)  # of the token before, the token itself and the one after
CONTEXT_LIFT = 3.0  # the most that neighbours can add to a token's logit
SPREAD_WEIGHT = 0.3
_NORM_EPSILON = 1e-5  # layer_norm's
_LARGEST_LOGIT = 60.0  # so that a sum of exponentials stays within float32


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

    @torch.no_grad()
    def start(self, scale: float) -> None:
        """So that A_ij is `scale` times the cosine of token and label, plus the bias.

        It is less for narrow embeddings, in which chance alone gives large cosines.
        """
        nn.init.eye_(self.query.weight)
        nn.init.eye_(self.key.weight).mul_(min(1, scale / math.sqrt(self.key.in_features)))
        self.bias.fill_(INITIAL_BIAS)

    def forward(self, embeddings: Tensor, label_vectors: Tensor) -> Tensor:
        """A_ij = (e_i W_Q) . (l_j W_K) / sqrt(d), as (..., tokens, labels)."""
        return self.score(embeddings, self.keys(label_vectors))

    def keys(self, label_vectors: Tensor, labels: LabelSelection = ALL) -> Keys:
        """`labels` says which ones the vectors belong to."""
        # W_Q is applied on the labels' side, as there are fewer labels than tokens.
        vectors = self.key(label_vectors) @ self.query.weight / math.sqrt(label_vectors.shape[-1])
        return Keys(vectors, self.bias[labels] if self.aligned else vectors.new_zeros(len(vectors)))

    def score(self, embeddings: Tensor, keys: Keys) -> Tensor:
        if self.aligned:
            embeddings = F.layer_norm(embeddings, embeddings.shape[-1:])
        return F.linear(embeddings, keys.vectors, keys.bias)

    def score_in_context(self, embeddings: Tensor, mixed: Tensor, keys: Keys) -> Tensor:
        """From each token `mixed` with its neighbours; capped, so that filler beside a keyword stays out."""
        return torch.minimum(
            self.score(mixed, keys), self.score(embeddings, keys._replace(bias=keys.bias + CONTEXT_LIFT))
        )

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


def score_repeated(embeddings: Tensor, places: Tensor, weights: Tensor, keys: Keys) -> Tensor:
    """`score_in_context` with one product for each different token, since a mix's is the mix of theirs.

    `places` and `weights` are (tokens, 3): the rows of `embeddings` that are mixed, and their shares.
    """

    def scale(centred: Tensor) -> Tensor:
        return (centred.square().mean(1, keepdim=True) + _NORM_EPSILON).rsqrt()

    centred = embeddings - embeddings.mean(1, keepdim=True)
    products = F.linear(centred, keys.vectors)
    weights = weights * scale(F.embedding_bag(places, centred, mode="sum", per_sample_weights=weights))
    mixed = F.embedding_bag(places, products, mode="sum", per_sample_weights=weights)
    most = (products * scale(centred) + CONTEXT_LIFT).index_select(0, places[:, 1])
    return torch.minimum(mixed, most) + keys.bias


def gumbel_noise(like: Tensor, random: torch.Generator | None = None) -> Tensor:
    uniform = torch.rand(like.shape, generator=random, device=like.device)
    return -torch.log(-torch.log(uniform.clamp(1e-20, 1 - 1e-7)))


def straight_through_mask(gold_probability: Tensor, gamma: float) -> Tensor:
    """1 where P_i > gamma and 0 elsewhere; a kept token passes its gradient back to P_i."""
    return (gold_probability > gamma) * (gold_probability + (1 - gold_probability).detach())


def with_neighbours(embeddings: Tensor) -> Tensor:
    """(..., tokens, width): what the aligned generator reads for each token of one text."""
    before, middle, after = CONTEXT_WEIGHTS
    padded = F.pad(embeddings, (0, 0, 1, 1))
    return before * padded[..., :-2, :] + middle * embeddings + after * padded[..., 2:, :]


def evidence(token_logits: Tensor, members: Tensor) -> Tensor:
    """The sum of exp(A_ij) over each text: (tokens, labels) and (batch, tokens) to (batch, labels)."""
    return members @ token_logits.clamp_max(_LARGEST_LOGIT).exp()


def keyword_logits(summed: Tensor, lengths: Tensor, usual_length: Tensor | float) -> Tensor:
    """s_j = logsumexp_i A_ij, from the texts' `evidence` and their numbers of tokens.

    The sum grows with a text's length, so past `usual_length` tokens it is scaled back to that length.
    """
    return summed.clamp_min(1e-30).log() - (lengths[:, None] / usual_length).clamp_min(1).log()


def spread(token_logits: Tensor, members: Tensor, gamma: float) -> Tensor:
    """(batch, labels): how far a text's tokens lie above gamma, as the mean of log(1 + exp(A_ij) / gamma)."""
    return members @ F.softplus(token_logits - math.log(gamma)) / members.sum(1, keepdim=True).clamp_min(1)
