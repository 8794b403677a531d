"""This run against another."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from htc_core.domain.errors import count
from htc_core.domain.taxonomy import Paths
from htc_core.evaluation.comparison import Comparison
from htc_core.evaluation.html_report import table_html
from htc_core.evaluation.tables import comparison_notes, comparison_rows
from htc_core.runs.run import Run
from htc_core.services.inspect.compare import compare
from htc_core.ui.pages.evaluate import ablations
from htc_core.ui.pages.train import curves
from htc_core.ui.shell import frame, run_picker
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import EvaluateState
from htc_core.ui.widgets import charts, data_table, labels, links
from htc_core.ui.widgets.colours import PALETTE
from htc_core.ui.widgets.text import chart_text, literal, shorten

_CHANGES = 100  # the largest ones


def draw(view: RunView) -> None:
    _against_another(view)
    ablations.draw(view)


@st.cache_resource(
    max_entries=100, show_spinner=False, hash_funcs={Run: lambda run: (run.folder, run.manifest.id)}
)
def _texts(run: Run) -> set[int]:
    """The hashes of its held-out texts."""
    return {hash(document.text) for document in run.documents(run.manifest.data.held_out)}


def _against_another(view: RunView) -> None:
    runs = {name: run for name, run in run_picker.trained_runs().items() if name != view.name}
    if not runs:
        st.info(
            "There is no other trained run to compare with. Train one with other settings, or on mended data."
        )
        return
    shared = {name: len(_texts(view.run) & _texts(run)) for name, run in runs.items()}
    ranked = sorted(runs, key=lambda name: -shared[name])
    wanted = EvaluateState.read().other
    gone = wanted not in ("", view.name, *runs)
    default = ranked[0] if shared[ranked[0]] and not gone else None
    name = EvaluateState.control(
        st.selectbox,
        "Compare with",
        "other",
        default,
        options=ranked,
        index=0 if default else None,
        format_func=lambda name: name if shared[name] else f"{name} (no held-out text in common)",
        placeholder="Choose a run",
    )
    if gone:
        run_picker.say_gone(wanted)
        return
    if name is None:
        st.caption(
            "No other run has any of this one's held-out texts, so their scores cannot be compared. Train "
            "another on the same data, or choose one to compare settings and curves."
        )
        return
    EvaluateState.settle(other=name)
    result = compare(view.run, runs[name], notices := frame.Notices())
    frame.warnings(notices.warnings)
    for note in comparison_notes(result, view.name, name):
        st.markdown(literal(note))
    st.html(table_html(comparison_rows(result, view.name, name)))
    st.caption(
        f"The scores are on the {count(result.documents, 'held-out text')} that they share. "
        "Under them are any settings that differ."
    )
    _curves(view.run, runs[name])
    if result.documents:
        _differences(view, name, result)


def _curves(*runs: Run) -> None:
    def loss(key: str, phase: str) -> list[go.Figure]:
        parts = ([point for point in points if point["phase"] == phase] for points in metrics)
        return [curves.by_step(points, {key: ""}, type="log") for points in parts]

    metrics = [run.job.metrics() for run in runs]
    every = [
        (
            "Micro-F1 on dev",
            [*map(curves.dev_f1, metrics)],
            "Measured after each joint epoch. Epoch 0 is the warm start.",
        ),
        ("Keyword loss", loss("keyword_loss", "generator"), "During the warm start. Lower is better."),
        ("Text loss", loss("text_loss", "joint"), "During the joint epochs. Lower is better."),
    ]
    drawn = [chart for chart in every if any(figure.data for figure in chart[1])]
    columns = st.columns(len(drawn), gap="medium") if drawn else []
    for column, (title, figures, about) in zip(columns, drawn, strict=True):
        with column:
            charts.titled(title, _overlaid(figures, runs), f"compare_{title}", about)


def _overlaid(figures: Sequence[go.Figure], runs: Sequence[Run]) -> go.Figure:
    """The first line of each run's figure."""
    traces = [
        figure.data[0].update(name=chart_text(shorten(run.name, 24)), line={"color": colour, "dash": dash})
        for figure, run, colour, dash in zip(figures, runs, PALETTE, ("solid", "dash"), strict=False)
        if figure.data
    ]
    layout = next(figure.layout for figure in figures if figure.data)
    return go.Figure(traces, layout).update_layout(showlegend=True)


def _differences(view: RunView, other: str, result: Comparison) -> None:
    gained, lost = st.columns(2, gap="large")
    changes = result.label_changes
    for column, title, chosen in (
        (gained, "Labels gained", [c for c in changes if c.f1 > c.other_f1]),
        (lost, "Labels lost", [c for c in reversed(changes) if c.f1 < c.other_f1]),
    ):
        column.markdown(f"**{title}** ({len(chosen):,})")
        rows = [
            {"Label": c.path, "F1 here": c.f1, "F1 there": c.other_f1, "Texts": view.held_out_counts[c.path]}
            for c in chosen[:_CHANGES]
        ]
        with column:
            data_table.plain(rows, {"Label": partial(labels.html, view.taxonomy, whole=True)})
    cases = result.disagreements
    st.markdown(f"**They disagree on {count(len(cases), 'document')}**")
    if not cases:
        return
    table = pd.DataFrame(
        {
            "Text": shorten(case.text, 200),
            "Gold": (case.gold, False),
            "Here": (case.predicted, set(case.predicted) == set(case.gold)),
            "There": (case.other_predicted, set(case.other_predicted) == set(case.gold)),
        }
        for case in cases
    )

    def answer(cell: tuple[Paths, bool]) -> str:
        return labels.listed(view.taxonomy, cell[0]) + ("✓ right" if cell[1] else "")

    row = data_table.draw(table, "disagreements", formats=dict.fromkeys(("Gold", "Here", "There"), answer))
    st.caption(literal(f"“Here” is {view.name}, and “There” is {other}. Click a row to open it."))
    if row is not None:
        links.place(view, cases[row].document).go(frame.DOCUMENT_PAGE)
