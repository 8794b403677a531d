"""Tabs and pages, whose choices the URL holds."""

import math
from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from htc_core.ui.shell import frame
from htc_core.ui.shell.state import EvaluateState, PageState

# A row of buttons, of which one is always on. Its label is for screen readers.
switch = partial(st.segmented_control, required=True, label_visibility="collapsed")


def panels(drawers: Mapping[str, Callable[[], None]], default: str) -> None:
    """Tabs, of which only the open one is worked out."""
    slugs = {name: name.lower().replace(" ", "-") for name in drawers}
    wanted = next((name for name in drawers if slugs[name] == PageState.read().panel), default)
    key = f"panels_{slugs[next(iter(drawers))]}"
    tabs = frame.controlled(
        st.tabs, list(drawers), key, wanted, lambda new: PageState.change(panel=slugs[new])
    )
    with tabs[list(drawers).index(wanted)]:
        drawers[wanted]()


def page_of(size: int, per_page: int, name: str = "page") -> slice:
    pages = max(1, math.ceil(size / per_page))
    page = min(getattr(EvaluateState.read(), name), pages)
    if pages > 1:
        frame.controlled(st.pagination, pages, name, page, lambda new: EvaluateState.change(**{name: new}))
    return slice((page - 1) * per_page, page * per_page)
