"""Queueing a run's ablations, and their means and spreads."""

import streamlit as st

from htc_core.domain.errors import count
from htc_core.domain.settings import ABLATIONS
from htc_core.evaluation.ablations import summarise, variant_rows, variants
from htc_core.evaluation.html_report import table_html
from htc_core.jobs.status import duration
from htc_core.runs.tasks import tasks_of
from htc_core.services.background import task_for
from htc_core.services.train.ablate import AblateRequest
from htc_core.ui.auth import policy
from htc_core.ui.shell import frame
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import EvaluateState
from htc_core.ui.widgets import tasks

_USUAL = ("no-graph", "no-contrast", "no-vote", "flat")


def draw(view: RunView) -> None:
    st.subheader(
        "Ablations", anchor=False, help="The same training with one part of the model left out or swapped."
    )
    if view.run.manifest.data.no_score:
        st.info("This run has no score to compare ablations by. Train one with examples, or a test split.")
        return
    found = summarise(view.run, policy.workspace())
    if sum(len(variant.seeds) for variant in found) > 1:
        st.html(table_html(variant_rows(found)))
        st.caption(
            "The table has every finished run on the same splits. A figure is the mean over seeds, with its "
            "standard deviation, in points."
        )
    latest = next(iter(tasks_of(view.run, "ablate")), None)
    if latest and not latest.finished:
        tasks.offer(latest, "Go on with the study", key="resume_study")
        if latest.status().active:
            return
    if policy.read_only() or not (possible := list(variants(view.settings, view.run.manifest.data))):
        return
    left, right = st.columns([4, 1])
    wanted = EvaluateState.read().ablations
    names = frame.controlled(
        left.multiselect,
        "Which part helps on your data?",
        "ablations",
        [name for name in dict.fromkeys(_USUAL if wanted is None else wanted) if name in possible],
        lambda new: EvaluateState.change(ablations=new),
        options=possible,
        format_func=lambda name: ABLATIONS[name][0],
    )
    seeds = EvaluateState.control(right.number_input, "Seeds", "seeds", min_value=1, max_value=20)
    runs = (len(names) + 1) * seeds - 1
    if st.button(
        f"Queue {count(runs, 'run')}", key="start_study", icon=":material/play_arrow:", disabled=not names
    ):
        tasks.start(task_for(view.run, AblateRequest(ablations=tuple(names), seeds=seeds)))
        st.rerun()
    st.caption(
        f"They run one after another, and take about {duration(runs * view.run.job.status().seconds)}. "
        "Runs that exist already are reused."
    )
