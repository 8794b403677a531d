"""Looking after the workspace's runs: renaming, deleting and importing them, and stopping their jobs."""

from pathlib import Path
from typing import BinaryIO

from htc_core.domain.errors import UserError
from htc_core.jobs.job import Job
from htc_core.runs import archive, layout
from htc_core.runs.run import Run
from htc_core.runs.tasks import Task
from htc_core.runs.workspace import Workspace
from htc_core.storage import atomic


def _require_idle(run: Run, workspace: Workspace) -> None:
    workspace.require_writable()
    run.require_present()
    if "manifest" in vars(run):  # it is the run that was shown, and not a later one of the same name
        run.require_unreplaced()
    if run.job.busy:
        raise UserError(f"The run {run.name!r} is training. Stop it first, or wait for it.")
    if any(Job(folder).busy for folder in (run.folder / layout.TASKS).glob("*/")):
        raise UserError(f"A job is using the run {run.name!r}. Stop it first, or wait for it.")


def rename(run: Run, name: str, workspace: Workspace) -> Run:
    target = workspace.run_folder(name)
    _require_idle(run, workspace)
    if target.exists() and not target.samefile(run.folder):
        raise UserError(f"There is already a run named {name!r}. Choose another name.")
    with atomic.writing(target):
        return Run(atomic.move(run.folder, target))


def delete(run: Run, workspace: Workspace) -> None:
    _require_idle(run, workspace)
    with atomic.writing(run.folder):
        atomic.remove_whole(run.folder)


def import_run(source: Path | BinaryIO, name: str, workspace: Workspace) -> Run:
    workspace.require_writable()
    return archive.import_run(source, name, workspace)


def stop(job: Job, workspace: Workspace) -> None:
    workspace.require_writable()
    job.require_present()
    job.request_stop()


def remove_results(task: Task, workspace: Workspace) -> None:
    workspace.require_writable()
    if task.busy:
        raise UserError("These results are still being worked out. Stop that first.")
    with atomic.writing(task.folder):
        atomic.remove(task.folder)
