"""A training job: wait for the device, train, and work out the results."""

import os
from typing import TYPE_CHECKING

from htc_core.domain.errors import Stopped, UserError
from htc_core.domain.progress import SILENT, Listener
from htc_core.evaluation.predicted_documents import held_out_predictions, unlearned
from htc_core.jobs.attempt import attempt
from htc_core.jobs.queue import turn
from htc_core.jobs.status import Score
from htc_core.runs import layout
from htc_core.runs.pretraining import Pretraining
from htc_core.runs.run import Run
from htc_core.runs.workspace import Workspace
from htc_core.scoring.metrics import f1_scores
from htc_core.storage import atomic
from htc_core.training.progress import Progress

if TYPE_CHECKING:
    from htc_core.training.process_group import ProcessGroup


def execute(work: Run | Pretraining, device: str | None = None, listener: Listener = SILENT) -> None:
    """Train a job whose lock this process holds, from wherever it stands. May raise `Stopped`."""
    job = work.job if isinstance(work, Run) else work
    progress, stop = Progress(job, listener), None
    with attempt(progress):
        from htc_core.training.process_group import assemble

        with assemble(device or work.settings.device) as group:
            progress.set(processes=group.size)
            try:
                with turn(Workspace().queue_folder(), job.name, _devices(group), progress.waiting):
                    _fit(work, group, progress)
            except Stopped as error:
                stop = error
            group.share(None)  # lets the other processes go; after a failure their launcher ends them
        if stop:
            raise stop
    for needed_until_now in (job.checkpoint_file, job.folder / layout.START):
        atomic.remove(needed_until_now)


def _fit(work: Run | Pretraining, group: "ProcessGroup", progress: Progress) -> None:
    from htc_core.training import trainer
    from htc_core.training.results import write_results

    if isinstance(work, Pretraining):
        trainer.fit_encoder(work, group, progress)
        return
    try:
        lower = trainer.fit(work, group, progress)
    except (Stopped, UserError) as error:
        if work.has_model and progress.status.phase != "loading" and not atomic.is_disk_full(error):
            write_results(work, str(group.device), progress, final=False)  # to inspect
            progress.set(held_out=_score(work))
        raise
    group.release()
    write_results(work, str(group.device), progress, final=True, lower=lower)
    progress.set(held_out=_score(work))


def _score(run: Run) -> Score | None:
    scored = unlearned(run, held_out_predictions(run))
    return Score.of(f1_scores(scored.gold, scored.predicted)) if scored.documents else None


def _devices(group: "ProcessGroup") -> list[str]:
    if group.device.type == "cuda" and group.size > 1:
        return [f"cuda:{index}" for index in range(int(os.environ.get("LOCAL_WORLD_SIZE", group.size)))]
    return [str(group.device)]
