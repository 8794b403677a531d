"""Which half of the Train page is open. The run being watched lives in the URL, as `job`."""

import streamlit as st

from htc_core.runs.workspace import Workspace
from htc_core.ui import picker, policy, shell

NEW_RUN, RUNS = "New run", "Runs"


def watch(name: str) -> None:
    shell.set_query("job", name)


def choose() -> str:
    if policy.read_only():
        st.info("This dashboard is read-only, so runs can be seen but not started or changed.")
        return RUNS
    runs = Workspace().runs()
    if (
        "job" not in st.query_params and "draft" not in st.query_params
    ):  # just arrived: show what is under way
        shell.set_query("job", next((r.name for r in runs if picker.is_sound(r) and r.status().active), None))

    def switch(section: str) -> None:
        shell.set_query("job", None if section == NEW_RUN else runs[0].name if runs else "-")
        if section == NEW_RUN and "draft" not in st.query_params:
            shell.set_query("draft", "new")

    return shell.controlled(
        st.segmented_control,
        "Section",
        "section",
        RUNS if "job" in st.query_params else NEW_RUN,
        switch,
        options=[NEW_RUN, RUNS],
        required=True,
        label_visibility="collapsed",
    )
