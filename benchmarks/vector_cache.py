"""A frozen encoder's vectors on disk, so that a benchmark reads each text once."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from torch import Tensor

from htc_core.encoders import batches
from htc_core.encoders.encoder import TextEncoder
from htc_core.encoders.tokens import Tokens
from htc_core.storage import atomic


def key(text: Tokens) -> str:
    return hashlib.sha1(text.ids.tobytes()).hexdigest()


@contextmanager
def cached_vectors(file: Path) -> Iterator[None]:
    """Within it, the product looks a text up before it encodes it. A file is for one encoder and length."""
    known: dict[str, np.ndarray] = {}
    if file.exists():
        with np.load(file) as stored:
            known = dict(zip(stored["keys"].tolist(), stored["vectors"], strict=True))
    encode, size = batches.encode_batch, len(known)

    def look_up(encoder: TextEncoder, texts: Sequence[Tokens]) -> Tensor:
        if new := [text for text in texts if key(text) not in known]:
            known.update(zip(map(key, new), encode(encoder, new).numpy(), strict=True))
        return torch.from_numpy(np.stack([known[key(text)] for text in texts]))

    with mock.patch.object(batches, "encode_batch", look_up):
        yield
    if len(known) > size:
        with atomic.replacing(file) as temporary, temporary.open("wb") as out:
            np.savez(out, keys=list(known), vectors=np.stack(list(known.values())))
