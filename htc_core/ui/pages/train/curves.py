"""A run's curves. Steps run on from the warm start into the joint phase."""

from typing import Any

import plotly.graph_objects as go

from htc_core.ui.widgets import charts
from htc_core.ui.widgets.colours import LINE, PALETTE

Points = list[dict[str, Any]]
LOSSES = {
    "text_loss": "Text",
    "kept_loss": "Kept-only text",
    "keyword_loss": "Keywords",
    "contrastive_loss": "Contrastive",
}
_SCORES = {"dev_micro_f1": "Micro-F1", "dev_macro_f1": "Macro-F1", "dev_exact_path_accuracy": "Exactly right"}
_MOST_POINTS = 150
_HEIGHT = 270
_DASHES = ("solid", "dash", "solid", "dot")


def by_step(points: Points, names: dict[str, str], **y_axis: Any) -> go.Figure:
    """Long curves are averaged down, to stay quick and readable."""
    warm = max((point["step"] for point in points if point["phase"] == "generator"), default=0)
    traces = []
    for position, (key, name) in enumerate(names.items()):
        series = [(p["step"] + (warm if p["phase"] == "joint" else 0), p[key]) for p in points if key in p]
        size = len(series) // _MOST_POINTS + 1
        groups = [series[start : start + size] for start in range(0, len(series), size)]
        x, y = [group[-1][0] for group in groups], [sum(v for _, v in group) / len(group) for group in groups]
        line = {"color": PALETTE[position], "width": 1.8, "dash": _DASHES[position]}
        if series:
            traces.append(go.Scatter(x=x, y=y, name=name, mode="lines", line=line))
    figure = charts.lines(traces, _HEIGHT, {"title": "Step"}, y_axis).update_layout(showlegend=len(names) > 1)
    if warm:
        figure.add_vrect(0, warm, fillcolor=LINE, opacity=0.25, line_width=0, annotation_text="warm start")
    return figure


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
