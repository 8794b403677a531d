"""The choice of device. A job examines the machine, so that the server's process never holds a GPU."""

from pathlib import Path

import streamlit as st

from htc_core.domain.devices import Machine
from htc_core.domain.options import declarations
from htc_core.domain.settings import Settings
from htc_core.evaluation.html_report import table_html
from htc_core.runs.layout import RESULT
from htc_core.runs.tasks import Task
from htc_core.runs.workspace import Workspace
from htc_core.services import background
from htc_core.services.train.doctor import DoctorRequest, device_rows
from htc_core.ui.shell import frame, messages
from htc_core.ui.uploads.draft import Draft
from htc_core.ui.widgets import tasks
from htc_core.ui.widgets.text import literal

ALL_GPUS = "all"


def examination(workspace: Workspace, trial: bool) -> Task:
    return background.task_for(workspace, DoctorRequest(trial=trial))


@st.cache_resource(show_spinner="Looking for a GPU…")
def look_once(home: Path) -> None:
    """The machine may have changed since the server last ran."""
    workspace = Workspace(home)
    background.start(examination(workspace, trial=False), workspace)


def found(workspace: Workspace) -> Machine | None:
    """By the latest examination that has ended."""
    looks = [examination(workspace, trial) for trial in (False, True)]
    ended = [task for task in looks if (task.folder / RESULT).exists()]
    task = max(ended, key=lambda task: (task.folder / RESULT).stat().st_mtime, default=None)
    return task.read_record(task.folder / RESULT, Machine) if task else None


def choose(draft: Draft) -> tuple[str, int]:
    """The device, and the number of processes."""
    look_once(draft.workspace.home)
    look = examination(draft.workspace, trial=False)
    status = look.status() if look.started else None  # before the result, which is written first
    machine = found(draft.workspace)
    devices = {device.name: device.description for device in machine.devices} if machine else {}
    gpus = [name for name in devices if name != "cpu"]
    choices = {"auto": ": ".join(["Automatic", *list(devices.values())[:1]])}
    choices |= {name: f"{devices[name]} ({name})" for name in gpus} | {"cpu": devices.get("cpu", "CPU")}
    if len(gpus) > 1:
        choices[ALL_GPUS] = f"All {len(gpus)} GPUs"
    device = draft.option(
        st.selectbox, declarations(Settings)["device"], "auto", options=list(choices), format_func=choices.get
    )
    if status and status.active:
        _wait_for(look)
    elif status and not machine:
        st.warning(messages.markdown(f"The devices could not be examined. {status.message}"))
    if machine:
        _findings(machine)
    tasks.offer(examination(draft.workspace, trial=True), messages.TITLES["doctor"])
    return ("cuda", len(gpus)) if device == ALL_GPUS else (device, 1)


@st.fragment(run_every=1)
def _wait_for(look: Task) -> None:
    if not (look.started and look.status().active):
        st.rerun()
    st.caption("Looking for a GPU…")


def _findings(machine: Machine) -> None:
    gpus = [
        f"{device.description} ({device.precision})" for device in machine.devices if device.name != "cpu"
    ]
    st.caption(
        literal(
            f"GPU found: {', '.join(gpus)}." if gpus else "No GPU was found, so training runs on the CPU."
        )
    )
    frame.warnings(machine.problems)
    if any(device.works is not None for device in machine.devices):
        st.html(table_html(device_rows(machine)))
