"""A folder in which a process reports on its work. No server has to stay alive for it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from htc_core.domain.errors import UserError
from htc_core.jobs import layout
from htc_core.jobs.status import Status
from htc_core.storage import atomic
from htc_core.storage.folder import RecordFolder
from htc_core.storage.locks import is_held


class Job(RecordFolder):
    @property
    def status_file(self) -> Path:
        return self.folder / layout.STATUS

    @property
    def working(self) -> bool:
        return is_held(self.folder / layout.LOCK)

    @property
    def busy(self) -> bool:
        """Whether a process is being started, or works here. It locks before its launcher lets go."""
        return is_held(self.folder / layout.LAUNCH_LOCK) or self.working

    def status(self) -> Status:
        status = self.stored_status()
        if status.active and not self.busy:
            status = self.stored_status()  # the job may have ended properly in the meantime
            if status.active:
                message = "The process ended without finishing."
                return status.model_copy(update={"state": "interrupted", "message": message})
        return status

    def stored_status(self) -> Status:
        with self.reading(layout.STATUS):
            return Status.model_validate_json(atomic.read_bytes(self.status_file))

    def write_status(self, status: Status) -> None:
        atomic.write_text(self.status_file, status.model_dump_json(indent=2))

    @contextmanager
    def locked(self, name: str = layout.LOCK, seconds: float = 0.5) -> Iterator[None]:
        """Be the one process that may change this folder, or the part of it that another lock guards."""
        self.require_present()  # a lock would make the folder again
        lock = FileLock(self.folder / name, timeout=seconds)
        with atomic.writing(self.folder):
            try:
                lock.acquire()
            except Timeout:
                raise UserError(
                    f"The run {self.name!r} is training. Stop it first, or wait for it."
                ) from None
        try:
            yield
        finally:
            lock.release()

    def request_stop(self) -> None:
        with atomic.writing(self.folder):
            (self.folder / layout.STOP).touch()

    @property
    def stop_requested(self) -> bool:
        return (self.folder / layout.STOP).exists()

    def tidy(self) -> None:
        """Remove what an ended job left behind."""
        for leftover in (self.folder / layout.STOP, *self.folder.glob(f".*{atomic.PARTIAL}")):
            atomic.remove(leftover)


class TrainingJob(Job):
    """One that also has a checkpoint and curves."""

    def __init__(self, folder: Path, name: str | None = None) -> None:
        super().__init__(folder, name)
        self.checkpoint_file = folder / layout.CHECKPOINT
        self._metrics_file = folder / layout.METRICS

    def metrics(self) -> list[dict[str, Any]]:
        """The curves' points. A line that is still being written is left out."""
        with self.reading(layout.METRICS):
            if not self._metrics_file.exists():
                return []
            return [json.loads(line) for line in self._metrics_file.read_bytes().split(b"\n")[:-1]]

    def append_metrics(self, point: dict[str, Any]) -> None:
        with self._metrics_file.open("a", encoding="utf-8") as file:
            file.write(atomic.json_line(point))

    def cut_metrics(self, points: int) -> None:
        kept = self._metrics_file.read_bytes().split(b"\n")[:-1][:points] if points else []
        atomic.write_text(self._metrics_file, "".join(f"{line.decode()}\n" for line in kept))
