"""The sign-in that stands before every page."""

import hmac
import os
import threading
import time
from collections.abc import Callable

import streamlit as st

from htc_core.domain.errors import UserError
from htc_core.ui.auth import policy, visitors
from htc_core.ui.widgets.text import literal

_WRONG_PASSWORD_SECONDS = 1.0
_WATCH_SECONDS = 3
_attempts = threading.Lock()  # one guess at a time, across all visitors


def admit() -> bool:
    """Whether this visitor may see the page. If not, the way in has been drawn instead."""
    try:
        policy.require_sign_in(st.get_option("server.address"))
    except UserError as error:
        st.error(literal(str(error)))
        return False
    if not policy.has_sign_in():
        return True
    visitor = visitors.current()
    password = os.environ.get(policy.PASSWORD)
    admitted = _by_password(password, visitor) if password else _by_oidc(visitor)
    if admitted:
        visitors.let_in(visitor)
        with st.sidebar:
            _leave_on_sign_out(visitor)
    return admitted


@st.fragment(run_every=_WATCH_SECONDS)
def _leave_on_sign_out(visitor: str) -> None:
    """Takes the page away after a sign-out in another tab."""
    if not visitors.is_signed_in(visitor):
        st.rerun()


def _by_password(password: str, visitor: str) -> bool:
    if visitors.is_signed_in(visitor):
        _sign_out_button(lambda: visitors.sign_out(visitor))
        return True
    with st.form("sign_in", width=420):
        st.subheader("Sign in")
        given = st.text_input("Password", type="password", key="password")
        if st.form_submit_button("Sign in", type="primary", key="sign_in_button"):
            with _attempts:
                if hmac.compare_digest(given.encode(), password.encode()):
                    visitors.let_in(visitor)
                    st.rerun()
                time.sleep(_WRONG_PASSWORD_SECONDS)
            st.error("That is not the password.")
    return False


def _sign_out_button(action: Callable[[], None]) -> None:
    st.sidebar.button("Sign out", on_click=action, key="sign_out", type="tertiary", icon=":material/logout:")


def _by_oidc(visitor: str) -> bool:
    def sign_out() -> None:
        visitors.sign_out(visitor)
        st.logout()
        st.session_state["admitted"] = False

    # Streamlit signs out only the tab that asked, and any other would let the browser in again.
    if st.session_state.get("admitted") and not visitors.is_signed_in(visitor):
        sign_out()
        return False
    if not st.user.get("is_logged_in"):
        st.subheader("Sign in")
        st.button("Sign in", type="primary", on_click=st.login, key="sign_in_button")
        return False
    allowed = os.environ.get(policy.ALLOWED_EMAILS, "").lower().replace(",", " ").split()
    listed = str(st.user.get("email")).lower() in allowed and st.user.get("email_verified") is not False
    if allowed and not listed:
        st.error("This account may not use this dashboard. Sign in with another, or ask its owner.")
    _sign_out_button(sign_out)
    st.session_state["admitted"] = admitted = listed or not allowed
    return admitted
