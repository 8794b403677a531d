"""The three ways to start with one's own texts, which a new workspace offers on every page."""

from pathlib import Path
from typing import Any, NamedTuple

import streamlit as st

from htc_core.collection.store import names as collection_names
from htc_core.datasets.demo import DEMO_NAME
from htc_core.ui.auth import policy
from htc_core.ui.shell import frame
from htc_core.ui.shell.state import DocumentState, PageState, TeachState, TrainState


class Way(NamedTuple):
    key: str
    title: str
    leads_to: str
    page: Path
    state: PageState


LABELLED = Way(
    "labelled",
    "I have labelled texts",
    "Train a model on them, see how good it is, and classify new files with it.",
    frame.TRAIN_PAGE,
    TrainState(have="labelled", draft="new"),
)
TREE_AND_TEXTS = Way(
    "tree",
    "I have a tree and texts",
    "Label some of the texts. A model codes the rest, and counts them.",
    frame.TEACH_PAGE,
    TeachState(collection="-"),
)
ONLY_TEXTS = Way(
    "texts",
    "I have only texts",
    "Get a tree of labels proposed for them, edit it, and then code the texts.",
    frame.TEACH_PAGE,
    TeachState(collection="-", source="texts"),
)
_WAYS = (LABELLED, TREE_AND_TEXTS, ONLY_TEXTS)


def is_new() -> bool:
    """Whether the visitor can start something, and the workspace has nothing but the demo."""
    workspace = policy.workspace()
    if workspace.read_only or collection_names(workspace):
        return False
    return all(run.name == DEMO_NAME for run in workspace.runs())


def _button(way: Way, **look: Any) -> None:
    if st.button(way.title, key=f"way_{way.key}", **look):
        way.state.go(way.page)


def cards() -> frame.Container:
    """Returns a fourth card, for the demo."""
    with st.container(key="ways_in"):
        *places, demo = st.columns(len(_WAYS) + 1, border=True)
    for way, place in zip(_WAYS, places, strict=True):
        with place:
            _button(way, type="primary", width="stretch")
            st.markdown(way.leads_to)
    return demo


def row(chosen: Way | None = None, on_demo: bool = False) -> None:
    """The same in one line, above a form or above the demo."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if on_demo:
            st.markdown("This is the demo. To use your own texts:", width="content")
        for way in _WAYS:
            _button(way, type="primary" if way is chosen else "secondary")
        if not on_demo and is_new() and st.button("Look at the demo", key="way_demo"):
            DocumentState().go(frame.DOCUMENT_PAGE)
