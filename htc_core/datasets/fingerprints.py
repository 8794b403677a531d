"""Knowing a text again without keeping it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from htc_core.datasets.near_copies import copy_key, has_copy
from htc_core.domain.documents import text_key


def fingerprint(text: str) -> str:
    """The same for texts that differ only in case and spacing, and so for a text and its joined sentences."""
    return hashlib.sha256(text_key(text).replace(" ", "").encode(errors="replace")).hexdigest()[:16]


@dataclass(frozen=True)
class SeenTexts:
    """Texts that a model has met. Of some, only fingerprints are left."""

    texts: Sequence[str] = ()
    fingerprints: frozenset[str] = frozenset()

    def cover(self, texts: Sequence[str]) -> list[bool]:
        """For each text, whether it or a near-copy was seen. A fingerprint tells only of an equal key."""
        copied = has_copy(texts, self.texts)
        if not self.fingerprints:
            return copied
        return [
            found or not self.fingerprints.isdisjoint(_marks(text))
            for text, found in zip(texts, copied, strict=True)
        ]

    def to_stored(self) -> list[str]:
        return sorted(self.fingerprints.union(*map(_marks, self.texts)))


def _marks(text: str) -> tuple[str, str]:
    return fingerprint(text), fingerprint(copy_key(text))
