"""A collection's way in and out: more texts, downloads, its history, and deleting it."""

from functools import partial

import streamlit as st

from htc_core.collection.store import ENDING
from htc_core.services.collections import exporting, lifecycle
from htc_core.ui.auth import policy
from htc_core.ui.pages.teach import steps, uploads
from htc_core.ui.pages.teach.open_collection import OpenCollection
from htc_core.ui.shell import frame
from htc_core.ui.shell.state import TeachState
from htc_core.ui.uploads.draft import Draft
from htc_core.ui.widgets import downloads
from htc_core.ui.widgets.text import literal

_HISTORY = 15


def draw(collection: OpenCollection) -> None:
    if policy.read_only():
        _history(collection)
        return
    left, right = st.columns(2, gap="large")
    with left:
        _downloads(collection)
        _add(collection)
    with right:
        _history(collection)
        _delete(collection)


def _downloads(collection: OpenCollection) -> None:
    name, editor, texts = collection.store.name, collection.editor, collection.store.state().texts
    st.subheader("Download", anchor=False)
    st.caption("Every text with its labels and your own columns:")
    export = partial(exporting.write, editor, exporting.ExportRequest())
    export_tree = partial(exporting.write, editor, exporting.ExportRequest(tree=True))
    downloads.offer(f"{name}-labels", export, (text.text for text in texts.values()), len(texts))
    with st.container(horizontal=True, gap="xsmall"):
        downloads.button("The tree, as CSV", f"{name}-tree.csv", export_tree, "download_tree")
        downloads.button("The whole collection", f"{name}{ENDING}", export, "download_collection")


def _add(collection: OpenCollection) -> None:
    st.subheader("Add texts", anchor=False)
    draft = Draft(policy.workspace(), "teach", f"-add-{collection.store.name}")
    if request := uploads.texts(draft, collection.tree.taxonomy, collection.store.facts.options):

        def add() -> str:
            said = collection.editor.add(request)
            draft.set(data=None)
            return said

        st.button("Add them", key="add_texts", type="primary", on_click=collection.doing(add))


def _history(collection: OpenCollection) -> None:
    st.subheader("Latest changes", anchor=False)
    for entry in collection.store.history(_HISTORY):
        who = "this tab" if entry.author == collection.editor.author else entry.author
        said, action = st.columns([5, 1], vertical_alignment="center")
        with said:
            st.caption(
                literal(f"{entry.summary} ({who}, {entry.time[:16].replace('T', ' ')} UTC)"), width="stretch"
            )
        if not policy.read_only() and (step := collection.store.undoable_step(entry.revision)):
            with action:
                steps.undo_button(collection, step, f"undo_{entry.revision}")


def _delete(collection: OpenCollection) -> None:
    def delete() -> None:
        collection.refitter.stop()
        lifecycle.delete(collection.store, policy.workspace())
        st.session_state["collection"] = None
        TeachState.change(collection=None)

    with st.popover("Delete the collection", icon=":material/delete:"):
        labelled = collection.store.counts()["labelled"]
        st.markdown(
            literal(f"Delete {collection.store.name}, with {labelled:,} labelled texts? Its runs stay.")
        )
        key = f"delete_{collection.store.facts.key}"
        st.button("Delete it for good", key=key, type="primary", on_click=frame.callback(delete))
