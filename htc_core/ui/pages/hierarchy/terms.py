"""What the Graphormer's attention is made of, and what training changed."""

from functools import partial

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from htc_core.domain.taxonomy import LabelPath
from htc_core.ui.pages.hierarchy.attention import choose_head
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.widgets import charts, data_table, labels
from htc_core.ui.widgets.bars import small_percent
from htc_core.ui.widgets.colours import GREY, PALETTE
from htc_core.ui.widgets.text import chart_text, literal, shorten

_STRONGEST = 12
_FAVOURED = 6
_TERMS = {"Content": (PALETTE[0], ""), "Spatial": (GREY, ""), "Edge": (PALETTE[1], "/")}  # colour and pattern


def draw(view: RunView, label: LabelPath) -> None:
    name = view.taxonomy.names.short
    st.subheader(f"The attention of {literal(name(label))}, term by term", anchor=False)
    head = choose_head(view)
    from htc_core.explain.attention import favoured, label_attention, spatial_term

    found, paths = label_attention(view.predictor(), [label], head), view.taxonomy.paths
    weights, prior = found.weights[0], found.prior[0]
    top = np.argsort(-weights, kind="stable")[:_STRONGEST].tolist()
    names = [
        f"{chart_text(shorten(name(paths[i]), 34))} · {weights[i]:.1%} (was {prior[i]:.1%})" for i in top
    ]
    left, right = st.columns([3, 2], gap="large")
    with left:
        figure = _terms_figure([term[0, top] for term in (found.content, found.spatial, found.edge)], names)
        about = (
            "These labels get the most attention. Content compares the two labels' vectors, spatial depends "
            "on their distance, and edge on the links between them. A softmax of their sum is the "
            "attention, and “was” is what the distance alone gave before training."
        )
        charts.titled("The three terms", figure, "attention_terms", about)
    with right:
        figure = _spatial_figure(*spatial_term(view.predictor()))
        about = (
            "The gap between the lines is what training changed. With all three terms, "
            f"{np.abs(weights - prior).sum() / 2:.0%} of this label's attention has moved from where the "
            "prior put it."
        )
        charts.titled("The spatial term, by distance", figure, "spatial_term", about)
    st.markdown("**The labels that it favours**")
    table = [
        {
            "Label": paths[i],
            "Attention": small_percent(weights[i]),
            "Starting prior": small_percent(prior[i]),
            "Times the prior": f"{weights[i] / prior[i]:,.1f}",
        }
        for i in favoured(weights, prior)[:_FAVOURED]
    ]
    data_table.plain(table, {"Label": partial(labels.html, view.taxonomy, whole=True)})
    st.caption(
        "These get at least twice what the tree's shape alone would give them. The largest gain comes first."
        if table
        else "No label gets twice what the tree's shape alone would give it."
    )


def _terms_figure(terms: list[np.ndarray], names: list[str]) -> go.Figure:
    traces = [
        go.Bar(
            x=values.tolist(),
            y=list(range(len(names))),
            orientation="h",
            name=name,
            marker={"color": colour, "pattern": {"shape": pattern}},
            hovertemplate=f"{name}: %{{x:+.2f}}<extra></extra>",
        )
        for values, (name, (colour, pattern)) in zip(terms, _TERMS.items(), strict=True)
    ]
    x = {"title": "Part of the attention logit", "zeroline": True}
    y = charts.named_axis(names) | {"autorange": "reversed"}
    return charts.plot(traces, 360, x, y, top=28, legend=charts.LEGEND_ABOVE, barmode="relative")


def _spatial_figure(start: np.ndarray, now: np.ndarray) -> go.Figure:
    traces = [
        go.Scatter(y=start.tolist(), name="Starting prior", mode="lines", line_color=GREY, line_dash="dash"),
        go.Scatter(
            y=now.tolist(), name="Learned", mode="lines+markers", line_color=PALETTE[0], fill="tonexty"
        ),
    ]
    return charts.lines(traces, 360, {"title": "Steps apart in the tree", "dtick": 1}, {"hoverformat": ".2f"})
