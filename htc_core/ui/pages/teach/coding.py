"""Coding the whole file: by an index, by colleagues, and by the model."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from htc_core.collection.sheet import write_sheet
from htc_core.domain.errors import count
from htc_core.domain.read_options import ReadOptions
from htc_core.services.collections import next_texts
from htc_core.teaching.queues import Queue, deal
from htc_core.ui.auth import policy
from htc_core.ui.pages.teach import final_file
from htc_core.ui.pages.teach.open_collection import OpenCollection
from htc_core.ui.shell import frame, messages
from htc_core.ui.uploads import file_kinds
from htc_core.ui.uploads.draft import Draft
from htc_core.ui.widgets import downloads
from htc_core.ui.widgets.text import literal

_SAMPLE_TEXTS = 5


def draw(collection: OpenCollection) -> None:
    if policy.read_only():
        st.info("This dashboard is read-only, so it takes no files and gives none.")
        return
    draft = Draft(policy.workspace(), "teach", f"-code-{collection.store.name}")
    left, right = st.columns(2, gap="large")
    with left:
        _index(collection, draft)
    with right:
        _colleagues(collection, draft)
    final_file.draw(collection)


def _taken_in(
    collection: OpenCollection, draft: Draft, name: str, verb: str, take: Callable[[Path], str]
) -> None:
    """The button for an uploaded file. Its report names rows, so it stays until the next change."""
    key = f"report_{name}_{collection.store.facts.key}"
    if (file := draft.get(name)) and st.button(verb, key=f"take_{name}", type="primary"):
        with frame.plain_errors():
            said = take(Path(file))
            st.session_state[key] = (collection.store.revision(), said, collection.notices.warnings)
            draft.set(**{name: None})
            st.rerun()
    revision, said, warnings = st.session_state.get(key, (None, "", []))
    if revision == collection.store.revision() and not file:
        st.success(literal(said))
        frame.warnings(warnings)


def _index(collection: OpenCollection, draft: Draft) -> None:
    st.subheader(messages.TITLES["index"], anchor=False)
    size = len(collection.tree.index)
    st.caption(
        "Phrases that always get their code, whatever their case, accents, spacing and punctuation. They "
        f"also teach the model. This collection has {count(size, 'phrase') if size else 'none yet'}."
    )
    kind = file_kinds.coding_index(lambda: collection.tree.taxonomy)
    file = draft.upload("A table with a phrase and its code or label in each row", "index", kind)
    replace = bool(file and size) and draft.field(
        st.checkbox, "Remove the phrases that it lacks", "replace", False
    )
    _taken_in(
        collection,
        draft,
        "index",
        "Add the phrases",
        lambda path: collection.editor.index(path, ReadOptions(), replace),
    )


def _colleagues(collection: OpenCollection, draft: Draft) -> None:
    st.subheader("A sheet for colleagues", anchor=False)
    st.caption(
        "Each row has a text, your own columns, and an empty answer with a drop-down. "
        "It has the model's candidates too, unless the text was drawn at random."
    )
    waiting = collection.store.state().waiting
    sent = sum(text.sent and not text.held_out for text in waiting)

    def write(queue: Queue, size: int, out: Path) -> None:
        fitted = collection.refitter.freshly_fitted()
        write_sheet(collection.store, next_texts.card_rows(fitted.state, deal(fitted, queue, size)), out)

    def offer(label: str, queue: Queue, size: int) -> None:
        name, key = f"{collection.store.name}-batch.xlsx", f"download_{queue.kind}"
        downloads.button(label, name, partial(write, queue, size), key, disabled=not waiting)

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        limits: dict[str, Any] = {"min_value": 1, "max_value": next_texts.MOST_NEXT, "step": 50, "width": 140}
        size = draft.field(st.number_input, "Texts", "size", 100, label_visibility="collapsed", **limits)
        offer("Most useful texts", Queue(), size)
        offer("At random, for the counts", Queue("random"), size)
        if sent:
            offer(f"{sent:,} sent from Classify", Queue("sent"), min(sent, next_texts.MOST_NEXT))
    formats = "Excel or CSV: a sheet from this collection, with its answers filled in."
    kind = file_kinds.FileKind(formats, "sheet.xlsx", partial(write, Queue(), _SAMPLE_TEXTS))
    draft.upload("A sheet that has come back", "sheet", kind)
    _taken_in(collection, draft, "sheet", "Store its answers", collection.editor.label)
