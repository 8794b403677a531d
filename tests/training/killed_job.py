"""`htc` in a process of its own, with a checkpoint at every chance, that is killed outright."""

import multiprocessing
import os
import signal
import sys

from htc_core import cli
from htc_core.training import checkpoints
from htc_core.training.progress import Progress


def _work(phase, reports, arguments, environment):
    os.environ.update(environment)
    sys.argv, checkpoints.CHECKPOINT_SECONDS, advance = ["htc", *arguments], 0, Progress.advance

    def advance_or_die(self, reported, *rest):
        nonlocal reports
        reports -= reported == phase
        if not reports:
            os.kill(os.getpid(), signal.SIGKILL)
        advance(self, reported, *rest)

    Progress.advance = advance_or_die
    cli.main()


def kill_at(phase, reports, *arguments):
    """At the Nth report from one phase. The libraries are imported once, for all such processes."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["htc_core.training.trainer", "transformers.models.bert.modeling_bert"])
    process = context.Process(
        target=_work, args=(phase, reports, list(map(str, arguments)), dict(os.environ))
    )
    process.start()
    process.join(200)
    assert process.exitcode == -signal.SIGKILL
