"""Tabs, tables and pages, whose choices the URL holds."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from htc_core.ui.shell import frame
from htc_core.ui.shell.state import EvaluateState, FormState, PageState

if TYPE_CHECKING:
    import pandas as pd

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


def table(
    rows: "pd.DataFrame",
    key: str,
    clicked: Callable[[Any], None] | None = None,
    chosen: Any = None,
    per_page: int | None = None,
    **options: Any,
) -> Any:
    """Rows go by their index. `clicked` is told one before the page is drawn, and it is also returned.

    A browser keeps its own sorting to itself, so headings are made selectable and the sorting is done here.
    """
    sort = FormState.read().sort
    column, falling = sort.removeprefix("-"), sort.startswith("-")
    styles = options.pop("column_config", {})
    if column in rows:
        rows = rows.sort_values(column, ascending=not falling, kind="stable")
        styles |= {column: {**styles.get(column, {}), "label": f"{'↓' if falling else '↑'} {column}"}}
    slot = st.container()
    if per_page:
        rows = rows.iloc[page_of(len(rows), per_page)]
    index = rows.index.tolist()

    def selected(state: Any) -> None:
        if headings := state["selection"]["columns"]:
            order = headings[0] if headings[0] != column else None if falling else f"-{column}"
            FormState.change(sort=order)
            return
        for position, _ in state["selection"]["cells"]:
            st.session_state[f"{key}_clicked"] = index[position]
            if clicked:
                clicked(index[position])

    cells = [(index.index(chosen), rows.columns[0])] if chosen in index else []
    frame.controlled(
        slot.dataframe,
        rows,
        f"{key}{sort}",  # a new table for each order, in which the heading can be clicked again
        {"selection": {"rows": [], "columns": [], "cells": cells}},
        selected,
        event="on_select",
        selection_mode=["single-cell", "single-column"],
        hide_index=True,
        placeholder="",
        column_config=styles,
        **options,
    )
    return st.session_state.pop(f"{key}_clicked", None)
