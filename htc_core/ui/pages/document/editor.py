"""Typing a text, or editing a document's. Neither is in the URL."""

import streamlit as st

from htc_core.domain.documents import Document
from htc_core.ui.shell.state import DocumentState

MOST_CHARACTERS = 100_000


def typed() -> Document | None:
    return Document(text) if (text := st.session_state.get("typed")) else None


def edited(document: Document) -> Document:
    """The document with the visitor's edit, if it has one."""
    original, text = st.session_state.get("edit", (None, ""))
    return Document(text, document.labels) if original == document else document


def restore() -> None:
    st.session_state.pop("edit", None)
    DocumentState.change(removed=None, word=None, phrase=None)


def _problem(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        return f"This text has {len(text):,} characters, and the page takes {MOST_CHARACTERS:,}. Shorten it."
    return "" if text.strip() else "Type or paste a text first."


def draw(text: str, original: Document | None = None, can_cancel: bool = True) -> None:
    """Starts from `text`. What is submitted is an edit of the `original`, or else the new typed text."""
    key = f"text_{hash(text)}"

    def submit() -> None:
        if _problem(new := st.session_state[key]):
            return
        if original:
            st.session_state["edit"] = (original, new)
            DocumentState.change(editing=None, removed=None, word=None, opinion=None, phrase=None)
        else:
            st.session_state["typed"] = new
            DocumentState.change(**dict.fromkeys(DocumentState.outdates["doc"]))

    with st.form("editor", border=False):
        given = st.text_area("Your text", text, key=key, height=220, placeholder="Type or paste a text")
        with st.container(horizontal=True):
            submitted = st.form_submit_button("Explain", key="explain", type="primary", on_click=submit)
            if can_cancel:
                st.form_submit_button(
                    "Cancel", key="cancel", on_click=lambda: DocumentState.change(editing=None)
                )
    if submitted and (problem := _problem(given)):
        st.error(problem, icon=":material/error:")
