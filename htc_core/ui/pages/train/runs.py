"""The workspace's runs: watch, rename, delete, download and import."""

import io
from contextlib import suppress
from typing import Any

import pandas as pd
import streamlit as st

from htc_core.domain.errors import UserError
from htc_core.runs import archive
from htc_core.runs.run import Run
from htc_core.runs.tasks import TaskKind, file_tasks
from htc_core.runs.workspace import Workspace
from htc_core.services import manage
from htc_core.ui.auth import policy
from htc_core.ui.pages.train import monitor
from htc_core.ui.pages.train.sections import ANY_RUN
from htc_core.ui.shell import frame, run_picker
from htc_core.ui.shell.state import TrainState
from htc_core.ui.uploads import file_kinds
from htc_core.ui.widgets import data_table
from htc_core.ui.widgets.text import literal


def draw() -> None:
    workspace = policy.workspace()
    runs = {run.name: run for run in workspace.runs()}
    name = TrainState.read().job
    if name in ("", ANY_RUN):
        name = next(iter(runs), ANY_RUN)
        TrainState.settle(job=name)
    if name not in (ANY_RUN, *runs):
        run_picker.say_gone(name)
    if runs:
        with st.container(border=True):
            _watch(runs, runs.get(name), workspace)
        st.subheader("All runs", anchor=False)
        formats = dict.fromkeys(("Micro-F1", "Macro-F1"), "{:.3f}".format)
        formats |= {"Exactly right": "{:.1%}".format, "Scored texts": "{:,.0f}".format}
        table = pd.DataFrame(map(_row, runs.values()), index=list(runs))
        data_table.draw(table, "runs", lambda new: TrainState.change(job=new), name, formats)
    else:
        st.info("There are no runs.")
    if not policy.read_only():
        _import(workspace)


def _watch(runs: dict[str, Run], run: Run | None, workspace: Workspace) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        TrainState.control(
            st.selectbox,
            "Run",
            "job",
            options=list(runs),
            index=0 if run else None,
            placeholder="Choose a run",
            label_visibility="collapsed",
        )
        if run is None:
            return
        if not policy.read_only():
            _actions(run, workspace)
    with frame.plain_errors():
        st.caption(literal(_describe(run)))
        if not policy.read_only() and (results := _file_results(run)):
            st.caption(f"The download leaves out this run's results for other files.\n\n{results}")
        monitor.draw(run)


def _describe(run: Run) -> str:
    settings = run.manifest.settings
    changes = [f"{name} {value}" for name, value in settings.changes().items() if name != "encoder"]
    return " · ".join([run.manifest.data.name, f"{settings.preset} preset", settings.encoder, *changes])


def _row(run: Run) -> dict[str, Any]:
    try:
        manifest, status, score = run.manifest, run.job.status(), run.score()
    except UserError:
        return {"Run": run.name, "State": "cannot be opened"}
    return {
        "Run": run.name,
        "State": status.state,
        "Data": manifest.data.name,
        "Preset": manifest.settings.preset,
        "Micro-F1": score.micro_f1 if score else None,
        "Macro-F1": score.macro_f1 if score else None,
        "Exactly right": score.exact_path_accuracy if score else None,
        "Scored texts": manifest.data.scored_documents,
        "Started": f"{manifest.created.astimezone():%Y-%m-%d %H:%M}",
    }


def _file_results(run: Run) -> str:
    """In Markdown, the files whose results only the run's folder has, and where to download those."""
    kinds: dict[TaskKind, str] = {
        "predict": "Classified, to download on the Classify page",
        "evaluate": "Scored, to download as a report on the Evaluate page",
    }
    lines = []
    for command, words in kinds.items():
        with suppress(UserError):  # a damaged run can be deleted too
            if names := dict.fromkeys(task.order.source for task in file_tasks(run, command)):
                lines.append(f"- {words}: {', '.join(map(literal, names))}")
    return "\n".join(lines)


def _zipped(run: Run) -> io.BytesIO:
    if run_picker.is_sound(run):  # a damaged run may be downloaded too
        run.require_unreplaced()
    archive.export_run(run, content := io.BytesIO())
    return content


def _actions(run: Run, workspace: Workspace) -> None:
    busy = False
    with suppress(UserError):
        busy = run.job.status().active
    if shown := frame.bound_button("Rename", "rename", lambda: run, icon=":material/edit:", disabled=busy):
        _rename(shown, workspace)
    st.download_button(
        "Download",
        lambda: _zipped(run),
        f"{run.name}.zip",
        "application/zip",
        key="download",
        on_click="rerun",  # so that the page says it, if the run is gone
        icon=":material/download:",
        disabled=busy,
        help="A zip file with the model and its documents. Classified and scored files are left out.",
    )
    if shown := frame.bound_button("Delete", "delete", lambda: run, icon=":material/delete:", disabled=busy):
        _delete(shown, workspace)


@st.dialog("Rename the run")
def _rename(run: Run, workspace: Workspace) -> None:
    with st.form("rename_form", border=False):
        name = st.text_input("New name", run.name, key=f"new_name_{run.name}").strip()
        if st.form_submit_button("Save", type="primary", key="confirm_rename"):
            with frame.plain_errors():
                name = manage.rename(run, name, workspace).name
                chosen = TrainState.read().run
                TrainState.change(job=name, run=name if chosen == run.name else chosen)
                st.rerun()


@st.dialog("Delete the run?")
def _delete(run: Run, workspace: Workspace) -> None:
    st.markdown(f"This removes **{literal(run.name)}**, with its model and its splits, for good.")
    if results := _file_results(run):
        st.warning(
            f"Its results for these files go too, and the run's zip file does not hold them.\n\n{results}"
        )
    if st.button("Delete for good", type="primary", key="confirm_delete"):
        with frame.plain_errors():
            manage.delete(run, workspace)
            if run_picker.wanted() == run.name:
                run_picker.choose(None)
            TrainState.change(job=ANY_RUN)
            st.rerun()


def _describe_zip() -> None:
    """A run holds a model, which is too large to ship as a sample."""
    formats = "The zip file that a run's “Download” button gives, here or on another machine."
    if run := next(iter(run_picker.trained_runs().values()), None):
        formats += f" The sample is the run {run.name}."
        kind = file_kinds.FileKind(
            formats, f"{run.name}.zip", lambda out: out.write_bytes(_zipped(run).getbuffer())
        )
        file_kinds.describe(kind, "run")
    else:
        st.caption(formats)


def _import(workspace: Workspace) -> None:
    key = f"import_{st.session_state.setdefault('imports', 0)}"
    with st.expander("Import a run"):
        file = st.file_uploader(
            "A run's zip file", type="zip", key=key, max_upload_size=archive.UPLOAD_MEGABYTES
        )
        _describe_zip()
        if file:
            with frame.plain_errors(), st.spinner("Unpacking…"):
                TrainState.change(job=manage.import_run(file, file.name, workspace).name)
                st.session_state["imports"] += 1  # a new key empties the uploader
                st.rerun()
