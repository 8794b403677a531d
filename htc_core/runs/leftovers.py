"""Clearing the workspace of what nobody will come back for."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from htc_core.domain.errors import UserError
from htc_core.runs import layout
from htc_core.runs.tasks import Task
from htc_core.runs.workspace import Workspace
from htc_core.storage import atomic

KEPT_DAYS = 7  # for uploads and forms, from their last use


def clear_leftovers(workspace: Workspace) -> None:
    """Never fails: whatever cannot go now goes another time."""
    home, now = workspace.home, time.time()

    def clear(paths: Iterable[Path], seconds: float, spared: frozenset[Path] = frozenset()) -> None:
        for path in list(paths):
            with suppress(OSError):
                if now - path.stat().st_mtime > seconds and path not in spared:
                    atomic.remove(path)

    clear(home.glob(".drafts/*"), KEPT_DAYS * 86_400)
    clear(home.glob(".uploads/*/*"), KEPT_DAYS * 86_400, _still_needed(workspace))
    clear(home.glob(".imports/*"), atomic.STALE_SECONDS)
    clear(home.glob(f".*{atomic.PARTIAL}/"), atomic.STALE_SECONDS)  # what could not go of a deleted run
    for folder in (
        home / ".uploads",
        home / ".drafts",
        *(run.folder for run in workspace.runs() if not run.job.busy),
    ):
        clear(folder.rglob(f".*{atomic.PARTIAL}"), atomic.STALE_SECONDS)
    for folder in home.glob(".uploads/*/"):
        with suppress(OSError):
            folder.rmdir()  # only if it is empty


def _still_needed(workspace: Workspace) -> frozenset[Path]:
    """The files of tasks that may yet be started again."""
    needed = set()
    for order in workspace.home.glob(f"*/{layout.TASKS}/*/{layout.ORDER}"):
        with suppress(UserError):
            if not (task := Task(order.parent)).finished and task.order.request.get("source"):
                needed.add(Path(task.order.request["source"]))
    return frozenset(needed)
