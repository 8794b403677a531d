"""What the pages show until there is a model. An empty workspace offers the ways in, and trains the demo."""

import streamlit as st

from htc_core.collection.store import names as collection_names
from htc_core.datasets.demo import DEMO_NAME
from htc_core.runs.run import Run
from htc_core.runs.workspace import Workspace
from htc_core.services.train.demo import start_demo
from htc_core.ui.auth import policy
from htc_core.ui.pages.train.monitor import resume_button
from htc_core.ui.shell import frame, messages, run_picker, ways_in
from htc_core.ui.shell.run_view import RunView, open_view
from htc_core.ui.widgets.tasks import progress_bar
from htc_core.ui.widgets.text import literal

_ABOUT_DEMO = "It sorts Python docstrings by the part of the library that they come from."


def model() -> RunView:
    """The chosen run, or else the one to wait for. Stops the page where there is neither."""
    if (view := run_picker.current()) is None:
        return _wait_for_model()
    if ways_in.is_new():
        ways_in.row(on_demo=True)
    return view


def _wait_for_model() -> RunView:
    workspace = policy.workspace()
    runs = [
        run for run in workspace.runs() if run_picker.wanted() in ("", run.name) and run_picker.is_sound(run)
    ]
    if not runs and policy.read_only():
        st.info("There is no trained model to show yet.")
        st.stop()
    if not runs and collection_names(workspace):  # whose work the demo would slow down
        st.info("There is no trained model yet. Press “Train” on the Teach page.")
        st.page_link(frame.TEACH_PAGE, label="Open the Teach page", icon=":material/school:")
        if not st.button("Train the demo instead", key="start_demo"):
            st.stop()
    if ways_in.is_new():
        st.subheader("Sort your texts into a tree of labels. What do you have?", anchor=False)
        card = ways_in.cards()
    else:
        card = st.container(border=True)
    with card:
        if not runs:
            with st.spinner("Preparing a demo…"):
                runs = [start_demo(workspace)]
        run = next((run for run in runs if run.job.status().active), runs[0])
        is_demo = run.manifest.data.name == DEMO_NAME
        under_way = run.job.status().active or run.has_results
        name = "The demo" if is_demo else literal(run.name)
        st.markdown(f"**{name} is training**" if under_way else f"**{name} has no model yet**")
        if is_demo:
            st.caption(_ABOUT_DEMO)
        if under_way:
            _follow(run)
    if not under_way:
        _offer_remedy(run, is_demo, workspace)
    return open_view(run)


@st.fragment(run_every=1)
def _follow(run: Run) -> None:
    status = run.job.status() if run_picker.is_sound(run) else None
    if status is None or not status.active:
        st.rerun()
    progress_bar(status)


def _offer_remedy(run: Run, is_demo: bool, workspace: Workspace) -> None:
    status = run.job.status()
    if is_demo and status.state == "interrupted" and collection_names(workspace):
        st.info(
            "The demo has paused, to leave the cores to your collection. Press “Train” on the Teach page."
        )
    else:
        st.error(messages.markdown(status.message), icon=":material/error:")
    if policy.read_only():
        return
    if is_demo and status.encoder_failed:
        with st.form("local_encoder", border=False):
            folder = st.text_input(
                "Local encoder folder",
                key="encoder_folder",
                placeholder="A folder on this machine with config.json, the weights and the tokenizer",
            )
            if st.form_submit_button("Train the demo with this folder", type="primary") and folder.strip():
                with st.spinner("Starting…"):
                    start_demo(workspace, folder.strip())
                st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        resume_button(run, status)
        st.page_link(frame.TRAIN_PAGE, label="Open the Train page", icon=":material/model_training:")
