"""The command that does the same in a terminal. It is only ever shown, never run."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from htc_core.domain.read_options import flag_values
from htc_core.domain.settings import PRESETS
from htc_core.services.train.planning import TrainRequest


def command_text(arguments: Sequence[str], processes: int = 1) -> str:
    """As a person would type it in this system's shell."""
    start = ["htc"] if processes == 1 else ["torchrun", f"--nproc-per-node={processes}", "-m", "htc_core"]
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)([*start, *arguments])


def train_arguments(request: TrainRequest, out: Path) -> list[str]:
    """What follows `htc`."""
    settings = {"preset": request.settings.preset} | request.settings.changes()
    if (
        "learning_rate" not in PRESETS[request.settings.preset]
    ):  # even the usual rate, which a wide encoder would not get
        settings["learning_rate"] = request.settings.given_rate
    settings = {
        f"no_{name}" if value is False else name: value is False or value for name, value in settings.items()
    }
    if request.demo:
        settings["epochs"] = request.settings.epochs  # the demo has a default of its own
    return [
        *(["demo"] if request.demo else ["train"]),
        *([] if request.data is None else [str(request.data)]),
        *_flags(
            {
                name: getattr(request, name)
                for name in ("dev", "test", "taxonomy", "index", "pool", "unlabelled")
            }
        ),
        *_flags(asdict(request.options) | settings | {"from_run": request.from_run, "out": out}),
    ]


def _flags(options: dict[str, object]) -> list[str]:
    """Values are joined to their flags, so that none can be taken for a flag."""
    return [
        flag if value is True else f"{flag}={value}"
        for flag, value in flag_values(options)
        if value is not None and value is not False
    ]
