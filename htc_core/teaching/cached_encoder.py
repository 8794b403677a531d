"""Texts to tokens and vectors, each worked out once. The file that keeps the vectors may be deleted."""

import copy
import hashlib
import json
import sqlite3
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from htc_core.domain.progress import Tick, no_tick
from htc_core.domain.settings import Settings
from htc_core.domain.taxonomy import Taxonomy
from htc_core.domain.verdicts import Verdict
from htc_core.encoders.batches import encode
from htc_core.encoders.devices import choose_device, one_thread_on_mps
from htc_core.encoders.encoder import load_reader
from htc_core.encoders.tokens import Tokens, obeying
from htc_core.fastfit.prototypes import unit
from htc_core.model.hgclr import HGCLR
from htc_core.teaching.refitted_network import KeptLenders, RefittedNetwork

_AT_ONCE = 512
_CHECK_BYTES = 4


def _signed(key: bytes, vector: bytes) -> bytes:
    return vector + zlib.crc32(key + vector).to_bytes(_CHECK_BYTES)


class CachedEncoder:
    """A vector is filed under the tokens that the encoder read, so no edit can leave a stale one."""

    def __init__(
        self, settings: Settings, file: Path | None, keeps: bool = True, saved: Path | None = None
    ) -> None:
        self.settings, self.file, self._keeps = settings, file, keeps
        self.device = choose_device(settings.device)
        self.encoder = load_reader(settings, saved).eval().requires_grad_(False)
        self.tokenizer = self.encoder.tokenizer
        # The weights and the pooling sign each key, as another encoder may come to lie in the same folder.
        weights = (part.flatten()[:16].detach().cpu().numpy().tobytes() for part in self.encoder.parameters())
        self._signature = hashlib.blake2b(
            b"".join([*weights, self.encoder.pooling.model_dump_json().encode()])
        ).digest()
        with one_thread_on_mps():
            self.encoder.to(self.device)
        self._tokens: dict[str, Tokens] = {}
        self._vectors: dict[bytes, np.ndarray] = {}
        self._directions: tuple[object, Tensor] = (None, torch.empty(0))
        self._lenders: KeptLenders = {}
        self._encoding = threading.Lock()
        self.reads = True

    def without_reading(self) -> "CachedEncoder":
        """Its vectors are all zero, so a model goes by keywords and spelling alone, and starts at once."""
        other = copy.copy(self)
        other.reads = False
        return other

    def model_for(self, taxonomy: Taxonomy) -> HGCLR:
        """Unfitted. All share the one encoder."""
        network = RefittedNetwork(self.encoder, taxonomy, self.settings, self._lenders)
        return network.to(self.device).eval().requires_grad_(False)

    def tokens(self, texts: Sequence[str], verdicts: Sequence[Verdict] = ()) -> list[Tokens]:
        new = list({text for text in texts if text not in self._tokens})
        self._tokens.update(zip(new, self.tokenizer(new), strict=True))
        return obeying(verdicts, [self._tokens[text] for text in texts])

    def _key(self, text: Tokens) -> bytes:
        read = text.ids[: self.tokenizer.capacity].tobytes()
        return hashlib.blake2b(read, digest_size=16, key=self._signature).digest()

    def vectors(self, texts: Sequence[Tokens], tick: Tick = no_tick) -> Tensor:
        """(texts, width). They pass through half precision, so a cached one is the same as a new one."""
        if not self.reads:
            return torch.zeros(len(texts), self.encoder.width)
        keys = [*map(self._key, texts)]
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in self._vectors}
        self._recall(list(missing))
        new = sorted((key for key in missing if key not in self._vectors), key=lambda key: len(missing[key]))
        for start in range(0, len(new), _AT_ONCE):
            tick(start / len(new))
            some = new[start : start + _AT_ONCE]
            with one_thread_on_mps(), self._encoding:
                rows = encode(self.encoder, [missing[key] for key in some]).half().numpy()
            self._keep(dict(zip(some, rows, strict=True)))
        found = np.array([self._vectors[key] for key in keys], np.float16).reshape(-1, self.encoder.width)
        return torch.from_numpy(found).float()

    def directions(self, texts: list[str], verdicts: Sequence[Verdict]) -> Tensor:
        """Vectors of length 1. The last answer is kept, since each refit asks for the whole pile's."""
        asked, found = self._directions
        if asked != (texts, verdicts):
            self._directions = (texts, verdicts), (found := unit(self.vectors(self.tokens(texts, verdicts))))
        return found

    @contextmanager
    def _cache(self, file: Path) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(file)) as db, db:
                db.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB NOT NULL)")
                yield db
        except sqlite3.DatabaseError as error:
            if self._keeps and getattr(error, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
                file.unlink(missing_ok=True)  # or it could never be written again
            raise

    def _recall(self, keys: list[bytes]) -> None:
        """A vector that fails its checksum is passed over, and so is worked out and stored again."""
        if keys and self.file and self.file.exists():
            wanted = {key.hex(): key for key in keys}
            query = "SELECT key, vector FROM vectors WHERE key IN (SELECT value FROM json_each(?))"
            with suppress(sqlite3.Error, OSError), self._cache(self.file) as db:
                for name, stored in db.execute(query, (json.dumps(list(wanted)),)):
                    key = wanted.get(name, b"")
                    if isinstance(stored, bytes) and stored == _signed(key, stored[:-_CHECK_BYTES]):
                        self._vectors[key] = np.frombuffer(stored[:-_CHECK_BYTES], np.float16)

    def _keep(self, vectors: dict[bytes, np.ndarray]) -> None:
        """A cache that cannot be written only costs time."""
        self._vectors.update(vectors)
        if self.file and self._keeps:
            with suppress(sqlite3.Error, OSError), self._cache(self.file) as db:
                rows = ((key.hex(), _signed(key, vector.tobytes())) for key, vector in vectors.items())
                db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
