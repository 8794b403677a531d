"""The page's URL, which nothing else reads or writes, and the base of the typed states that it holds.

Streamlit makes every write a step in the browser's history. So a visitor's action is written once, by
`change`, and what a page fills in by itself is put into the present step by the browser, through `settle`.

Every request carries the URL, and one that set out before the browser heard of a change carries the old one.
So the session keeps a trail of the page's queries, whose last is the state. One that the visitor has left is
read again only after Back or Forward, or from a `link`.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import monotonic_ns
from typing import Any, ClassVar, NoReturn, Self
from urllib.parse import urlencode

import streamlit as st
from pydantic import BaseModel, ConfigDict
from pydantic_core import from_json
from streamlit.runtime.scriptrunner import get_script_run_ctx

from htc_core.ui.shell import frame

Query = dict[str, list[str]]


def _sent() -> Query:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def _query() -> Query:
    """What the address bar shows, or soon will."""
    return st.session_state["trail"][-1]


def _move(query: Query) -> None:
    st.session_state["trail"] = [*(old for old in st.session_state["trail"] if old != query), query]


def arrive(page: str) -> None:
    """Comes before all else that a page draws."""
    session, sent, request = st.session_state, _sent(), get_script_run_ctx()
    known = session.get("arrived") == page and sent in session["trail"]
    if not known or (request and request.is_history_navigation):
        session.update(trail=[sent, session.pop("going_to", sent)], arrived=page)
    session["url_slot"] = st.empty()
    _show()


def _show() -> None:
    if (query := _query()) != _sent():  # the time makes it a new script, which runs again
        script = f'history.replaceState(null, "", "?{urlencode(query, doseq=True)}"); // {monotonic_ns()}'
        st.session_state["url_slot"].html(
            f'<p class="htc-url"><script>{script}</script></p>', unsafe_allow_javascript=True
        )


def _encode(value: Any) -> list[str]:
    """A path has an entry for each of its names. What is neither that nor a text is JSON."""
    parts = value if isinstance(value, tuple | list) else [value]
    if parts and all(isinstance(part, str) for part in parts):
        return list(parts)
    return [json.dumps(value, ensure_ascii=False, separators=(",", ":"))]


class UrlState(BaseModel):
    """A field is a parameter. It is left out at its default, and a value that it cannot take is ignored."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)
    outdates: ClassVar[dict[str, tuple[str, ...]]] = {}  # the fields that a change of each one clears

    @classmethod
    def read(cls) -> Self:
        values: dict[str, Any] = {}
        for name, given in _query().items():
            for form in (lambda texts: texts[-1], list, lambda texts: from_json(texts[-1])):
                with suppress(ValueError):
                    values |= cls.model_validate({name: form(given)}).model_dump(exclude_unset=True)
                    break
        return cls(**values)

    @classmethod
    def _with(cls, values: dict[str, Any], query: Query) -> Query:
        values = {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}
        unset = {name for name, value in values.items() if value in (None, cls.model_fields[name].default)}
        merged = query | {name: _encode(value) for name, value in values.items()}
        return {name: given for name, given in merged.items() if name not in unset}

    @classmethod
    def _after(cls, values: dict[str, Any]) -> Query:
        now = _query()
        new = cls._with(values, now)
        stale = {
            old for name in values if new.get(name) != now.get(name) for old in cls.outdates.get(name, ())
        }
        return {name: given for name, given in new.items() if name in values or name not in stale}

    @classmethod
    def change(cls, **values: Any) -> None:
        """One step in the history. None clears a field."""
        _move(cls._after(values))
        st.query_params.from_dict(_query())

    @classmethod
    def settle(cls, afresh: bool = False, **values: Any) -> None:
        """No step in the history: for what the page chose on arrival. `afresh` clears what it outdates."""
        _move(cls._after(values) if afresh else cls._with(values, _query()))
        _show()

    @classmethod
    def control(
        cls, widget: Callable[..., Any], label: str, name: str, default: Any = None, **options: Any
    ) -> Any:
        """A widget for one field. It shows `default` where the URL holds none of its options."""
        value = getattr(cls.read(), name)
        if "options" in options and value not in options["options"]:
            value = default
        key = options.pop("key", name)
        return frame.controlled(widget, label, key, value, lambda new: cls.change(**{name: new}), **options)

    def query(self) -> Query:
        return self._with(dict(self), {})

    def link(self, page: Path, label: str, icon: str) -> None:
        """To `page` in this state, which may be one that this visit has left."""
        query, (*left, last) = self.query(), st.session_state["trail"]
        st.session_state["trail"] = [*(old for old in left if old != query), last]
        st.page_link(page, label=label, icon=f":material/{icon}:", query_params=query)

    def go(self, page: Path) -> NoReturn:
        """Open `page` in this state. Told the new query, Streamlit would add a step on the old page."""
        st.session_state.update(going_to=self.query(), arrived=None)
        st.switch_page(page, query_params=_query())
