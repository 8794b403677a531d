"""`htc`, with a checkpoint at every chance, that is killed outright at the Nth report from one phase."""

import os
import signal
import sys

from htc_core import cli
from htc_core.training import checkpoints
from htc_core.training.progress import Progress

phase, reports = sys.argv.pop(1), int(sys.argv.pop(1))
checkpoints.CHECKPOINT_SECONDS = 0
advance = Progress.advance


def advance_or_die(self, reported, *rest):
    global reports
    reports -= reported == phase
    if not reports:
        os.kill(os.getpid(), signal.SIGKILL)
    advance(self, reported, *rest)


Progress.advance = advance_or_die
cli.main()
