"""The layouts that Plotly figures share, and a heat map."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from htc_core.ui.shell import frame
from htc_core.ui.widgets.colours import SCORE_SCALE
from htc_core.ui.widgets.text import chart_text, shorten

Axis = dict[str, Any]
HIDDEN: Axis = {"visible": False}
LEGEND_ABOVE = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}


def figure(traces: Sequence[Any], height: int, top: int = 0, **layout: Any) -> go.Figure:
    """With no margin but at the `top`."""
    return go.Figure(traces).update_layout(height=height, margin={"l": 0, "r": 0, "t": top, "b": 0}, **layout)


def plot(traces: Sequence[Any], height: int, x: Axis, y: Axis, **layout: Any) -> go.Figure:
    """On two axes, which cannot be zoomed."""
    return figure(traces, height, xaxis=x | {"fixedrange": True}, yaxis=y | {"fixedrange": True}, **layout)


def lines(traces: Sequence[go.Scatter], height: int, x: Axis, y: Axis) -> go.Figure:
    """Under their legend, with one tooltip for all of them."""
    return plot(traces, height, x, y, top=28, margin_r=6, legend=LEGEND_ABOVE, hovermode="x unified")


def named_axis(names: Sequence[str]) -> Axis:
    """Of positions, not categories: names may repeat, or look like numbers."""
    return {"tickvals": list(range(len(names))), "ticktext": names, "automargin": True}


def heat_map(values: np.ndarray, rows: list[str], columns: list[str], height: int) -> go.Figure:
    """Of shares. Shaded by the square root, or all but the largest would look like zero."""

    def axis(names: list[str]) -> Axis:
        ticks = [chart_text(shorten(name, 26)) for name in names]
        return named_axis(ticks) | {"showgrid": False, "zeroline": False}

    marks = [0, 0.1, 0.5, 1]
    scale = {"thickness": 10, "tickvals": np.sqrt(marks).tolist(), "ticktext": list(map(str, marks))}
    cells = go.Heatmap(
        z=np.sqrt(values).tolist(), zmin=0, zmax=1.0, colorscale=SCORE_SCALE, colorbar=scale, xgap=2, ygap=2
    )
    x, y = axis(columns) | {"tickangle": -45}, axis(rows) | {"autorange": "reversed"}
    return plot([cells], height, x, y, top=6)


def titled(title: str, chart: go.Figure, key: str, caption: str) -> None:
    st.markdown(f"**{title}**")
    frame.chart(chart, key)
    st.caption(caption)
