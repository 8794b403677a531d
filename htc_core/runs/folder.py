"""A run folder: the only truth about a model and about the job that trains it."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from htc_core.data.documents import Document
from htc_core.data.splits import SplitName, Splits
from htc_core.errors import UserError, first_line
from htc_core.runs import files
from htc_core.runs.records import FORMAT_VERSION, Keyword, Manifest, ModelCard, Status
from htc_core.taxonomy import LabelPath, Taxonomy

MANIFEST = "manifest.json"
LOG = "train.log"
LOCK = "job.lock"
STOP = "stop"


def is_held(lock: Path) -> bool:
    """Whether a living process holds the lock. The system frees it however the process ends."""
    if not lock.exists():
        return False
    try:
        with FileLock(lock, timeout=0.05, poll_interval=0.01):  # another look may hold it for a moment
            return False
    except Timeout:
        return True
    except OSError:  # a read-only folder
        return False


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.checkpoint_file = folder / "checkpoint.safetensors"
        self.predictions_file = folder / "predictions.jsonl"
        self._keywords_file = folder / "keywords.json"
        self._metrics_file = folder / "metrics.jsonl"
        self._status_file = folder / "status.json"

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    @contextmanager
    def reading(self, what: str) -> Iterator[None]:
        """Report any failure to make sense of the run's `what` as damage."""
        try:
            yield
        except UserError:
            raise
        except Exception as error:
            raise UserError(
                f"The run {self.name!r} is damaged: its {what} cannot be read ({first_line(error)}). "
                "Restore it from a copy, or train it again."
            ) from error

    @cached_property
    def manifest(self) -> Manifest:
        with self.reading(MANIFEST):
            stored = json.loads((self.folder / MANIFEST).read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise UserError(
                    f"The run {self.name!r} has format {stored['format_version']}, newer than this release's "
                    f"{FORMAT_VERSION}. Upgrade HTC Lens to open it."
                )
            return Manifest.model_validate(stored)

    @cached_property
    def taxonomy(self) -> Taxonomy:
        with self.reading("taxonomy.json"):
            return Taxonomy.from_json(json.loads((self.folder / "taxonomy.json").read_bytes()))

    def documents(self, split: SplitName) -> list[Document]:
        with self.reading(f"{split} split"):
            rows = files.read_lines(self.folder / "splits" / f"{split}.jsonl")
            if len(rows) != self.manifest.data.documents[split]:
                raise ValueError("documents are missing")
            return [Document.from_json(row) for row in rows]

    def splits(self) -> Splits:
        return Splits(self.documents("train"), self.documents("dev"), self.documents("test"), self.taxonomy)

    # The job

    def status(self) -> Status:
        status = self._stored_status()
        if status.active and not is_held(self.folder / LOCK):
            status = self._stored_status()  # the job may have ended properly in the meantime
            if status.active:
                message = "The training process ended without finishing."
                return status.model_copy(update={"state": "interrupted", "message": message})
        return status

    def _stored_status(self) -> Status:
        with self.reading("status.json"):
            return Status.model_validate_json(self._status_file.read_bytes())

    def write_status(self, status: Status) -> None:
        files.write_text(self._status_file, status.model_dump_json(indent=2))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the one process that may change this run."""
        lock = FileLock(self.folder / LOCK, timeout=0.5)
        try:
            lock.acquire()
        except Timeout:
            raise UserError(f"The run {self.name!r} is training. Stop it first, or wait for it.") from None
        try:
            yield
        finally:
            lock.release()

    def request_stop(self) -> None:
        (self.folder / STOP).touch()

    @property
    def stop_requested(self) -> bool:
        return (self.folder / STOP).exists()

    def tidy(self) -> None:
        """Remove what an ended job left behind."""
        for leftover in (self.folder / STOP, *self.folder.glob(f".*{files.PARTIAL}")):
            leftover.unlink(missing_ok=True)

    def metrics(self) -> list[dict[str, Any]]:
        """The curves' points. A line that is still being written is left out."""
        with self.reading("metrics.jsonl"):
            if not self._metrics_file.exists():
                return []
            return [json.loads(line) for line in self._metrics_file.read_bytes().split(b"\n")[:-1]]

    def append_metrics(self, point: dict[str, Any]) -> None:
        with self._metrics_file.open("a", encoding="utf-8") as file:
            file.write(files.json_line(point))

    def cut_metrics(self, points: int) -> None:
        kept = self._metrics_file.read_bytes().split(b"\n")[:-1][:points] if points else []
        files.write_text(self._metrics_file, "".join(f"{line.decode()}\n" for line in kept))

    # The best model, and what was worked out from it

    @property
    def model_folder(self) -> Path:
        current, previous = self.folder / "model", self.folder / "model.previous"
        return previous if previous.is_dir() and not current.is_dir() else current

    @property
    def has_model(self) -> bool:
        return self.model_folder.is_dir()

    @contextmanager
    def replacing_model(self) -> Iterator[Path]:
        """A folder to save into. At every moment the run has one whole model, the old or the new."""
        current, previous, new = (self.folder / name for name in ("model", "model.previous", "model.new"))
        shutil.rmtree(new, ignore_errors=True)
        new.mkdir()
        try:
            yield new
            for file in filter(Path.is_file, new.rglob("*")):
                files.sync(file)
            self.predictions_file.unlink(missing_ok=True)
            if current.is_dir():
                shutil.rmtree(previous, ignore_errors=True)
                current.rename(previous)
            new.rename(current)
            shutil.rmtree(previous, ignore_errors=True)
        finally:
            shutil.rmtree(new, ignore_errors=True)

    def model_card(self) -> ModelCard:
        with self.reading("model/card.json"):
            return ModelCard.model_validate_json((self.model_folder / "card.json").read_bytes())

    @property
    def has_results(self) -> bool:
        """Whether the dashboard can show the run. The predictions are written last."""
        return self.predictions_file.exists()

    def predicted_paths(self) -> list[tuple[LabelPath, ...]]:
        """For each held-out document."""
        with self.reading("predictions.jsonl"):
            rows = files.read_lines(self.predictions_file)
            if len(rows) != self.manifest.data.documents[self.manifest.data.held_out]:
                raise ValueError("predictions are missing")
            return [tuple(tuple(entry["path"]) for entry in row["paths"]) for row in rows]

    def keywords(self) -> dict[LabelPath, list[Keyword]]:
        with self.reading("keywords.json"):
            labels = json.loads(self._keywords_file.read_bytes())["labels"]
            return {tuple(label["path"]): [Keyword(**word) for word in label["keywords"]] for label in labels}

    def write_keywords(self, keywords: dict[LabelPath, list[Keyword]]) -> None:
        labels = [
            {"path": list(path), "keywords": [word.model_dump() for word in words]}
            for path, words in keywords.items()
        ]
        files.write_text(self._keywords_file, files.json_line({"labels": labels}))
