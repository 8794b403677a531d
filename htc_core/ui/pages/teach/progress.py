"""How good the model is by now, and whether more labels still help."""

import plotly.graph_objects as go
import streamlit as st

from htc_core.scoring.intervals import Estimate
from htc_core.ui.pages.teach.open_collection import OpenCollection
from htc_core.ui.shell import frame
from htc_core.ui.widgets.colours import PALETTE


def draw(collection: OpenCollection) -> None:
    counts = collection.store.counts()
    titles = {"labelled": "Labelled", "none": "Fit none", "skipped": "Skipped", "open": "Waiting"}
    for column, (name, title) in zip(st.columns(len(titles)), titles.items(), strict=True):
        column.metric(title, f"{counts[name]:,}")
    with st.spinner("Fitting the model to your first labels, and to more and more of them…"):
        from htc_core.teaching.measures import learning_curve, running_score

        fitted = collection.refitter.freshly_fitted()
        score, curve = running_score(fitted), learning_curve(fitted)
    st.markdown(f"**{score}** {curve.advice}")
    if not fitted.is_whole:
        st.caption("Texts are still being encoded, so the model has not learned from all of them.")
    if curve.points:
        frame.chart(_figure(curve.points), "learning_curve")
        st.caption(
            "Each point is a fit to your first so many labels, with its 95% interval. All are scored on "
            "the held-out texts, which are drawn at random and shown with no suggestion."
        )


def _figure(points: list[tuple[int, Estimate]]) -> go.Figure:
    sizes, scores = zip(*points, strict=True)
    spread = {"array": [s.high - s.value for s in scores], "arrayminus": [s.value - s.low for s in scores]}
    line = go.Scatter(x=sizes, y=[s.value for s in scores], error_y=spread, line_color=PALETTE[0])
    return go.Figure(line).update_layout(
        height=340, margin={"t": 10, "b": 10}, xaxis_title="Examples", yaxis_title="Micro-F1"
    )
