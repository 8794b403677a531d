"""Choosing a precision and a least depth, which follow the visitor from page to page, and their cost."""

import math

import plotly.graph_objects as go
import streamlit as st

from htc_core.domain.errors import count
from htc_core.domain.prediction import Requirement
from htc_core.evaluation.confidence import trade_on
from htc_core.scoring.precision import LEAF, TradePoint
from htc_core.services.inspect.classify import Answering
from htc_core.services.inspect.requirement import depth_curves
from htc_core.ui.shell import frame
from htc_core.ui.shell.run_view import IMPORTING, RunView, open_scored
from htc_core.ui.shell.state import FileState
from htc_core.ui.widgets import charts
from htc_core.ui.widgets.colours import PALETTE
from htc_core.ui.widgets.lists import switch

CHOICES = ("0.6", "0.7", "0.8", "0.9", "0.95", "0.98", "0.99")
_OFF, _ANY = "off", "any"
_OVERALL = "overall-"  # before a share in the URL; a bare share is for each answer
_DEFAULT = f"{_OVERALL}0.9"
_KINDS = {_OVERALL: "Overall", "": "Each answer"}


def choose(view: RunView, optional: bool) -> tuple[Answering, Requirement]:
    """What was chosen, and what the run's answers must therefore reach."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        share, overall = _choose_precision(optional)
        answering = Answering(
            precision=None if overall else share,
            overall_precision=share if overall else None,
            min_depth=_choose_depth(view.taxonomy.depth),
            keywords=False,
        )
    if share and answering.min_depth and view.model.depth_curves is None:
        with st.spinner("Measuring each depth on the dev split…"), IMPORTING:
            depth_curves(view.model)
    required = answering.requirement(view.model, notices := frame.Notices())
    frame.warnings(notices.warnings)
    return answering, required


def _choose_precision(optional: bool) -> tuple[float | None, bool]:
    shares = [_OFF, *CHOICES] if optional else list(CHOICES)
    chosen = FileState.read().precision or st.session_state.get("chosen_precision", _OFF)
    if (share := chosen.removeprefix(_OVERALL)) not in shares:
        chosen, share = _DEFAULT, _DEFAULT.removeprefix(_OVERALL)
    kind = "" if chosen in CHOICES else _OVERALL
    FileState.settle(precision=chosen)  # or Back would lead to the latest choice

    def change(kind: str, share: str) -> None:
        st.session_state["chosen_precision"] = value = share if share == _OFF else kind + share
        FileState.change(precision=value)

    frame.controlled(
        st.segmented_control,
        "Answer only when the model is right this often",
        "precision_choice",
        share,
        lambda share: change(kind, share),
        options=shares,
        required=True,
        format_func=lambda value: "Always answer" if value == _OFF else f"{float(value):.0%}",
        help="A doubtful answer backs off to a parent label, or the text needs review. So does a text that "
        "may fit no label. **Overall** answers as much as it can while that share of all answers is right. "
        "**Each answer** is stricter: every single one must be that likely.",
    )
    if share == _OFF:
        return None, False
    frame.controlled(
        switch,
        "Which answers must reach it",
        "precision_kind",
        kind,
        lambda kind: change(kind, share),
        options=list(_KINDS),
        format_func=_KINDS.get,
    )
    return float(share), bool(kind)


def _choose_depth(levels: int) -> str | None:
    if levels == 1:
        return None
    names = {
        _ANY: "Any level",
        **{str(n): f"Level {n}" for n in range(2, levels + 1)},
        LEAF: "Full codes only",
    }
    chosen = FileState.read().depth or st.session_state.get("chosen_depth", _ANY)
    if (chosen := chosen if chosen in names else _ANY) != _ANY:
        FileState.settle(depth=chosen)

    def change(depth: str) -> None:
        st.session_state["chosen_depth"] = depth
        FileState.change(depth=depth)

    frame.controlled(
        st.selectbox,
        "Least depth",
        "min_depth",
        chosen,
        change,
        options=list(names),
        format_func=names.get,
        width=170,
        help="A shallower answer needs review, and the precision is then that of the answers that remain. "
        "A full code is a label with none below it.",
    )
    return None if chosen == _ANY else chosen


@st.cache_resource(max_entries=12, show_spinner=False)
def _trade(
    _view: RunView, model_id: str, _required: Requirement, depth: object
) -> tuple[list[TradePoint], int]:
    sample = open_scored(_view, None).sample
    return trade_on(sample, _required.deep_enough), len(sample.documents)


def draw_trade(view: RunView, answering: Answering, required: Requirement) -> None:
    """On the run's held-out texts, as a file to classify has no labels to be right against."""
    if why_not := view.run.manifest.data.no_score:
        st.caption(why_not)
        return
    points, texts = _trade(view, view.card.id, required, answering.min_depth)
    if not points:
        st.caption("Too few held-out texts get an answer this deep to tell how often one is right.")
        return
    chosen = next((point for point in points if point.threshold == required.threshold), None)
    if chosen:
        value, low, high = chosen.right
        st.markdown(
            f"On held-out texts, this choice codes **{chosen.coded:.0%}** automatically, and "
            f"**{value:.1%}** of those answers are right ({low:.1%} to {high:.1%})."
        )
    frame.chart(_figure(points, chosen), "trade")
    st.caption(
        f"The more the model codes, the less often it is right. Measured on {count(texts, 'held-out text')}; "
        f"the band is a 95% interval{', and the dot is your choice' if chosen else ''}."
    )


def _figure(points: list[TradePoint], chosen: TradePoint | None) -> go.Figure:
    coded, (right, low, high) = [p.coded for p in points], zip(*(p.right for p in points), strict=True)
    band = go.Scatter(
        x=coded + coded[::-1],
        y=high + low[::-1],
        mode="none",
        fill="toself",
        fillcolor=PALETTE[0],
        opacity=0.2,
        hoverinfo="skip",
    )
    said = [
        f"{p.coded:.0%} coded, {p.right.value:.1%} right ({p.right.low:.1%} to {p.right.high:.1%})"
        for p in points
    ]
    traces = [
        band,
        go.Scatter(x=coded, y=right, mode="lines", line_color=PALETTE[0], hovertext=said, hoverinfo="text"),
    ]
    if chosen:
        dot = {"size": 13, "color": PALETTE[1]}
        traces.append(go.Scatter(x=[chosen.coded], y=[chosen.right.value], marker=dot, hoverinfo="skip"))
    x = {"title": "Coded automatically", "tickformat": ".0%", "range": [0, 1.01]}
    y = {"title": "Right", "tickformat": ".0%", "range": [math.floor(20 * min(right)) / 20 - 0.02, 1.005]}
    return charts.plot(traces, 220, x, y, top=6, showlegend=False)
