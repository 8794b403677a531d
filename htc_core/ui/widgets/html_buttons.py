"""HTML with buttons in it, each of which stands for a choice. assets/html_buttons.js reports a click."""

import json
from collections.abc import Callable
from html import escape
from typing import Any

import streamlit as st

from htc_core.ui.shell import frame


def button(
    content: str,
    choice: dict[str, Any],
    name: object,
    look: str = "",
    pressed: bool | None = None,
    **more: str,
) -> str:
    """`content` is HTML. By its `name` a button keeps the keyboard's focus when it is drawn again."""
    state = {} if pressed is None else {"aria-pressed": json.dumps(pressed)}
    given = {"class": look, "data-name": json.dumps(name), "data-pick": json.dumps(choice)} | state | more
    attributes = " ".join(f'{key}="{escape(value)}"' for key, value in given.items())
    return f'<button type="button" {attributes}>{content}</button>'


def revealed(name: object, by: str) -> str:
    """Attributes. Where columns stand one under another, the page scrolls here when `name` has changed
    after a click whose choice has the entry `by`."""
    return f'data-reveals="{escape(json.dumps(name))}" data-by="{by}"'


def draw(html: str, key: str, picked: Callable[..., object]) -> None:
    """`picked` is given a choice's entries as keywords."""

    def report() -> None:
        if clicked := st.session_state[key].get("picked"):
            picked(**clicked["choice"])

    mount = frame.component("html_buttons", '<div class="htc-root"></div>')
    mount(data=frame.packed(html=html), key=key, on_picked_change=report)
