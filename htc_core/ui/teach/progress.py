"""How good the model is by now, and whether more labels still help."""

import plotly.graph_objects as go
import streamlit as st

from htc_core.collection.text_edits import FEWEST_SCORED
from htc_core.domain.errors import count
from htc_core.scoring.intervals import Estimate
from htc_core.ui import shell
from htc_core.ui.colours import PALETTE
from htc_core.ui.teach.desk import Desk


def score_text(size: int, score: Estimate | None) -> str:
    if score is None:
        return f"A score takes {FEWEST_SCORED} held-out texts: {size:,} so far."
    return (
        f"Micro-F1 {score.value:.2f} ({score.low:.2f} to {score.high:.2f}) on {count(size, 'held-out text')}."
    )


def draw(desk: Desk) -> None:
    counts = desk.store.counts()
    titles = {"labelled": "Labelled", "none": "Fit none", "skipped": "Skipped", "open": "Waiting"}
    for column, (name, title) in zip(st.columns(len(titles)), titles.items(), strict=True):
        column.metric(title, f"{counts[name]:,}")
    with st.spinner("Fitting the model to your first labels, and to more and more of them…"):
        from htc_core.teaching.measures import learning_curve, running_score

        lesson = desk.tutor.fresh_lesson()
        score, curve = running_score(lesson), learning_curve(lesson)
    st.markdown(f"**{score_text(*score)}** {curve.advice}")
    if not lesson.is_whole:
        st.caption("Texts are still being encoded, so the model has not learned from all of them.")
    if curve.points:
        shell.chart(_figure(curve.points), "learning_curve")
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
