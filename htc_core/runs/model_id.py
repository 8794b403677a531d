"""A model's one id. It is a digest of the model's files, so it stays when the run is renamed or copied."""

import hashlib
from pathlib import Path

from htc_core.domain.errors import UserError
from htc_core.runs import layout
from htc_core.runs.records import ModelCard
from htc_core.runs.run import Run
from htc_core.storage import atomic


def _checksums(run: Run, model: Path, finished: bool) -> dict[str, str]:
    names = [layout.WEIGHTS, layout.LABEL_VECTORS, layout.SPELLING, layout.LEXICON]
    if finished:  # training adds to these until then
        names += [layout.TEXT_VECTORS, layout.FAMILIARITY]
    files = [run.folder / name for name in (layout.MANIFEST, layout.TAXONOMY, layout.INDEX)]
    files += [model / name for name in names]
    found = {}
    for file in filter(Path.is_file, [*files, *sorted((model / layout.ENCODER).iterdir())]):
        with file.open("rb") as content:
            found[file.name] = hashlib.file_digest(content, "sha256").hexdigest()
    return found


def write_card(run: Run, model: Path, card: ModelCard, finished: bool = False) -> None:
    """Into the folder `model`, once the files that it stands for are there."""
    card = card.model_copy(update={"id": "", "checksums": _checksums(run, model, finished)})
    card.id = hashlib.sha256(card.model_dump_json().encode()).hexdigest()[:12]
    atomic.write_text(model / layout.CARD, card.model_dump_json())


def require_whole(run: Run, card: ModelCard) -> None:
    """While another run is being copied over this one, the folder holds some files of each."""
    with run.reading("model"):
        found = _checksums(run, run.model_folder, finished=True)
    if other := next(
        (name for name, checksum in card.checksums.items() if found.get(name) != checksum), None
    ):
        raise UserError(
            f"The run {run.name!r} is damaged, or is still being copied: its {other} is not this model's."
        )
