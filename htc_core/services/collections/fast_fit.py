"""A collection's encoder, and its model as it is now. Torch is imported late."""

from pathlib import Path
from typing import TYPE_CHECKING

from htc_core.collection.store import Store
from htc_core.domain.progress import Listener

if TYPE_CHECKING:
    from htc_core.teaching.cached_encoder import CachedEncoder
    from htc_core.teaching.fitted_collection import FittedCollection

JUDGING = "Judging each label by the other texts"


def open_encoder(
    store: Store, device: str = "auto", keeps: bool = True, saved: Path | None = None
) -> "CachedEncoder":
    """`saved` is a copy of the collection's encoder, to open in its place."""
    from htc_core.teaching.cached_encoder import CachedEncoder

    return CachedEncoder(store.facts.settings.replacing(device=device), store.vector_file, keeps, saved)


def fit_now(store: Store, device: str, listener: Listener, saved: Path | None = None) -> "FittedCollection":
    from htc_core.teaching.fitted_collection import FittedCollection

    encoder = open_encoder(store, device, saved=saved)
    return FittedCollection(encoder, store.state(), tick=listener.tick("Encoding the texts"))
