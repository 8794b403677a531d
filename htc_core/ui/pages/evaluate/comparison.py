"""This run against another."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath, show_path, show_paths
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
from htc_core.ui.widgets import charts, links, lists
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
    default, index = (None, None) if gone else (alike, 0)
    name = EvaluateState.control(st.selectbox, "Compare with", "other", default, options=[*runs], index=index)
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
    def loss(key: str) -> list[go.Figure]:
        return [curves.by_step(points, {key: ""}, type="log") for points in metrics]

    metrics = [run.job.metrics() for run in runs]
    every = [
        ("Micro-F1 on dev", [*map(curves.dev_f1, metrics)], "After each joint epoch; 0 is the warm start."),
        ("Keyword loss", loss("keyword_loss"), "Lower is better."),
        ("Text loss", loss("text_loss"), "In the joint phase; lower is better."),
    ]
    drawn = [chart for chart in every if any(figure.data for figure in chart[1])]
    for column, (title, figures, about) in zip(st.columns(len(drawn), gap="medium"), drawn, strict=True):
        with column:
            charts.titled(title, _overlaid(figures, runs), f"compare_{title}", about)


def _overlaid(figures: Sequence[go.Figure], runs: Sequence[Run]) -> go.Figure:
    """The first line of each run's figure, without the band of its warm start."""
    traces = [
        figure.data[0].update(name=chart_text(shorten(run.name, 24)), line={"color": colour, "dash": dash})
        for figure, run, colour, dash in zip(figures, runs, PALETTE, ("solid", "dash"), strict=False)
        if figure.data
    ]
    merged = go.Figure(traces, figures[0].layout).update_layout(showlegend=True)
    merged.layout.shapes = merged.layout.annotations = ()
    return merged


def _marked(predicted: Sequence[LabelPath], gold: Sequence[LabelPath]) -> str:
    return f"✓ {show_paths(predicted)}" if set(predicted) == set(gold) else show_paths(predicted)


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
        table = pd.DataFrame(rows, columns=["Label", "F1 here", "F1 there", "Documents"])
        column.dataframe(table, hide_index=True, height=215)
    cases = result.disagreements
    st.markdown(f"**They disagree on {count(len(cases), 'document')}**")
    if not cases:
        return
    table = pd.DataFrame(
        {
            "Text": shorten(case.text, 200),
            "Gold": show_paths(case.gold),
            "Here": _marked(case.predicted, case.gold),
            "There": _marked(case.other_predicted, case.gold),
        }
        for case in cases
    )
    row = lists.table(
        table, "disagreements", height=320, column_config={"Text": st.column_config.TextColumn(width=360)}
    )
    st.caption(literal(f"Here is {view.name}, and there is {other}. Click a row to open it."))
    if row is not None:
        links.place(view, cases[row].document).go(frame.DOCUMENT_PAGE)
