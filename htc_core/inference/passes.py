"""Running the network over many texts, without gradients."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from htc_core.domain.progress import Tick, no_tick
from htc_core.domain.taxonomy import is_within, lineage
from htc_core.inference.cores import on_each_core
from htc_core.model.devices import is_out_of_memory
from htc_core.model.encoder import TextEncoder
from htc_core.model.generator import Keys, evidence, keyword_logits
from htc_core.model.hgclr import HGCLR
from htc_core.model.tokens import Tokens, in_context, make_stream
from htc_core.scoring.decoding import Logits

_CPU_BATCH_TOKENS = 512  # larger batches fall out of the cache and run slower
_GPU_BATCH_TOKENS = 16384
_FEW_BATCHES = 4  # for which a faster reader is not worth making
_VOTE_BATCH = 64
_SCORES_AT_ONCE = 2_000_000  # tokens times labels
_FOR, _AGAINST = 3.0, 8.0  # what a verdict adds to a logit, or takes off


def length_batches(model: HGCLR, texts: Sequence[Tokens]) -> Iterator[list[int]]:
    """Positions of texts of similar length, so that little is padding."""
    budget = _CPU_BATCH_TOKENS if model.device.type == "cpu" else _GPU_BATCH_TOKENS
    lengths = [min(len(text), model.encoder.tokenizer.capacity) + 2 for text in texts]
    order = sorted(range(len(texts)), key=lambda index: -lengths[index])
    start = 0
    while start < len(order):
        size = max(1, budget // lengths[order[start]])
        yield order[start : start + size]
        start += size


@torch.no_grad()
def encode_batch(encoder: TextEncoder, texts: Sequence[Tokens]) -> Tensor:
    """(texts, width), on the CPU. A batch that does not fit in memory is halved.

    One that overflows in half precision is read again in full.
    """
    try:
        window = encoder.window(texts)
        vectors = encoder.read(window).cpu()
        return vectors if vectors.isfinite().all() else encoder.read(window, exact=True).cpu()
    except (RuntimeError, MemoryError) as error:
        if len(texts) == 1 or not is_out_of_memory(error):
            raise
    half = len(texts) // 2
    return torch.cat([encode_batch(encoder, texts[:half]), encode_batch(encoder, texts[half:])])


def encode_batches(
    model: HGCLR, texts: Sequence[Tokens], batches: list[list[int]], skip: int = 0
) -> Iterator[tuple[list[int], Tensor]]:
    """Each batch after the first `skip`, with its vectors."""
    each: Callable[..., Iterator[tuple[list[int], Tensor]]]
    each = on_each_core if model.device.type == "cpu" and len(batches) > 1 else map
    encoder = model.encoder.reader() if len(batches) > _FEW_BATCHES else model.encoder
    yield from each(lambda batch: (batch, encode_batch(encoder, [texts[i] for i in batch])), batches[skip:])


def encode(model: HGCLR, texts: Sequence[Tokens], tick: Tick = no_tick) -> Tensor:
    vectors = torch.zeros(len(texts), model.encoder.width)
    batches = list(length_batches(model, texts))
    for done, (batch, encoded) in enumerate(encode_batches(model, texts, batches), 1):
        vectors[batch] = encoded
        tick(done / len(batches))
    return vectors


def tokens_at_once(keys: Keys) -> int:
    """How many the generator should score together."""
    return max(64, _SCORES_AT_ONCE // max(keys.vectors.shape))


def _votes(model: HGCLR, texts: Sequence[Tokens], keys: Keys) -> Tensor:
    contexts, members = make_stream([in_context(text.ids) for text in texts], model.device)
    size = tokens_at_once(keys)
    summed = members.new_zeros(len(texts), len(keys.bias))
    for some, theirs in zip(contexts.split(size), members.split(size, dim=1), strict=True):
        summed += evidence(model.token_logits(some, keys), theirs)
    return keyword_logits(summed, members.sum(1), model.usual_length)


@torch.no_grad()
def votes(model: HGCLR, texts: Sequence[Tokens], keys: Keys) -> Tensor:
    """(texts, labels), on the CPU: the keywords' logits for the whole texts."""
    found = torch.zeros(len(texts), len(keys.bias))
    longest = max(map(len, texts), default=0)
    size = max(1, min(_VOTE_BATCH, _SCORES_AT_ONCE // _VOTE_BATCH // max(1, longest)))
    for start in range(0, len(texts), size):
        found[start : start + size] = _votes(model, texts[start : start + size], keys).cpu()
    return found


@torch.no_grad()
def logits(model: HGCLR, texts: Sequence[Tokens], vectors: Tensor, keys: Keys) -> Logits:
    """The head's logits for the texts' `vectors`, and the keywords'."""
    encoder = model.head(vectors.to(model.device)).cpu().numpy()
    keywords = votes(model, texts, keys).numpy() if model.settings.votes else np.zeros_like(encoder)
    for verdict in sorted({verdict for text in texts for verdict in text.verdicts}):
        labels = [is_within(path, verdict.label) for path in model.taxonomy]
        if verdict.kind == "for":  # and so for its ancestors
            for above in lineage(verdict.label):
                labels[model.taxonomy.index(above)] = True
        cells = np.ix_([verdict in text.verdicts for text in texts], labels)
        for part in (encoder, keywords):  # so that the blend moves alike, whatever the vote's weight
            part[cells] += _FOR if verdict.kind == "for" else -_AGAINST
    return Logits(encoder, keywords)
