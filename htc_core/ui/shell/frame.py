"""What every page shares: the look, plain error messages, and widgets whose value lives elsewhere."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import streamlit as st
from plotly.graph_objects import Figure
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from htc_core.domain.errors import UserError
from htc_core.domain.progress import Listener, Tick
from htc_core.domain.resources import APP_FOLDER, ASSETS
from htc_core.ui.shell import messages

DOCUMENT_PAGE = APP_FOLDER / "pages" / "document.py"
HIERARCHY_PAGE = APP_FOLDER / "pages" / "hierarchy.py"
TRAIN_PAGE = APP_FOLDER / "pages" / "train.py"
EVALUATE_PAGE = APP_FOLDER / "pages" / "evaluate.py"
TEACH_PAGE = APP_FOLDER / "pages" / "teach.py"
CLASSIFY_PAGE = APP_FOLDER / "pages" / "classify.py"

Container = DeltaGenerator
Shown = TypeVar("Shown")


def decorate() -> None:
    st.set_page_config(page_title="HTC Lens", page_icon=str(ASSETS / "icon.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"), size="large")
    for sheet in ("app", "document", "hierarchy", "teach", "outline", "counts"):
        st.html(ASSETS / f"{sheet}.css")


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        st.error(messages.markdown(error.message), icon=":material/error:")


def callback(action: Callable[..., object], *arguments: object) -> Callable[[], None]:
    """For a widget. It runs before the page is drawn, and so outside `plain_errors`."""

    def run() -> None:
        try:
            action(*arguments)
        except UserError as error:
            toast(error.message)

    return run


def toast(message: str) -> None:
    st.toast(messages.markdown(message), icon=":material/warning:", duration="long")


class Notices(Listener):
    """Keeps a use case's warnings, for the page to show."""

    def __init__(self) -> None:
        self.warnings: list[str] = []

    def warn(self, *texts: str) -> None:
        self.warnings += texts


def warnings(texts: Sequence[str]) -> None:
    if texts:
        bullet = "- " if len(texts) > 1 else ""
        st.warning("\n".join(bullet + messages.markdown(text) for text in texts))


@contextmanager
def progress(text: str) -> Iterator[Tick]:
    bar = st.progress(0.0, text)

    def tick(share: float) -> None:
        bar.progress(min(1.0, max(0.0, share)), text)

    yield tick
    bar.empty()


def component(script: str, html: str, *needed: str) -> Callable[..., Any]:
    """From the assets. Registering it again is harmless, and each new Streamlit runtime needs that."""
    js = "".join((ASSETS / f"{name}.js").read_text(encoding="utf-8") for name in ("redraw", *needed, script))
    return st.components.v2.component(f"htc_{script}", html=html, js=js, isolate_styles=False)


def packed(**data: Any) -> bytes:
    """For a component's `unpacked`. Given anything but bytes, Streamlit first imports pandas."""
    return json.dumps(data).encode()


def controlled(
    widget: Callable[..., Any],
    label: Any,
    key: str,
    value: Any,
    changed: Callable[[Any], None],
    /,
    **options: Any,
) -> Any:
    """A widget that shows `value` and reports edits, for state that is kept in the URL or in a file."""
    session = st.session_state
    handled = session.setdefault("handled", {})  # each widget's value, as it was last drawn or reported

    def report() -> None:
        new = session[key]
        callback(changed, new)()
        handled[key] = new

    if key in handled and session.get(key, handled[key]) != handled[key]:
        report()  # Streamlit breaks a callback off when the next request comes, and does not repeat it
        st.rerun()
    replaced = [session[key]] if session.get(key, value) != value else []

    def heard() -> None:
        request = get_script_run_ctx()
        if request and request.fragment_ids_this_run and session[key] in replaced:
            session[key] = handled[key]  # no edit: this poll set out before the browser had the new value
        else:
            report()

    session[key] = handled[key] = value
    drawn = widget(label, key=key, on_change=heard, **options)
    handled[key] = session[key]  # in the widget's own form
    return drawn


def bound_button(label: str, key: str, shown: Callable[[], Shown], **options: Any) -> Shown | None:
    """After a click, what was `shown` at that moment. By the time the page is drawn again, it may differ."""
    clicked = st.button(
        label, key=key, on_click=lambda: st.session_state.update({f"{key}_for": shown()}), **options
    )
    return st.session_state[f"{key}_for"] if clicked else None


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
