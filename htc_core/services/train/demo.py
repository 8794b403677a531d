"""The demo run, which an empty workspace trains by itself."""

from pathlib import Path
from typing import Any

from filelock import FileLock

from htc_core.datasets.demo import DEMO_EPOCHS, DEMO_NAME
from htc_core.domain.settings import Preset, Settings
from htc_core.runs.run import Run
from htc_core.runs.workspace import Workspace
from htc_core.services import manage
from htc_core.services.train import training
from htc_core.services.train.planning import TrainRequest


def demo_defaults(preset: Preset | None) -> dict[str, Any]:
    return {"epochs": min(DEMO_EPOCHS, Settings(preset=preset).epochs)}


def demo_request(from_run: Path | None = None, **settings: Any) -> TrainRequest:
    defaults = demo_defaults(settings.get("preset"))
    return TrainRequest(demo=True, settings=Settings(**defaults | settings), from_run=from_run)


def start_demo(workspace: Workspace, encoder: str | None = None) -> Run:
    """Start the demo unless there is one, or start a failed one again with another `encoder`."""
    workspace.require_writable()
    demo = Run(workspace.run_folder(DEMO_NAME))
    with FileLock(workspace.own_folder("queue") / "demo"):
        if demo.exists:
            if encoder is None or not demo.job.status().encoder_failed:
                return demo
            manage.delete(demo, workspace)
        return training.start(demo_request(encoder=encoder), workspace.free_name(DEMO_NAME), workspace)


def pause_demo(workspace: Workspace) -> None:
    """It gives way to a person's own work, and can be resumed."""
    demo = Run(workspace.run_folder(DEMO_NAME))
    if not workspace.read_only and demo.exists and demo.job.busy:
        demo.job.request_stop()
