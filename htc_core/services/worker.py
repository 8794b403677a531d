"""The process that a launched job runs in. It is given the job's folder, whose status gets the outcome."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from htc_core.domain.errors import Stopped, UserError, printable
from htc_core.domain.messages import for_terminal
from htc_core.runs import layout
from htc_core.runs.run import Run
from htc_core.runs.tasks import Task
from htc_core.services import background
from htc_core.services.train import training
from htc_core.training.training_job import execute


def set_up_process() -> None:
    """Before torch is imported, in a process that is ours. The library leaves a user's own alone."""
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # Torch's idle threads spin by default, which slows it several times over beside a busy browser.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    # Each new shape of batch adds oneDNN kernels, and the usual 1,024 of them take about 900 MB.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "128")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "128")  # torch's cache around oneDNN's


def work(folder: Path) -> None:
    if (folder / layout.ORDER).exists():
        background.carry_out(Task(folder))
    elif not training.followed((run := Run(folder)).settings.device):
        with run.job.locked():
            execute(run)


if __name__ == "__main__":
    set_up_process()
    try:
        with suppress(Stopped):
            work(Path(sys.argv[1]))
    except UserError as error:
        sys.exit(printable(for_terminal(error.message)))
