"""Tables as HTML. Their cells wrap, where those of Streamlit's own grid would cut long names off."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

import streamlit as st

from htc_core.ui.shell.state import FormState
from htc_core.ui.widgets import html_buttons, lists
from htc_core.ui.widgets.text import isolated

if TYPE_CHECKING:
    import pandas as pd

Formats = Mapping[str, Callable[[Any], str]]  # for some columns, from a cell's value to its HTML
_PER_PAGE = 100
_SHORT = 24  # characters. A longer cell gets a least width.


def share_bar(share: float) -> str:
    """A format for a figure from 0 to 1."""
    return f'<span class="htc-share" style="--share: {share:.0%}">{share:.2f}</span>'


def _cell(value: Any, formatted: Callable[[Any], str] | None) -> tuple[str, str]:
    """Its class and its HTML."""
    if value is None or value != value:
        return "", ""
    if isinstance(value, int | float):
        usual = f"{value:,}" if isinstance(value, int) else f"{value:.2f}"
        return "htc-figure", formatted(value) if formatted else usual
    if formatted:
        return "htc-long", formatted(value)
    return "htc-long" if len(str(value)) > _SHORT else "", isolated(str(value))


def _table(headings: Sequence[str], rows: Iterable[str], part: str = "") -> str:
    """The box scrolls back to its top when it shows another `part` of the rows."""
    return (
        f'<div class="htc-data htc-scrolls" data-part="{escape(part)}"><table>'
        f"<thead><tr>{''.join(headings)}</tr></thead><tbody>{''.join(rows)}</tbody></table></div>"
    )


def _row(cells: Iterable[tuple[str, str]]) -> str:
    return "<tr>" + "".join(f'<td class="{look}">{html}</td>' for look, html in cells) + "</tr>"


def plain(rows: Sequence[Mapping[str, Any]], formats: Formats | None = None) -> None:
    """One that is only read."""
    if not rows:
        return
    shown = [[_cell(value, (formats or {}).get(name)) for name, value in row.items()] for row in rows]
    headings = [
        f'<th scope="col" class="{look}">{escape(name)}</th>'
        for name, (look, _) in zip(rows[0], shown[0], strict=True)
    ]
    st.html(_table(headings, map(_row, shown)))


def draw(
    rows: "pd.DataFrame",
    key: str,
    clicked: Callable[[Any], None] | None = None,
    chosen: Any = None,
    formats: Formats | None = None,
    hints: Mapping[str, str] | None = None,
    page_field: str = "page",
) -> Any:
    """One that can be sorted, and whose rows can be clicked. `hints` explain some of its headings.

    Rows go by their index. `clicked` is told one before the page is drawn, and it is also returned.
    """
    sort = FormState.read().sort
    column, falling = sort.removeprefix("-"), sort.startswith("-")
    if column in rows:
        rows = rows.sort_values(column, ascending=not falling, kind="stable")
    slot, part = st.container(), lists.page_of(len(rows), _PER_PAGE, page_field)
    page = rows.iloc[part]

    def heading(name: str) -> str:
        following = name if name != column else None if falling else f"-{name}"
        arrow = "" if name != column else " ↓" if falling else " ↑"
        hint = (hints or {}).get(name, "Click to sort")
        button = html_buttons.button(escape(name) + arrow, {"sort": following}, name, title=hint)
        look = "htc-figure" if rows[name].dtype.kind in "if" else ""
        return f'<th scope="col" class="{look}">{button}</th>'

    def line(index: Any, row: dict[Any, Any]) -> str:
        (look, first), *others = (_cell(value, (formats or {}).get(name)) for name, value in row.items())
        opener = html_buttons.button(first, {"row": index}, ["row", index], "htc-opens", index == chosen)
        return _row([(look, opener), *others])

    def picked(**choice: Any) -> None:
        if "sort" in choice:
            FormState.change(sort=choice["sort"])
        elif choice["row"] in rows.index:
            st.session_state[f"{key}_clicked"] = choice["row"]
            if clicked:
                clicked(choice["row"])

    lines = map(line, page.index.tolist(), page.to_dict("records"))
    with slot:
        html_buttons.draw(
            _table([*map(heading, rows)], lines, f"{sort} {part.start} {len(rows)}"), key, picked
        )
    return st.session_state.pop(f"{key}_clicked", None)
