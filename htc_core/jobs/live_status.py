"""The status of the job that this process is carrying out."""

import time
from typing import Any

from htc_core.domain.errors import Stopped
from htc_core.domain.progress import SILENT, Listener
from htc_core.jobs.job import Job
from htc_core.jobs.status import Status

WRITE_SECONDS = 0.5


class LiveStatus(Listener):
    """Stores each change in the job's folder, and passes it on to whoever waits for the job."""

    def __init__(self, job: Job, listener: Listener = SILENT) -> None:
        self.job = job
        self.status = Status()
        self._listener = listener
        self._written = 0.0
        self._first: tuple[float, float] | None = None  # when a share was first reported, and which

    def set(self, **changes: Any) -> None:
        self.status = status = self.status.model_copy(update=changes)
        self._written = time.monotonic()
        self.job.write_status(status)
        if status.active and (status.phase != "waiting" or status.detail):
            self._listener.report(status.activity, status.progress, status.seconds_left)

    def note(self, text: str) -> None:
        self._listener.note(text)
        self.set(notices=[*self.status.notices, text])

    def warn(self, *texts: str) -> None:
        self._listener.warn(*texts)
        self.set(notices=[*self.status.notices, *texts])

    def report(self, activity: str, share: float, seconds_left: float | None = None) -> None:
        now = time.monotonic()
        self._first = self._first or (now, share)
        if now - self._written < WRITE_SECONDS and activity == self.status.detail:
            return
        self._stop_if_asked()
        spent, done = now - self._first[0], share - self._first[1]
        left = spent / done * (1 - share) if done > 0 else None
        self.set(detail=activity, progress=min(share, 1), seconds_left=left)

    def waiting(self, ahead: str) -> None:
        self._stop_if_asked()
        self.set(detail=f"after {ahead}")

    def _stop_if_asked(self) -> None:
        if self.job.stop_requested:
            raise Stopped
