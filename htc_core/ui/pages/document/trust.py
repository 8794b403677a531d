"""The measurement behind the verdict on a run's keywords."""

import plotly.graph_objects as go
import streamlit as st

from htc_core.domain.errors import count
from htc_core.explain import trust
from htc_core.runs.layout import FAITHFULNESS
from htc_core.services.background import task_for
from htc_core.services.inspect.faithfulness import FaithfulnessRequest
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.widgets import charts, tasks
from htc_core.ui.widgets.colours import GREY, PALETTE

_MEASURES = {
    "overturned": (
        "Predictions overturned",
        "How often deleting the top words changes the label. Higher is better.",
    ),
    "comprehensiveness": (
        "Comprehensiveness",
        "How far the answer's probability falls without the top words. Higher is better.",
    ),
    "sufficiency": ("Sufficiency", "How far it falls when only the top words are left. Lower is better."),
}
_LINES = {
    "generator": {"color": PALETTE[0], "dash": "solid"},
    "integrated_gradients": {"color": PALETTE[1], "dash": "dash"},
    "random": {"color": GREY, "dash": "dot"},
}


def draw(view: RunView) -> None:
    result = view.run.read_record(view.run.model_folder / FAITHFULNESS, trust.Faithfulness)
    if result is None:
        st.markdown(
            "The full measurement of faithfulness deletes the top 1% to 50% of the words from "
            f"up to {trust.FULL_DOCUMENTS} documents, and compares the keywords with "
            "Integrated Gradients. Long texts take a few minutes."
        )
        tasks.offer(task_for(view.run, FaithfulnessRequest()), "Measure faithfulness")
        return
    if not result.methods:
        st.caption("None of the documents has two words, so there is nothing to delete.")
        return
    for column, (name, (title, about)) in zip(st.columns(3, gap="medium"), _MEASURES.items(), strict=True):
        with column:
            charts.titled(title, _figure(result, name), name, about)
    ours, theirs = (result.methods[method].seconds * 1000 for method in ("generator", "integrated_gradients"))
    st.caption(
        f"Means over {count(result.documents, 'document')}, for the predicted label, "
        f"with the words really deleted. For one document the generator takes {ours:,.1f} ms, "
        f"and Integrated Gradients {theirs:,.0f} ms."
    )


def _figure(result: trust.Faithfulness, name: str) -> go.Figure:
    traces = [
        go.Scatter(
            x=[f"{share:.0%}" for share in result.shares],
            y=getattr(curves, name),
            name=trust.METHOD_NAMES[method],
            mode="lines+markers",
            line=_LINES[method],
        )
        for method, curves in result.methods.items()
    ]
    x = {"title": "Top words", "type": "category"}
    y = {"tickformat": ".0%" if name == "overturned" else ".2f", "rangemode": "tozero"}
    return charts.lines(traces, 290, x, y).update_layout(legend_font_size=11)
