"""The reliability plot, and what each precision costs."""

import plotly.graph_objects as go
import streamlit as st

from htc_core.evaluation import tables
from htc_core.evaluation.confidence import at_precision
from htc_core.evaluation.html_report import table_html
from htc_core.scoring.calibration import Bin
from htc_core.scoring.precision import TOLERANCE
from htc_core.ui.shell import frame
from htc_core.ui.shell.run_view import Scored
from htc_core.ui.widgets import bars, charts, precision
from htc_core.ui.widgets.colours import GREY, PALETTE


def draw(scored: Scored) -> None:
    view, result = scored.view, scored.result
    left, right = st.columns([3, 2], gap="large")
    with left:
        answering, required = precision.choose(view, optional=False)
        chosen = answering.target()
        assert chosen
        found = at_precision(scored.sample, chosen.precision, required, view.taxonomy.depth)
        if found.precision is not None:
            st.markdown(
                f"**{1 - found.needs_review:.0%}** of these documents get an answer, and "
                f"**{found.precision:.1%}** of the answers are right."
            )
            if found.precision < chosen.precision - TOLERANCE:
                st.warning(
                    "That is short of the chosen precision: these documents are harder than dev's, "
                    "or too few."
                )
        shares = [(f"Ends at level {n + 1}", share) for n, share in enumerate(found.by_depth)]
        st.html(bars.shares([*reversed(shares), ("Needs review", found.needs_review)], PALETTE[0]))
        st.caption("A bar is the share of documents whose answer ends at that level.")
    with right:
        st.markdown(f"**Reliability** · calibration error {result.calibration_error:.1%}")
        frame.chart(_figure(result.reliability), "reliability")
        st.caption(
            "On the diagonal, predicted labels are right as often as their probability says. "
            "Larger dots hold more labels."
        )
    st.html(table_html(tables.precision_rows(result)))
    st.caption(
        "The table is for any depth. The cut-offs are set on dev. "
        "“Measured” is the share of right answers among these documents."
    )


def _figure(bins: list[Bin]) -> go.Figure:
    most = max((entry.labels for entry in bins), default=1)
    dots = go.Scatter(
        x=[entry.probability for entry in bins],
        y=[entry.right for entry in bins],
        mode="lines+markers",
        marker={"size": [6 + 18 * (entry.labels / most) ** 0.5 for entry in bins], "color": PALETTE[0]},
        line={"color": PALETTE[0], "width": 1},
        hovertext=[
            f"{entry.labels:,} labels at {entry.probability:.0%}: {entry.right:.0%} right" for entry in bins
        ],
        hoverinfo="text",
    )
    diagonal = go.Scatter(
        x=[0, 1], y=[0, 1], mode="lines", line_color=GREY, line_dash="dash", hoverinfo="skip"
    )
    axis = {"tickformat": ".0%", "range": [-0.03, 1.05]}
    x, y = axis | {"title": "Probability shown"}, axis | {"title": "Share right"}
    return charts.plot([diagonal, dots], 400, x, y, top=6, showlegend=False)
