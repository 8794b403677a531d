"""Which browsers have signed in."""

import secrets
import time

import streamlit as st

COOKIE = "htc_visitor"
IDLE_HOURS = 12
_last_seen: dict[str, float] = {}


def new_visitor() -> str:
    return secrets.token_hex(32)


def current() -> str:
    """Without cookies, signing in lasts as long as the tab's connection."""
    return st.context.cookies.get(COOKIE) or st.session_state.setdefault("visitor", new_visitor())


def let_in(visitor: str) -> None:
    _last_seen[visitor] = time.time()


def sign_out(visitor: str) -> None:
    _last_seen.pop(visitor, None)


def is_signed_in(visitor: str) -> bool:
    return time.time() - _last_seen.get(visitor, 0) < IDLE_HOURS * 3600
