"""Choosing a precision. It follows the visitor from page to page."""

import streamlit as st

from htc_core.scoring.precision import Target, cut_off
from htc_core.ui.shell import frame
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import FileState
from htc_core.ui.widgets.lists import switch

CHOICES = ("0.6", "0.7", "0.8", "0.9", "0.95", "0.98", "0.99")
_OFF = "off"
_OVERALL = "overall-"  # before a share in the URL; a bare share is for each answer
_DEFAULT = f"{_OVERALL}0.9"
_KINDS = {_OVERALL: "Overall", "": "Each answer"}


def choose(view: RunView, optional: bool) -> Target | None:
    shares = [_OFF, *CHOICES] if optional else list(CHOICES)
    chosen = FileState.read().precision or st.session_state.get("chosen_precision", _OFF)
    if (share := chosen.removeprefix(_OVERALL)) not in shares:
        chosen, share = _DEFAULT, _DEFAULT.removeprefix(_OVERALL)
    kind = "" if chosen in CHOICES else _OVERALL
    FileState.settle(precision=chosen)  # or Back would lead to the latest choice

    def change(kind: str, share: str) -> None:
        st.session_state["chosen_precision"] = value = share if share == _OFF else kind + share
        FileState.change(precision=value)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        frame.controlled(
            st.segmented_control,
            "Precision to hold out for",
            "precision_choice",
            share,
            lambda share: change(kind, share),
            options=shares,
            required=True,
            format_func=lambda value: "Always answer" if value == _OFF else f"{float(value):.0%}",
            help="A doubtful answer backs off to a parent label, or the text needs review. **Overall** "
            "answers as much as it can while that share of all answers is right. **Each answer** is "
            "stricter: every single one must be that likely.",
        )
        if share == _OFF:
            return None
        frame.controlled(
            switch,
            "Which answers must reach it",
            "precision_kind",
            kind,
            lambda kind: change(kind, share),
            options=list(_KINDS),
            format_func=_KINDS.get,
        )
    target = Target(float(share), overall=bool(kind))
    if warning := cut_off(view.card.precision_curve, target).warning:
        frame.warnings([warning])
    return target
