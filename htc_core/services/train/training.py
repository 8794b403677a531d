"""Training a run, in this process or in one of its own, and going on with one that was stopped."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from htc_core.domain.errors import Stopped, UserError, count
from htc_core.domain.messages import action, argument
from htc_core.domain.progress import SILENT, Listener
from htc_core.jobs.launcher import launch
from htc_core.runs import creation, layout, replacement
from htc_core.runs.leftovers import clear_leftovers
from htc_core.runs.pretraining import Pretraining
from htc_core.runs.run import Run
from htc_core.runs.workspace import Workspace, safe_name
from htc_core.services.train.inputs import TrainingInputs
from htc_core.services.train.planning import TrainRequest, final_settings, plan
from htc_core.storage import atomic
from htc_core.training.ranks import is_follower
from htc_core.training.training_job import execute


class TrainingStopped(Stopped):
    """Says how to go on."""

    def __init__(self, folder: Path, cause: Stopped) -> None:
        replacing = (folder / layout.REPLACEMENT).exists()
        kept = " The earlier model stays until the new one has finished." if replacing else ""
        super().__init__(f"Stopped on request.{kept} To go on: {action('resume', folder)}")
        self.folder, self.by_signal = folder, cause.by_signal


def train(
    request: TrainRequest, out: Path | None = None, overwrite: bool = False, listener: Listener = SILENT
) -> Run:
    """In this process, into `out` or else into the workspace. Returns only a finished run."""
    workspace = Workspace()
    if out:
        out = out.expanduser()
        if (parent := request.parent()) and parent.folder.resolve() == out.resolve():
            raise UserError(
                f"A run cannot replace the one it starts from, {parent.name!r}. "
                f"Choose another folder with {argument('out')}."
            )
        creation.require_free(out, overwrite)
    blueprint, stem = _prepare(request, None, listener)
    run = Run(out or workspace.home / workspace.free_name(safe_name(stem)))
    with atomic.writing(run.folder):
        run.folder.mkdir(parents=True, exist_ok=True)
    clear_leftovers(workspace)
    with run.job.locked():
        creation.require_free(run.folder, overwrite)
        _carry_on(run, creation.create(run, blueprint), None, listener)
    return Run(run.folder)


def _prepare(
    request: TrainRequest, inputs: TrainingInputs | None, listener: Listener
) -> tuple[creation.Blueprint, str]:
    """The new run, and a name for it."""
    settings, inputs = final_settings(request), inputs or request.read()
    data = inputs.data
    documents = f"{count(len(data.documents), 'document')}, " * bool(data.documents)
    listener.note(f"{data.name}: {documents}{count(len(data.taxonomy), 'label')}")
    for line in data.reading:
        listener.note(line)
    found = plan(inputs, settings, request.parent())
    for line in found.splits.notes:
        listener.note(line)
    if found.descent:
        listener.note(str(found.descent[1]))
    if not request.demo:  # whose corpus nobody can mend
        listener.warn(*found.warnings)
    return found.blueprint(settings), data.stem


def resume(name: str | Path, device: str | None = None, listener: Listener = SILENT) -> Run | Pretraining:
    """In this process: a run, the one that is to replace it, or a pre-training."""
    alone = Pretraining(Path(name).expanduser())
    if alone.exists:
        if alone.status().state != "finished":
            with alone.locked(), saying_how_to_go_on(alone.folder):
                execute(alone, device, listener)
        return alone
    run = Workspace().find(name)
    new = Run(run.folder / layout.REPLACEMENT, run.name)
    if new.exists or run.job.status().state != "finished":
        with run.job.locked():
            _carry_on(run, new if new.exists else run, device, listener)
    return Run(run.folder)


def _carry_on(run: Run, trained: Run, device: str | None, listener: Listener) -> None:
    """What is `trained` is the run itself, or its replacement."""
    replaces = trained.folder != run.folder
    try:
        with saying_how_to_go_on(run.folder):
            if trained.job.stored_status().state != "finished":
                execute(trained, device, listener)
    except Exception as error:
        if replaces and not isinstance(error, Stopped) and not trained.job.checkpoint_file.exists():
            atomic.remove(trained.folder)  # there is nothing to go on from
        raise
    if replaces:
        replacement.promote(run.job)


@contextmanager
def saying_how_to_go_on(folder: Path) -> Iterator[None]:
    try:
        yield
    except Stopped as stop:
        raise TrainingStopped(folder, stop) from None


def followed(device: str) -> bool:
    """Under torchrun, every process but the first only helps with the steps. True if this one did."""
    if is_follower():
        from htc_core.training.trainer import follow

        follow(device)
    return is_follower()


def start(
    request: TrainRequest,
    name: str,
    workspace: Workspace,
    processes: int = 1,
    inputs: TrainingInputs | None = None,
) -> Run:
    """In a process of its own. `inputs` are the request's, where they have been read already.

    The same request under the same name, as from a double click, gives the run that is under way.
    """
    workspace.require_writable()
    run, (blueprint, _) = Run(workspace.run_folder(name)), _prepare(request, inputs, SILENT)

    def prepare() -> bool:
        if run.exists and run.job.working and run.manifest.is_like(blueprint.manifest):
            return False
        try:
            creation.require_free(run.folder, overwrite=False)
        except UserError:
            raise UserError(f"There is already a run named {name!r}. Choose another name.") from None
        with run.job.locked():
            creation.create(run, blueprint)
        return True

    with atomic.writing(run.folder):
        run.folder.mkdir(parents=True, exist_ok=True)
    try:
        launch(run.job, workspace.home, prepare, processes)
    except UserError:
        if all(entry.name in layout.LOCAL for entry in run.folder.iterdir()):
            with suppress(OSError):
                atomic.remove(run.folder)
        raise
    return run


def start_again(run: Run, workspace: Workspace) -> None:
    """`resume`, in a process of its own."""
    workspace.require_writable()
    status = run.job.status()
    launch(
        run.job, workspace.home, lambda: status.state != "finished" and not run.job.working, status.processes
    )
