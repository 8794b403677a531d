"""Typed and edited texts. Each is kept among the workspace's drafts, under a name that the URL holds."""

import json
import os
import uuid
from contextlib import suppress

import streamlit as st

from htc_core.domain.errors import UserError
from htc_core.runs.leftovers import KEPT_DAYS
from htc_core.storage import atomic
from htc_core.ui.auth import policy

NOT_IN_LINK = "This dashboard does not store texts, so a link to this page will not include this one."
GONE = (
    f"The text behind this link is not stored here. A typed or edited text is kept for {KEPT_DAYS} days "
    "after its last use, and a read-only dashboard keeps none."
)


def _unstored() -> dict[str, str]:
    """Those that only this tab has, as the workspace could not be written to."""
    return st.session_state.setdefault("unstored_texts", {})


def store(text: str) -> str:
    """Returns its name."""
    name, workspace = uuid.uuid4().hex[:12], policy.workspace()
    try:
        workspace.require_writable()
        atomic.write_text(workspace.own_folder("drafts") / f"{name}-text.json", json.dumps(text))
    except UserError:
        _unstored()[name] = text
    return name


def is_in_link(name: str) -> bool:
    return name not in _unstored()


def read(name: str) -> str | None:
    if name in _unstored():
        return _unstored()[name]
    workspace = policy.workspace()
    file = workspace.home / ".drafts" / f"{name}-text.json"
    try:
        text = json.loads(file.read_bytes())
    except FileNotFoundError:
        return None
    if not workspace.read_only:
        with suppress(OSError):
            os.utime(file)  # drafts are cleared some days after their last use
    return text
