"""Letting the browser draw a cold page before torch is imported, which holds up the server for seconds."""

import sys
import time

import streamlit as st

from htc_core.ui.shell import frame

_LONGEST_WAIT = 3.0  # seconds; a tab in the background draws nothing


def wait() -> None:
    """The browser's answer starts the page's script again, so no button's click may be waiting on this."""
    if "torch" in sys.modules or st.session_state.get("painted"):
        return
    frame.component("painted", '<p class="htc-url"></p>')(
        key="first_paint", on_painted_change=lambda: st.session_state.update(painted=True)
    )
    end = time.monotonic() + _LONGEST_WAIT
    while time.monotonic() < end and not st.session_state.get("painted"):  # a look lets Streamlit break in
        time.sleep(0.02)
    st.session_state["painted"] = True
