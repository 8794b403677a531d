"""The ways from other pages to the Teach page."""

from collections.abc import Sequence

import streamlit as st

from htc_core.domain.errors import count
from htc_core.files.result_tables import Row
from htc_core.runs.folder import Run
from htc_core.services import collections
from htc_core.ui import policy, shell
from htc_core.ui.state import TeachState
from htc_core.ui.teach.desk import author


def suspects(run: Run) -> TeachState:
    """In the run's collection, or else the offer to make one from it."""
    if store := collections.of_run(run, policy.workspace()):
        return TeachState(run=run.name, collection=store.name, queue="suspects")
    return TeachState(run=run.name, collection="-", source="run", queue="suspects")


def suspects_link(run: Run) -> None:
    if not policy.read_only() or collections.of_run(run, policy.workspace()):
        st.page_link(
            shell.TEACH_PAGE,
            label="Find wrong training labels",
            icon=":material/school:",
            query_params=suspects(run).query(),
        )


def send_rows(run: Run, source: str, rows: Sequence[Row]) -> None:
    label = f"Label {count(len(rows), 'row')} in Teach"
    if not policy.read_only() and st.button(label, key="send_rows", icon=":material/school:"):
        with st.spinner("Sending them…"):
            store = collections.send_rows(run, source, rows, policy.workspace(), author())
        TeachState(run=run.name, collection=store.name, queue="sent").go(shell.TEACH_PAGE)
