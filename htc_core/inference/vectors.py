"""The encoder's vectors that a model keeps, and what it knows by them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from htc_core.runs.layout import FAMILIARITY, TEXT_VECTORS
from htc_core.runs.model_id import write_card
from htc_core.runs.run import Run
from htc_core.scoring import familiarity
from htc_core.scoring.familiarity import Known
from htc_core.storage import atomic

# A row for each document of a split, for each unlabelled text, or for each label's wording.
VectorKind = Literal["train", "dev", "pool", "labels"]


def has_vectors(run: Run, kind: VectorKind = "train") -> bool:
    if not (file := run.model_folder / TEXT_VECTORS).exists():
        return False
    with run.reading(TEXT_VECTORS), safe_open(file, "numpy") as stored:
        return kind in list(stored.keys())


def _stored(folder: Path) -> dict[str, np.ndarray]:
    return load_file(folder / TEXT_VECTORS) if (folder / TEXT_VECTORS).exists() else {}


def save_vectors(folder: Path, vectors: Mapping[VectorKind, np.ndarray]) -> None:
    """Into a model's folder, beside the kinds that it has."""
    with atomic.replacing(folder / TEXT_VECTORS) as temporary:
        halves = {str(kind): np.ascontiguousarray(rows, np.float16) for kind, rows in vectors.items()}
        save_file(_stored(folder) | halves, temporary)


def load_vectors(run: Run, kind: VectorKind = "train") -> np.ndarray:
    """(rows, width)."""
    with run.reading(TEXT_VECTORS):
        return _stored(run.model_folder)[kind].astype(np.float32)


def open_known(run: Run, width: int) -> Known | None:
    """As it was stored, or else learned now. None for a model that was stopped before it had any vectors."""
    with run.reading(TEXT_VECTORS):
        stored = _stored(run.model_folder)
        train, dev, pool = (stored.get(kind, np.zeros((0, width))) for kind in ("train", "dev", "pool"))
        if (file := run.model_folder / FAMILIARITY).exists():
            return Known(familiarity.known_texts(train, pool), **load_file(file))
        tree, documents = run.taxonomy, run.documents("train") if len(train) else []
        names = stored.get("labels", np.zeros((len(tree), width)))
        names = names * np.isin(np.arange(len(tree)), run.model_card().rule.endings)[:, None]
        labels = [[tree.index(path) for path in document.labels] for document in documents]
        return familiarity.learn(train, labels, names, pool, dev)


def save_known(run: Run, known: Known) -> None:
    """This completes the model. Its answers gain their familiarity, so it gets a new id."""
    with atomic.replacing(run.model_folder / FAMILIARITY) as temporary:
        save_file({name: rows for name, rows in known._asdict().items() if name != "texts"}, temporary)
    write_card(run, run.model_folder, run.model_card(), finished=True)
