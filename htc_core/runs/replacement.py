"""Putting a run that was made in a folder's `replacement/` in the place of that folder's own.

Renaming it to `replacement.done/` decides the matter. Whoever next opens the run completes the move.
"""

from htc_core.jobs.job import Job
from htc_core.runs import layout
from htc_core.storage import atomic

_CLEARED = "cleared"  # says that the old run's files have gone
_WAIT_SECONDS = 60


def promote(job: Job) -> None:
    with atomic.writing(job.folder):
        atomic.move(job.folder / layout.REPLACEMENT, job.folder / layout.INCOMING)
    settle(job)


def settle(job: Job) -> None:
    incoming = job.folder / layout.INCOMING
    if not incoming.exists():
        return
    with job.locked(layout.INCOMING_LOCK, _WAIT_SECONDS), atomic.writing(job.folder):
        if (incoming / layout.MANIFEST).exists():
            if not (incoming / _CLEARED).exists():
                for name in layout.CONTENTS - {layout.MANIFEST}:
                    atomic.remove(job.folder / name)
                (incoming / _CLEARED).touch()
            for name in sorted(layout.CONTENTS, key=lambda name: name == layout.MANIFEST):
                if (incoming / name).exists():
                    atomic.move(incoming / name, job.folder / name)
        atomic.remove(incoming)
