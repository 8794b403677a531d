"""What the Graphormer lends a word: its logit for a label, split exactly among the labels attended to.

Before its LayerNorm, a label's vector is its own features plus one term for each label that it attends to.
With that vector's spread held at its actual value the LayerNorm is affine, and A_ij is linear in the result.
"""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from htc_core.domain.taxonomy import LabelPath
from htc_core.encoders.devices import one_thread_on_mps
from htc_core.explain.keywords import Reading, spelling_lifts
from htc_core.inference.predictor import Predictor
from htc_core.model.generator import CONTEXT_LIFT, with_neighbours
from htc_core.model.graphormer import Graphormer

_NOTABLE = 0.1  # of the label's own part


class Lending(NamedTuple):
    label: int  # its index
    parts: np.ndarray  # (labels,); the label's own includes what it gets by attending to itself
    constant: float  # the biases, in which no label's features take part
    spelling: float  # what the word's spelling adds

    @property
    def logit(self) -> float:
        return float(self.parts.sum()) + self.constant + self.spelling

    @property
    def lender(self) -> int | None:
        """The other label that lends most, if that is enough to matter."""
        others = np.where(np.arange(len(self.parts)) == self.label, 0, self.parts)
        return int(others.argmax()) if others.max() > _NOTABLE * abs(self.parts[self.label]) else None


def _readings(predictor: Predictor, ids: np.ndarray, column: int) -> tuple[Tensor, Tensor, Tensor]:
    """For each token: its logit, what the generator read to get it, and the lift where the cap binds."""
    generator, keys = predictor.model.generator, predictor.keys.only([column])
    embeddings = predictor.model.encoder.embed(ids.tolist())
    alone = generator.score(embeddings, keys)[:, 0]
    if not generator.aligned:
        return alone, embeddings, torch.zeros_like(alone)
    mixed = with_neighbours(embeddings)
    in_context = generator.score(mixed, keys)[:, 0]
    capped = alone + CONTEXT_LIFT < in_context
    read = F.layer_norm(torch.where(capped[:, None], embeddings, mixed), mixed.shape[-1:])
    return torch.minimum(in_context, alone + CONTEXT_LIFT), read, capped * CONTEXT_LIFT


@one_thread_on_mps()
def lending(predictor: Predictor, reading: Reading, position: int, label: LabelPath) -> Lending:
    """For the strongest token of the word at `position`."""
    model, column = predictor.model, predictor.taxonomy.index(label)
    graphormer, generator = model.graphormer, model.generator
    assert isinstance(graphormer, Graphormer), "the other graph encoders are not linear in their neighbours"
    tokens = np.flatnonzero(reading.words.token_word == position)
    first, end = max(0, tokens[0] - 1), tokens[-1] + 2
    logits, read, lifts = _readings(predictor, reading.ids[first:end], column)
    spelled = spelling_lifts(predictor, [reading])[:, [column]].toarray()[first:end, 0]
    token = max((tokens - first).tolist(), key=lambda token: float(logits[token]) + spelled[token])
    query = generator.query(read[token]) @ generator.key.weight / math.sqrt(read.shape[-1])

    features = graphormer.features(model.name_vectors())
    attention = graphormer.terms(features, [column]).attention()[:, 0]  # (heads, labels)
    values = graphormer.value(features).unflatten(1, (graphormer.heads, -1))
    terms = (attention.T[..., None] * values).flatten(1)  # (labels, width)
    terms[column] += features[column]

    norm = graphormer.norm
    gained = query * norm.weight
    direction = (gained - gained.mean()) / (terms.sum(0).var(correction=0) + norm.eps).sqrt()
    constant = query @ norm.bias + predictor.keys.bias[column] + lifts[token]
    return Lending(column, (terms @ direction).cpu().numpy(), float(constant), float(spelled[token]))
