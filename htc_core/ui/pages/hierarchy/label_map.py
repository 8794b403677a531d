"""A map of the label vectors."""

from functools import partial

import plotly.graph_objects as go
import streamlit as st

from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath, is_within, lineage
from htc_core.ui.pages.hierarchy import chosen_label
from htc_core.ui.shell import frame
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.widgets import charts
from htc_core.ui.widgets.text import chart_text, literal, shorten

_MOST_LABELS = 200
_NAMED = 12
_SYMBOLS = ("circle", "square", "triangle-up", "cross", "star")


def draw(view: RunView, label: LabelPath) -> None:
    def within(branch: LabelPath) -> list[LabelPath]:
        return [path for path in view.taxonomy if is_within(path, branch) and path != branch]

    # The widest branch around the label that fits, and else the largest labels under it.
    around = [branch for branch in ((), *lineage(label)) if view.taxonomy.children(branch)]
    branch = next((branch for branch in around if len(within(branch)) <= _MOST_LABELS), around[-1])
    largest = sorted(within(branch), key=lambda path: (path != label, -view.training_counts[path]))
    labels = tuple(sorted(largest[:_MOST_LABELS]))
    with st.spinner("Laying out the map…"):
        points = dict(zip(labels, view.label_map(labels).tolist(), strict=True))
    groups: dict[LabelPath, list[LabelPath]] = {}
    for path in labels:
        groups.setdefault(path[: len(branch) + 1], []).append(path)
    named = {label, *[path for path in largest if path in groups][:_NAMED]}
    names = view.taxonomy.names
    traces = [
        go.Scatter(
            x=[points[path][0] for path in members],
            y=[points[path][1] for path in members],
            customdata=[view.taxonomy.index(path) for path in members],
            name=chart_text(shorten(names.title(group), 28)),
            mode="markers+text",
            text=[chart_text(shorten(names.short(path), 24)) if path in named else "" for path in members],
            textposition="top center",
            marker={
                "color": view.colour(group),
                "size": [20 if path == label else 14 if path == group else 8 for path in members],
                "symbol": [
                    "diamond" if path == label else _SYMBOLS[number % len(_SYMBOLS)] for path in members
                ],
            },
            unselected={"marker": {"opacity": 1}},
            hovertext=[chart_text(names.short(path)) for path in members],
            hoverinfo="text",
            cliponaxis=False,
        )
        for number, (group, members) in enumerate(groups.items())
    ]
    figure = charts.plot(traces, 480, charts.HIDDEN, charts.HIDDEN, top=20, margin_l=20)
    figure.update_layout(dragmode=False, showlegend=len(groups) <= 2 * _NAMED)
    frame.chart(figure, "label_map", partial(chosen_label.choose_point, view))
    where = f" under {literal(names.short(branch))}" if branch else ""
    st.caption(
        f"The map has {count(len(labels), 'label')}{where}. Those with similar vectors lie close, and long "
        "distances mean little. "
        "◆ is the chosen one. Click another to open it."
    )
