"""A run as a zip file, and back."""

import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePath, PurePosixPath
from typing import BinaryIO

from safetensors import safe_open

from htc_core.domain.errors import UserError, first_line
from htc_core.files import limits
from htc_core.runs import layout
from htc_core.runs.run import Run
from htc_core.runs.workspace import Workspace, safe_name
from htc_core.storage import atomic
from htc_core.storage.atomic import PARTIAL

UPLOAD_MEGABYTES = 5000
UNPACKED_MEGABYTES = 20_000
MOST_FILES = 1000


def _travels(path: PurePath) -> bool:
    """Other files' rows are no part of the model, and a stranger must not choose what a task reads."""
    return path.parts[0] not in (*layout.LOCAL, layout.TASKS) and not path.name.endswith((PARTIAL, ".lock"))


def export_run(run: Run, target: Path | BinaryIO) -> None:
    run.require_present()
    if run.job.status().active:
        raise UserError(f"The run {run.name!r} is training. Stop it first, or wait for it.")
    with (
        run.reading("folder"),
        zipfile.ZipFile(target, "w") as archive,
    ):  # not compressed: weights hardly shrink
        for file in sorted(filter(Path.is_file, run.folder.rglob("*"))):
            if _travels(path := file.relative_to(run.folder)) and not file.is_symlink():
                archive.write(file, Path(run.name, path))


def import_run(source: Path | BinaryIO, name: str, workspace: Workspace) -> Run:
    """Unpack the zip file called `name` into the workspace, under a run name that is free."""
    with tempfile.TemporaryDirectory(dir=workspace.own_folder("imports")) as scratch:
        try:
            with zipfile.ZipFile(source) as archive:
                run = Run(_unpack(archive, name, Path(scratch)))
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError) as error:
            raise UserError(f"{name} cannot be unpacked ({first_line(error)}). Download it again.") from None
        _require_whole(run, name)
        return Run(atomic.move(run.folder, workspace.home / workspace.free_name(run.name)))


def _require_whole(run: Run, name: str) -> None:
    run.splits()
    if run.job.status().state != "finished" and not run.has_model and not run.has_results:
        return  # it was stopped early, and can be resumed
    model, encoder = run.model_folder, run.model_folder / layout.ENCODER
    weights = [model / layout.WEIGHTS, model / layout.LABEL_VECTORS]
    weights += list(encoder.glob("*.safetensors")) or [encoder / "model.safetensors"]
    for file in (*weights, model / layout.CARD, encoder / "config.json", encoder / "tokenizer.json"):
        if not file.is_file():
            missing = file.relative_to(run.folder).as_posix()
            raise UserError(f"{name} lacks part of the model: it has no {missing}. Download the run again.")
    for file in weights:
        with run.reading(file.name), safe_open(file, "numpy"):  # checks the header against the size
            pass
    run.model_card()


def _unpack(archive: zipfile.ZipFile, name: str, scratch: Path) -> Path:
    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    size = sum(entry.file_size for entry in entries)  # zipfile never yields more than an entry declares
    remedy = "Choose a zip file that HTC Lens made from a run."
    limits.enforce(name, len(entries), MOST_FILES, "files", remedy)
    limits.enforce(name, size // limits.MEGABYTE, UNPACKED_MEGABYTES, "MB of data", remedy)
    if size > shutil.disk_usage(scratch).free:
        raise UserError(
            f"{name} needs {size // limits.MEGABYTE:,} MB, more than the disk has free. Free some."
        )
    paths = {entry: PurePosixPath(entry.filename) for entry in entries}
    for entry, path in paths.items():
        if path.is_absolute() or ".." in path.parts or "\\" in entry.filename or ":" in entry.filename:
            raise UserError(f"{name} holds {entry.filename!r}, which would lie outside the run. {remedy}")
    tops = [path.parent for path in paths.values() if path.name == layout.MANIFEST and len(path.parts) <= 2]
    if len(tops) != 1:
        raise UserError(f"{name} does not hold exactly one run with a {layout.MANIFEST}. {remedy}")
    folder = scratch / (tops[0].name or safe_name(Path(name).stem))
    for entry, path in paths.items():
        if tops[0] in path.parents and _travels(path.relative_to(tops[0])):
            target = folder / path.relative_to(tops[0])
            target.parent.mkdir(parents=True, exist_ok=True)
            with archive.open(entry) as packed, target.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
    return folder
