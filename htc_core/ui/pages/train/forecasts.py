"""How pre-training went: held-out curves, and one document sentence by sentence."""

import plotly.graph_objects as go
import streamlit as st

from htc_core.evaluation.html_report import table_html
from htc_core.runs.pretraining import Example, Pretraining
from htc_core.ui.pages.train import curves
from htc_core.ui.widgets import charts
from htc_core.ui.widgets.colours import GREY
from htc_core.ui.widgets.text import shorten

_AHEAD = (1, 2, 3)


def draw(job: Pretraining) -> None:
    points = [point for point in job.metrics() if "ceiling" in point]
    if not points:
        st.caption("Not measured yet.")
        return

    def figure(measure: str, **y_axis: str) -> go.Figure:
        names = {f"{measure}_{ahead}": f"{ahead} ahead" for ahead in _AHEAD}
        return curves.by_step(points, names, **y_axis).update_traces(mode="lines+markers")

    accuracy, bound = st.columns(2, gap="medium")
    with accuracy:
        about = (
            "How often the true sentence, one to three ahead, "
            "is picked from among other documents' sentences."
        )
        charts.titled("Held-out accuracy", figure("accuracy", tickformat=".0%"), "cpc_accuracy", about)
    with bound:
        ends, ceiling = [0, points[-1]["step"]], points[-1]["ceiling"]
        bounds = figure("bound", rangemode="tozero")
        bounds.add_scatter(
            x=ends, y=[ceiling] * 2, name="log N", mode="lines", line_color=GREY, line_dash="dot"
        )
        about = (
            "A lower bound on what the text so far says about what follows. "
            "With N candidates it cannot pass log N."
        )
        charts.titled("Mutual information, in nats", bounds, "cpc_bound", about)
    if example := job.read_record(job.example_file, Example):
        rows = [
            [shorten(sentence, 160), *(str(ranks[t]) if t < len(ranks) else "" for ranks in example.ranks)]
            for t, sentence in enumerate(example.sentences)
        ]
        st.html(
            table_html([["A held-out document, read up to here", *(f"Rank of +{n}" for n in _AHEAD)], *rows])
        )
        st.caption(
            f"Where the true next sentences rank among {example.candidates:,} candidates. 1 is a right guess."
        )
