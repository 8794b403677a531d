"""A run's curves."""

from typing import Any

import plotly.graph_objects as go

from htc_core.ui.widgets import charts
from htc_core.ui.widgets.colours import GREY, PALETTE

Points = list[dict[str, Any]]
LOSSES = {
    "text_loss": "Text",
    "kept_loss": "Kept-only text",
    "keyword_loss": "Keywords",
    "contrastive_loss": "Contrastive",
}
_SCORES = {"dev_micro_f1": "Micro-F1", "dev_macro_f1": "Macro-F1", "dev_exact_path_accuracy": "Exactly right"}
_PHASES = {"generator": "Step of the warm start", "joint": "Step of the joint epochs"}
_MOST_POINTS = 150
_HEIGHT = 270
_DASHES = ("solid", "dash", "solid", "dot")


def by_step(points: Points, names: dict[str, str], **y_axis: Any) -> go.Figure:
    """The warm start has many quick steps, so beside a joint phase it gets a narrow axis of its own."""
    phases = [phase for phase in _PHASES if any(p["phase"] == phase and names.keys() & p for p in points)]
    traces: list[go.Scatter] = []
    for position, (key, name) in enumerate(names.items()):
        line = {"color": PALETTE[position], "width": 1.8, "dash": _DASHES[position]}
        for phase, axis in zip(reversed(phases), ("x", "x2"), strict=False):
            if series := [(p["step"], p[key]) for p in points if p["phase"] == phase and key in p]:
                x, y = _averaged(series)
                first = all(trace.name != name for trace in traces)
                look = {"name": name, "legendgroup": name, "showlegend": first, "line": line}
                traces.append(go.Scatter(x=x, y=y, xaxis=axis, mode="lines" if x[1:] else "markers", **look))
    x_axis = {"title": _PHASES[phases[-1]] if phases else "Step"}
    figure = charts.lines(traces, _HEIGHT, x_axis, y_axis).update_layout(showlegend=len(names) > 1)
    if len(phases) > 1:
        warm = {"title": "Warm start", "domain": [0, 0.22], "fixedrange": True, "nticks": 2, "anchor": "y"}
        figure.update_layout(xaxis_domain=[0.27, 1], xaxis2=warm, yaxis_anchor="x2")
    return figure


def _averaged(series: list[tuple[int, float]]) -> tuple[list[int], list[float]]:
    """A long curve is averaged down, to stay quick and readable."""
    size = len(series) // _MOST_POINTS + 1
    groups = [series[start : start + size] for start in range(0, len(series), size)]
    return [group[-1][0] for group in groups], [sum(v for _, v in group) / len(group) for group in groups]


def mark_kept(figure: go.Figure, x: int) -> go.Figure:
    """Where the weights are that the run has kept."""
    line = {"color": GREY, "dash": "dot", "width": 2}
    return figure.add_vline(x, line=line, annotation_text="kept", annotation_position="bottom left")


def score_rows(point: dict[str, Any]) -> list[list[str]]:
    rows = [[name, f"{point[key]:.3f}"] for key, name in _SCORES.items() if key in point]
    return [["Score", "Value"], *rows]


def dev_f1(points: Points) -> go.Figure:
    scored = [point for point in points if "dev_micro_f1" in point]
    traces = [
        go.Scatter(
            x=[point["epoch"] for point in scored],
            y=[point.get(key) for point in scored],
            name=name,
            mode="lines+markers",
            line={"color": PALETTE[position], "dash": _DASHES[position]},
            marker={"symbol": ("circle", "square", "diamond")[position], "size": 8},
        )
        for position, (key, name) in enumerate(_SCORES.items())
        if any(key in point for point in scored)
    ]
    x = {"title": "Joint epoch", "dtick": len(scored) // 10 + 1}
    return charts.lines(traces, _HEIGHT, x, {"tickformat": ".2f", "hoverformat": ".3f", "maxallowed": 1.02})
