"""The ways from other pages to the Teach page."""

from collections.abc import Sequence

import streamlit as st

from htc_core.domain.errors import count
from htc_core.files.write.result_tables import ResultRow
from htc_core.runs.run import Run
from htc_core.services.collections import run_collection
from htc_core.ui.auth import policy
from htc_core.ui.pages.teach.open_collection import author
from htc_core.ui.shell import frame
from htc_core.ui.shell.state import TeachState


def suspects(run: Run) -> TeachState:
    """In the run's collection, or else the offer to make one from it."""
    if store := run_collection.of_run(run, policy.workspace()):
        return TeachState(run=run.name, collection=store.name, queue="suspects")
    return TeachState(run=run.name, collection="-", source="run", queue="suspects")


def suspects_link(run: Run) -> None:
    if not policy.read_only() or run_collection.of_run(run, policy.workspace()):
        suspects(run).link(frame.TEACH_PAGE, "Find wrong training labels", "school")


def send_rows(run: Run, source: str, rows: Sequence[ResultRow]) -> None:
    label = f"Label {count(len(rows), 'row')} in Teach"
    if not policy.read_only() and st.button(label, key="send_rows", icon=":material/school:"):
        with st.spinner("Sending them…"):
            store = run_collection.send_rows(run, source, rows, policy.workspace(), author())
        TeachState(run=run.name, collection=store.name, queue="sent").go(frame.TEACH_PAGE)
