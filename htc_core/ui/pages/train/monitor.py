"""One run's progress, curves and stop button. All of it comes from the run folder."""

import streamlit as st

from htc_core.datasets.splits import FEWEST_SCORED
from htc_core.domain.errors import UserError
from htc_core.evaluation.html_report import table_html
from htc_core.jobs.status import Status, duration
from htc_core.runs import lineage, pretraining
from htc_core.runs.layout import LINEAGE
from htc_core.runs.records import Lineage
from htc_core.runs.run import Run
from htc_core.services.train import training
from htc_core.ui.auth import policy
from htc_core.ui.pages.train import curves, forecasts
from htc_core.ui.shell import frame, messages
from htc_core.ui.shell.state import ClassifyState, DocumentState
from htc_core.ui.widgets import charts
from htc_core.ui.widgets.tasks import stoppable
from htc_core.ui.widgets.text import literal

_REFRESH_SECONDS = 2


def resume_button(run: Run, status: Status) -> None:
    if st.button(
        "Try again" if status.encoder_failed else "Resume", key="resume", icon=":material/play_arrow:"
    ):
        with st.spinner("Starting…"):
            training.start_again(run, policy.workspace())
        st.rerun()


def draw(run: Run) -> None:
    status = run.job.status()
    _lineage(run)
    if status.active:
        _follow(run, status.state)
        return
    finished = f"Finished in {duration(status.seconds)} on {literal(status.device)}"
    if status.state != "finished":
        best = " The best model so far is kept." if run.has_model else ""
        (st.error if status.state == "failed" else st.warning)(
            f"{status.state.capitalize()}. {messages.markdown(status.message)}{best}"
        )
    elif score := run.score():
        st.success(f"{finished}. **{score}** {run.manifest.data.scored_on}.")
    else:
        st.success(f"{finished}. {run.manifest.data.no_score}")
    for caveat in run.caveats():
        st.caption(caveat)
    with st.container(horizontal=True):
        if run.has_results and st.button("Inspect this model", type="primary", key="inspect"):
            DocumentState(run=run.name).go(frame.DOCUMENT_PAGE)
        if run.has_results and not policy.read_only() and st.button("Classify a file", key="classify"):
            ClassifyState(run=run.name).go(frame.CLASSIFY_PAGE)
        if status.state != "finished" and not policy.read_only():
            resume_button(run, status)
    _curves(run, status)


def _lineage(run: Run) -> None:
    if not (descent := run.read_record(run.folder / LINEAGE, Lineage)):
        return
    parent = lineage.find_parent(run)
    if parent is None:
        since = f" {descent.parent} is gone."
    else:
        since = f" {descent.parent} is now named {parent.name}." if parent.name != descent.parent else ""
    st.caption(literal(f"{descent}{since}"))
    with st.expander("Which labels were carried over"):
        kinds = {"Carried over": descent.carried, "New": descent.added, "Dropped": descent.dropped}
        name = run.taxonomy.names.full
        rows = [{"Is": kind, "Label": name(path)} for kind, paths in kinds.items() for path in paths]
        st.dataframe(rows, hide_index=True)


@st.fragment(run_every=_REFRESH_SECONDS)
def _follow(run: Run, state: str) -> None:
    try:
        status = run.job.status()
    except UserError:  # deleted from outside
        st.rerun()
    if status.state != state:
        st.rerun()  # the whole page, so that the list and the model picker follow
    stoppable(run.job, status, "stop")
    if status.device:
        st.caption(literal(f"On {status.device}, for {duration(status.seconds)} so far."))
    _curves(run, status)


def _kept(epoch: int, epochs: int) -> str:
    if epoch:
        return f"The run has kept the model of **epoch {epoch}** of {epochs}."
    why = "No joint epoch did better on dev." if epochs else "It has had no joint epoch."
    return f"The run has kept the model of **the warm start**. {why}"


def _curves(run: Run, status: Status) -> None:
    for notice in status.notices:
        st.caption(messages.markdown(notice))
    if earlier := pretraining.behind(run):
        with st.expander(
            "Pre-training on unlabelled text", expanded=status.phase == "pretraining" or not status.active
        ):
            forecasts.draw(earlier)
    if not (points := run.job.metrics()):
        return
    scored = [point for point in points if "dev_micro_f1" in point]
    epoch = run.model_card().epoch if run.has_results else None
    if epoch is not None:
        st.markdown(_kept(epoch, max((point["epoch"] for point in scored), default=0)))
    losses, f1, kept = st.columns([4, 3, 3], gap="medium")
    with losses:
        figure = curves.by_step(
            points, curves.LOSSES, type="log", exponentformat="none", minorloglabels="complete"
        )
        if step := next((point["step"] for point in scored if epoch and point["epoch"] == epoch), None):
            curves.mark_kept(figure, step)
        contrasted = any("contrastive_loss" in point for point in points)
        contrast = " The contrastive term is shown before its weight." if contrasted else ""
        charts.titled("Loss terms", figure, "losses", f"Lower is better, on a log scale.{contrast}")
    with f1:
        st.markdown("**Scores on dev**")
        if 0 < (size := run.manifest.data.documents["dev"]) < FEWEST_SCORED:
            st.caption(f"A score takes {FEWEST_SCORED} texts, and dev has {size}.")
        elif len(scored) == 1 and not status.active:
            st.html(table_html(curves.score_rows(scored[0])))
            st.caption("The run was scored once, so there is no curve.")
        elif scored:
            figure = curves.dev_f1(points)
            frame.chart(figure if epoch is None else curves.mark_kept(figure, epoch), "dev_f1")
            tie = ", or the last in a near tie. Epoch 0 is the warm start"
            st.caption(f"The best epoch is kept{tie if run.settings.recipe.warm_start else ''}.")
        else:
            st.caption("Not measured yet.")
    with kept:
        if not any("share_kept" in point for point in points):
            return
        st.markdown("**Share of tokens kept**")
        frame.chart(
            curves.by_step(points, {"share_kept": "Kept"}, tickformat=".0%", rangemode="tozero"), "kept"
        )
        st.caption("The share of a training text's tokens that the generator keeps for its gold labels.")
