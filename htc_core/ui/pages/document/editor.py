"""Typing a text, or editing a document's."""

import streamlit as st

from htc_core.ui.pages.document import typed_texts
from htc_core.ui.shell.state import DocumentState

MOST_CHARACTERS = 100_000
_OF_WORDS = dict.fromkeys(("removed", "word", "phrase", "opinion"))  # these go by a word's place in the text


def current_text() -> str | None:
    """The typed or edited text that the URL names. If it is gone, so are the choices that were made in it."""
    if not (name := DocumentState.read().text):
        return None
    if (text := typed_texts.read(name)) is None:
        st.warning(typed_texts.GONE)
        DocumentState.settle(afresh=False, text=None, **_OF_WORDS)
    elif not typed_texts.is_in_link(name):
        st.caption(typed_texts.NOT_IN_LINK)
    return text


def last_typed() -> str | None:
    """The name of this tab's latest typed text."""
    return st.session_state.get("typed")


def restore() -> None:
    state = DocumentState.read()
    DocumentState.change(text=state.text if state.split == "typed" else None, **_OF_WORDS)


def _problem(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        return f"This text has {len(text):,} characters, and the page takes {MOST_CHARACTERS:,}. Shorten it."
    return "" if text.strip() else "Type or paste a text first."


def draw(text: str, can_cancel: bool = True) -> None:
    """Starts from `text`. What is submitted is an edit of the open document, or else a new typed text."""
    key = f"text_{hash(text)}"

    def submit() -> None:
        if _problem(new := st.session_state[key]):
            return
        name = typed_texts.store(new)
        if DocumentState.read().split == "typed":
            st.session_state["typed"] = name
            DocumentState.change(**dict.fromkeys(DocumentState.outdates["doc"]) | {"text": name})
        else:
            DocumentState.change(text=name, editing=None, **_OF_WORDS)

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
