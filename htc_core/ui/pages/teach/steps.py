"""Undo and redo. Every panel names this tab's last change, and takes back the very one that it names."""

import streamlit as st

from htc_core.collection import undo
from htc_core.collection.undo import Step
from htc_core.domain.errors import count
from htc_core.services.collections.answer_events import steps_of
from htc_core.ui.auth import policy
from htc_core.ui.pages.teach.open_collection import OpenCollection
from htc_core.ui.widgets.text import literal


def question(step: Step) -> str:
    """To ask before an undo that would remove texts."""
    if not step.texts:
        return ""
    return f"This undo removes {count(step.texts, 'text')} from the collection. Go on?"


def draw(collection: OpenCollection) -> None:
    """Above a card, assets/teach.js draws this line from the same steps, to keep up with the keys."""
    if policy.read_only():
        return
    undos, redos, _ = steps_of(collection.editor, 1)
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        said = f"Last change: {undos[0].summary}" if undos else "This tab has no change to undo."
        st.caption(literal(said), width="stretch")
        if undos:
            undo_button(collection, undos[0], "undo")
        else:
            st.button("Undo", key="undo", type="tertiary", disabled=True)
        st.button(
            "Redo",
            key="redo",
            type="tertiary",
            disabled=not redos,
            help=literal(f"Makes this change again: {redos[0].summary}") if redos else None,
            on_click=collection.doing(lambda: collection.editor.apply(undo.redo, redos[0].revision)),
        )


def undo_button(collection: OpenCollection, step: Step, key: str) -> None:
    act = collection.doing(collection.editor.undo, step.revision)
    if not step.texts:
        st.button("Undo", key=key, type="tertiary", on_click=act)
        return
    with st.popover("Undo", type="tertiary"):
        st.markdown(question(step))
        st.button("Remove the texts", key=f"{key}_texts_{step.revision}", type="primary", on_click=act)
