"""Starting a task from a page, and following it."""

import streamlit as st

from htc_core.jobs.job import Job
from htc_core.jobs.status import Status, duration
from htc_core.runs.tasks import Task
from htc_core.services import background, manage
from htc_core.ui.auth import policy
from htc_core.ui.shell import frame, messages
from htc_core.ui.widgets.text import literal

GONE = "The file that this link leads to is no longer among this model's results."


def progress_bar(status: Status) -> None:
    left = f" · about {duration(status.seconds_left)} left" if status.seconds_left else ""
    download = " (downloaded on first use)" if status.phase == "loading" else ""
    activity = "Starting" if status.phase == "waiting" and not status.detail else status.activity
    st.progress(status.progress, literal(f"{activity}{download}{left}"))


def stoppable(job: Job, status: Status, key: str) -> None:
    """The job's progress, beside a button that stops it."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        progress_bar(status)
        if not policy.read_only():
            stopping = job.stop_requested
            label = "Stopping…" if stopping else "Stop"
            stop = frame.callback(manage.stop, job, policy.workspace())
            st.button(label, key=key, icon=":material/stop:", on_click=stop, disabled=stopping)


def start(task: Task) -> None:
    with st.spinner("Starting…"):
        background.start(task, policy.workspace())


def offer(task: Task, label: str, unasked: bool = False, key: str = "") -> None:
    """A button that starts the task, or its progress. With `unasked`, the first start needs no click."""
    status = task.status() if task.started else None
    if status and status.active:
        _follow(task)
        return
    if status and status.state == "finished":
        _catch_up(task)
    elif status:
        st.warning(messages.markdown(status.message), icon=":material/warning:")
    if policy.read_only():
        st.caption("This dashboard is read-only, so it cannot start this.")
    elif (unasked and status is None) or st.button(
        label, key=key or f"start_{task.order.command}", icon=":material/play_arrow:"
    ):
        start(task)
        st.rerun()


def _catch_up(task: Task) -> None:
    """Draw the page once more: the task may have ended since the page looked for its result."""
    key, ended = f"ended_{task.folder}", task.status_file.stat().st_mtime_ns
    if st.session_state.get(key) != ended:
        st.session_state[key] = ended
        st.rerun()


@st.fragment(run_every=1)
def _follow(task: Task) -> None:
    status = task.status() if task.started else None
    if status is None or not status.active:
        st.rerun()
    stoppable(task, status, f"stop_{task.key}")
