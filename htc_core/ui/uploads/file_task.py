"""From an uploaded file to the task that evaluates or classifies it, and back to earlier ones."""

from pathlib import Path

import streamlit as st

from htc_core.domain.documents import Dataset
from htc_core.domain.errors import UserError, count
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.taxonomy import Taxonomy
from htc_core.files.read import read_like, read_texts
from htc_core.runs.tasks import Task, TaskKind, file_tasks
from htc_core.services import background, manage
from htc_core.services.inspect.classify import Answering, ClassifyRequest
from htc_core.services.inspect.evaluate import EvaluateRequest
from htc_core.ui.auth import policy
from htc_core.ui.shell import frame
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import FileState
from htc_core.ui.uploads import doubts, file_kinds, read_form
from htc_core.ui.uploads.draft import Draft
from htc_core.ui.widgets import tasks
from htc_core.ui.widgets.text import literal

NEW = "new"
_CANDIDATES = 5


def choose(view: RunView, command: TaskKind, first: str | None, bar: frame.Container) -> Task | str | None:
    """A task, or `NEW` for an upload, or None for the `first` entry where the page has one."""
    earlier = {task.key: task for task in file_tasks(view.run, command)}
    names = {"": first} if first else {}
    if not policy.read_only():
        names[NEW] = "A new file…"
    for key, task in earlier.items():
        repeats = sum(name.startswith(task.order.source) for name in names.values())
        names[key] = task.order.source + (f" ({repeats + 1})" if repeats else "")
    if not names:
        st.info("This dashboard is read-only, and no file has been classified with this model.")
        st.stop()
    wanted = FileState.read().task
    if not wanted and not first:  # just arrived: show what is under way
        wanted = next((key for key, task in earlier.items() if task.status().active), "")
    gone = wanted not in ("", NEW, *names)
    if not gone:
        wanted = wanted if wanted in names else next(iter(names))
        FileState.settle(task=wanted)
    if len(names) > 1 or gone:
        frame.controlled(
            bar.selectbox,
            "Documents",
            f"{command}_source",
            None if gone else wanted,
            lambda key: FileState.change(task=key),
            options=list(names),
            index=None if gone else 0,
            format_func=names.get,
            label_visibility="collapsed",
        )
    if NEW in names and wanted != NEW:
        label = "Score a labelled file" if first else "New file"
        bar.button(
            label, key="new_file", icon=":material/upload:", on_click=FileState.change, kwargs={"task": NEW}
        )
    if gone:
        raise UserError(tasks.GONE)
    return earlier.get(wanted) or wanted or None


@st.cache_resource(
    max_entries=2, show_spinner="Reading the file…", hash_funcs={Taxonomy: hash, ReadOptions: repr}
)
def _read(path: Path, options: ReadOptions, known: Taxonomy | None, remembered: ReadOptions) -> Dataset:
    return (
        read_like(path, known, options, remembered) if known else read_texts(path, None, options, remembered)
    )


def upload(view: RunView, command: TaskKind, verb: str) -> None:
    labelled = command == "evaluate"
    draft = Draft(policy.workspace(), command)
    if labelled:
        path = draft.upload(
            "Labelled texts", "data", file_kinds.held_out_texts(lambda: view.taxonomy, "test.csv")
        )
    else:
        path = draft.upload("Texts to classify", "data", file_kinds.TEXTS)
    if path is None:
        return
    options, data = read_form.chosen_options(draft, path, labelled), None
    with frame.plain_errors():
        data = _read(path, options, view.taxonomy if labelled else None, view.run.manifest.data.options)
    read_form.draw(draft, path, data.options if data else None, labelled)
    if data is None:
        return
    doubts.ask(draft, data.doubts)
    st.caption(literal(" · ".join(data.reading)))
    st.dataframe(
        {"Text, as the model will read it": [document.text for document in data.documents[:5]]},
        hide_index=True,
    )
    frame.warnings(doubts.unasked(data.warnings, data.doubts))
    if st.button(
        f"{verb} {count(len(data.documents), 'row')}",
        type="primary",
        key="start_file",
        icon=":material/play_arrow:",
    ):
        classify = ClassifyRequest(source=path, options=options, answering=Answering(top=_CANDIDATES))
        request = EvaluateRequest(source=path, options=options) if labelled else classify
        if not (task := background.task_for(view.run, request)).finished:
            tasks.start(task)
        draft.set(data=None)
        FileState.change(draft=None, task=task.key)
        st.rerun()


def attend(task: Task, bar: frame.Container) -> bool:
    """Draw the task's controls. Returns whether its results are there; its notices go with those."""
    status = task.status()
    if not (policy.read_only() or status.active):
        _remove_button(task, bar)
    if status.state != "finished":
        frame.warnings(status.notices)
        tasks.offer(task, "Start again")
    return status.state == "finished"


def _remove_button(task: Task, bar: frame.Container) -> None:
    with bar.popover("Remove", icon=":material/delete:"):
        if st.button("Remove these results", key="remove_task", type="primary"):
            manage.remove_results(task, policy.workspace())
            FileState.change(task=None)
            st.rerun()
