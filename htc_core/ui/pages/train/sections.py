"""Which half of the Train page is open."""

import streamlit as st

from htc_core.ui.auth import policy
from htc_core.ui.shell import frame, run_picker
from htc_core.ui.shell.state import TrainState
from htc_core.ui.widgets.lists import switch

NEW_RUN, RUNS = "New run", "Runs"
ANY_RUN = "-"  # for `job`, to open the runs on the newest; no run can have this name


def choose() -> str:
    if policy.read_only():
        st.info("This dashboard is read-only, so runs can be seen but not started or changed.")
        return RUNS
    runs, state = policy.workspace().runs(), TrainState.read()
    if not state.job and not state.draft:  # just arrived: show what is under way
        TrainState.settle(
            job=next((r.name for r in runs if run_picker.is_sound(r) and r.job.status().active), None)
        )

    def open_section(section: str) -> None:
        if section == NEW_RUN:
            TrainState.change(job=None, draft=TrainState.read().draft or "new")
        else:
            TrainState.change(job=runs[0].name if runs else ANY_RUN)

    section = RUNS if TrainState.read().job else NEW_RUN
    return frame.controlled(switch, "Section", "section", section, open_section, options=[NEW_RUN, RUNS])
