"""Encoding many texts, in batches of like length and without gradients."""

from collections.abc import Callable, Iterator, Sequence

import torch
from torch import Tensor

from htc_core.domain.progress import Tick, no_tick
from htc_core.encoders.cores import on_each_core
from htc_core.encoders.devices import is_out_of_memory, one_thread_on_mps
from htc_core.encoders.encoder import TextEncoder
from htc_core.encoders.tokens import Tokens

_CPU_BATCH_TOKENS = 512  # larger batches fall out of the cache and run slower
_GPU_BATCH_TOKENS = 16384
_FEW_BATCHES = 4  # for which a faster reader is not worth making


def length_batches(encoder: TextEncoder, texts: Sequence[Tokens]) -> Iterator[list[int]]:
    """Positions of texts of similar length, so that little is padding.

    A text's batch decides how its vector is rounded, so the batches do not depend on the texts' order.
    """
    budget = _CPU_BATCH_TOKENS if encoder.device.type == "cpu" else _GPU_BATCH_TOKENS
    lengths = [min(len(text), encoder.tokenizer.capacity) + 2 for text in texts]
    order = sorted(range(len(texts)), key=lambda index: (-lengths[index], texts[index].ids.tobytes()))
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
    encoder: TextEncoder, texts: Sequence[Tokens], batches: list[list[int]], skip: int = 0
) -> Iterator[tuple[list[int], Tensor]]:
    """Each batch after the first `skip`, with its vectors."""
    each: Callable[..., Iterator[tuple[list[int], Tensor]]]
    each = on_each_core if encoder.device.type == "cpu" and len(batches) > 1 else map
    encoder = encoder.reader() if len(batches) > _FEW_BATCHES else encoder
    yield from each(lambda batch: (batch, encode_batch(encoder, [texts[i] for i in batch])), batches[skip:])


@one_thread_on_mps()
def encode(encoder: TextEncoder, texts: Sequence[Tokens], tick: Tick = no_tick) -> Tensor:
    vectors = torch.zeros(len(texts), encoder.width)
    batches = list(length_batches(encoder, texts))
    for done, (batch, encoded) in enumerate(encode_batches(encoder, texts, batches), 1):
        vectors[batch] = encoded
        tick(done / len(batches))
    return vectors
