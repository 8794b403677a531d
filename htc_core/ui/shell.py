"""What every page shares: the look, plain error messages, and widgets whose value lives elsewhere."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st
from plotly.graph_objects import Figure

from htc_core.errors import UserError
from htc_core.resources import APP_FOLDER, ASSETS
from htc_core.ui.text import literal

DOCUMENT_PAGE = APP_FOLDER / "pages" / "document.py"
HIERARCHY_PAGE = APP_FOLDER / "pages" / "hierarchy.py"
TRAIN_PAGE = APP_FOLDER / "pages" / "train.py"


def decorate() -> None:
    st.set_page_config(page_title="HTC Lens", page_icon=str(ASSETS / "icon.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"), size="large")
    st.html(ASSETS / "app.css")


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        st.error(literal(str(error)), icon=":material/error:")


def controlled(
    widget: Callable[..., Any],
    label: str,
    key: str,
    value: Any,
    changed: Callable[[Any], None],
    **options: Any,
) -> Any:
    """A widget that shows `value` and reports edits, for state that is kept in the URL or in a file."""
    st.session_state[key] = value
    return widget(label, key=key, on_change=lambda: changed(st.session_state[key]), **options)


def set_query(name: str, value: str | list[str] | None) -> None:
    """Only a real change is written, as each one is a step in the browser's history."""
    values = [value] if isinstance(value, str) else value or []
    if st.query_params.get_all(name) == values:
        return
    if values:
        st.query_params[name] = values
    else:
        del st.query_params[name]


def chart(figure: Figure, key: str, clicked: Callable[[dict[str, Any]], None] | None = None) -> None:
    """`clicked` is given the point. A changed figure forgets its selection, so it has to be kept at once."""

    def report() -> None:
        if clicked and (points := st.session_state[key]["selection"]["points"]):
            clicked(points[0])

    st.plotly_chart(
        figure,
        key=key,
        on_select=report if clicked else "ignore",
        selection_mode="points",
        config={"displayModeBar": False, "scrollZoom": False},
    )
