"""Contrastive Predictive Coding: from a document's sentences so far, pick out those that come next."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from htc_core.datasets.sentences import MOST_SENTENCES
from htc_core.encoders.encoder import TextEncoder
from htc_core.encoders.tokens import Tokens
from htc_core.model.losses import gather, info_nce, process_rank

STEPS_AHEAD = 3
_SHARPNESS = 15.0  # of the critic's scores for vectors of length 1
_SENTENCE_BATCH = 32


class Forecasts(NamedTuple):
    """For one step ahead: an entry for each context whose document goes on that far, in order."""

    loss: Tensor  # InfoNCE
    rank: Tensor  # of the true sentence, from 1
    candidates: Tensor  # N: the true sentence, and all those of the batch's other documents

    @property
    def bound(self) -> Tensor:
        """log N less the loss: a lower bound on the mutual information, in nats."""
        return (self.candidates.log() - self.loss).mean()


class Forecaster(nn.Module):
    """The GRU context, and a log-bilinear critic for each step ahead."""

    def __init__(self, width: int, sharpness: float = 1.0) -> None:
        super().__init__()
        self.sharpness = sharpness
        self.gru = nn.GRU(width, width, batch_first=True)
        self.readout = nn.Parameter(torch.zeros(width, width))
        self.critics = nn.Parameter(torch.eye(width).repeat(STEPS_AHEAD, 1, 1))

    def contexts(self, z: Tensor) -> Tensor:
        """c_t from z_1..z_t, both (documents, sentences, width).

        It starts as their mean, and the GRU learns to correct that. A random context would send noise into a
        pretrained encoder for much of a short training.
        """
        seen = torch.arange(1, z.shape[1] + 1, device=z.device)[:, None]
        return z.cumsum(1) / seen + self.gru(z)[0] @ self.readout

    def forward(self, z: Tensor, present: Tensor, together: bool = True) -> list[Forecasts]:
        """`present` is (documents, sentences), true except at padding. The score is z^T W_k c_t.

        `together` takes negatives from every training process.
        """
        contexts, length = self.contexts(z), z.shape[1]
        pooled = (gather(z), gather(present.float()) > 0) if together else (z, present)
        everyone, real = (tensor.flatten(0, 1) for tensor in pooled)
        columns = torch.arange(len(everyone), device=z.device)
        guesses = []
        for ahead, critic in enumerate(self.critics, 1):
            document, position = present[:, ahead:].nonzero(as_tuple=True)
            scores = self.sharpness * contexts[:, :-ahead][present[:, ahead:]] @ critic.T @ everyone.T
            owner = document + together * process_rank() * len(z)
            true = owner * length + position + ahead
            # A document's other sentences are no negatives: the bound needs them drawn independently.
            candidates = (real & (columns // length != owner[:, None])) | (columns == true[:, None])
            rank = ((scores >= scores.gather(1, true[:, None])) & candidates).sum(1)
            guesses.append(Forecasts(info_nce(scores, true, candidates), rank, candidates.sum(1)))
        return guesses


class CPC(nn.Module):
    def __init__(self, encoder: TextEncoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.forecaster = Forecaster(encoder.width, _SHARPNESS)
        encoder.word_embeddings.requires_grad_(False)  # most would get no gradient, and all would slow Adam

    def forward(self, documents: Sequence[Sequence[Tokens]], together: bool = True) -> list[Forecasts]:
        """Each document is up to `MOST_SENTENCES` sentences in a row."""
        device = self.forecaster.readout.device
        sentences = [sentence for document in documents for sentence in document]
        order = torch.tensor([len(sentence) for sentence in sentences]).argsort(stable=True)
        windows = (
            self.encoder.tokenizer.window([sentences[i] for i in part], device)
            for part in order.split(_SENTENCE_BATCH)
        )
        vectors = torch.cat([self.encoder.read(window) for window in windows])[order.argsort()]
        present = torch.arange(MOST_SENTENCES, device=device) < torch.tensor(
            [[len(d)] for d in documents], device=device
        )
        z = vectors.new_zeros(*present.shape, vectors.shape[1]).masked_scatter(
            present[..., None], F.normalize(vectors)
        )
        with torch.autocast(device.type, enabled=False):
            return self.forecaster(z, present, together)
