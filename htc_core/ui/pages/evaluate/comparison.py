"""This run against another."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from htc_core.domain.errors import count
from htc_core.domain.taxonomy import show_path, show_paths
from htc_core.evaluation.comparison import Comparison
from htc_core.evaluation.html_report import table_html
from htc_core.evaluation.tables import comparison_notes, comparison_rows
from htc_core.runs.run import Run
from htc_core.services.inspect.evaluate import compare
from htc_core.ui.pages.evaluate import ablations
from htc_core.ui.pages.train import curves
from htc_core.ui.shell import frame, run_picker
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import EvaluateState
from htc_core.ui.widgets import links, lists
from htc_core.ui.widgets.colours import PALETTE
from htc_core.ui.widgets.text import chart_text, literal, shorten


def draw(view: RunView) -> None:
    _against_another(view)
    ablations.draw(view)


def _against_another(view: RunView) -> None:
    runs = {name: run for name, run in run_picker.trained_runs().items() if name != view.name}
    if not runs:
        st.info(
            "There is no other trained run to compare with. Train one with other settings, or on mended data."
        )
        return
    sizes = view.run.manifest.data.documents
    alike = next(
        (name for name, run in runs.items() if run.manifest.data.documents == sizes), next(iter(runs))
    )
    wanted = EvaluateState.read().other
    gone = wanted not in ("", view.name, *runs)
    name = EvaluateState.control(
        st.selectbox,
        "Compare with",
        "other",
        None if gone else alike,
        options=list(runs),
        index=None if gone else 0,
    )
    if gone:
        run_picker.say_gone(wanted)
        return
    EvaluateState.settle(other=name)
    result = compare(view.run, runs[name], notices := frame.Notices())
    frame.warnings(notices.warnings)
    for note in comparison_notes(result, view.name, name):
        st.markdown(literal(note))
    st.html(table_html(comparison_rows(result, view.name, name)))
    st.caption(
        f"Scores on the {count(result.documents, 'held-out text')} that they share, "
        "and the settings that differ."
    )
    _curves(view.run, runs[name])
    if result.documents:
        _differences(view, name, result)


def _curves(*runs: Run) -> None:
    points = [run.job.metrics() for run in runs]
    charts = {
        "Micro-F1 on dev": (
            [curves.dev_f1(own) for own in points],
            "After each joint epoch; 0 is the warm start.",
        ),
        "Keyword loss": (
            [curves.by_step(own, {"keyword_loss": ""}, type="log") for own in points],
            "Lower is better.",
        ),
        "Text loss": (
            [curves.by_step(own, {"text_loss": ""}, type="log") for own in points],
            "In the joint phase; lower is better.",
        ),
    }
    drawn = {title: chart for title, chart in charts.items() if any(figure.data for figure in chart[0])}
    for column, (title, (figures, about)) in zip(
        st.columns(len(drawn), gap="medium"), drawn.items(), strict=True
    ):
        traces = [
            figure.data[0].update(
                name=chart_text(shorten(run.name, 24)), line={"color": colour, "dash": dash}
            )
            for figure, run, colour, dash in zip(figures, runs, PALETTE, ("solid", "dash"), strict=False)
            if figure.data
        ]
        merged = go.Figure(traces, figures[0].layout).update_layout(showlegend=True)
        merged.layout.shapes = merged.layout.annotations = ()
        with column:
            st.markdown(f"**{title}**")
            frame.chart(merged, f"compare_{title}")
            st.caption(about)


def _differences(view: RunView, other: str, result: Comparison) -> None:
    gained, lost = st.columns(2, gap="large")
    changes = result.label_changes
    for column, title, chosen in (
        (gained, "Labels gained", [c for c in changes if c.f1 > c.other_f1]),
        (lost, "Labels lost", [c for c in reversed(changes) if c.f1 < c.other_f1]),
    ):
        column.markdown(f"**{title}** ({len(chosen):,})")
        rows = [
            (show_path(c.path), round(c.f1, 2), round(c.other_f1, 2), view.held_out_counts[c.path])
            for c in chosen
        ]
        column.dataframe(
            pd.DataFrame(rows, columns=["Label", "F1 here", "F1 there", "Documents"]),
            hide_index=True,
            height=215,
        )
    cases = result.disagreements
    st.markdown(f"**They disagree on {count(len(cases), 'document')}**")
    if not cases:
        return
    table = pd.DataFrame(
        {
            "Text": shorten(case.text, 200),
            "Gold": show_paths(case.gold),
            "Here": "✓ " * (set(case.predicted) == set(case.gold)) + show_paths(case.predicted),
            "There": "✓ " * (set(case.other_predicted) == set(case.gold)) + show_paths(case.other_predicted),
        }
        for case in cases
    )
    row = lists.table(
        table, "disagreements", height=320, column_config={"Text": st.column_config.TextColumn(width=360)}
    )
    st.caption(literal(f"Here is {view.name}, and there is {other}. Click a row to open it."))
    if row is not None:
        links.place(view, cases[row].document).go(frame.DOCUMENT_PAGE)
