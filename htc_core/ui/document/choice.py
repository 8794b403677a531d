"""Choosing the document. One of the run's lives in the URL, as `doc` (from 1) and perhaps `split`."""

from typing import Any

import streamlit as st

from htc_core.data.documents import Document
from htc_core.data.splits import SplitName
from htc_core.errors import count
from htc_core.taxonomy import is_within, show_path
from htc_core.ui import shell
from htc_core.ui.text import shorten
from htc_core.ui.view import RunView

HELD_OUT, TRAINING, TYPED = "Held-out", "Training", "Type a text"
_LISTED = 500  # documents in the drop-down at once, around the chosen one
_MOST_TYPED = 100_000


def choose_document(view: RunView) -> Document | None:
    sources = {HELD_OUT: None, TRAINING: "train", TYPED: "typed"}

    def switch(source: str) -> None:
        shell.set_query("split", sources[source])
        shell.set_query("doc", None)

    current = next(
        (name for name, value in sources.items() if value == st.query_params.get("split")), HELD_OUT
    )
    bar = st.container(horizontal=True, vertical_alignment="center", gap="small")
    shell.controlled(
        bar.segmented_control,
        "Document",
        "source",
        current,
        switch,
        options=list(sources),
        required=True,
        label_visibility="collapsed",
    )
    if current == TYPED:
        return _typed(view)
    split: SplitName = view.held_out if current == HELD_OUT else "train"
    matches = _filter(view, split)
    if not matches:
        st.info("No document fits these filters. Loosen them in the sidebar.")
        return None
    return view.documents(split)[_pick(view, split, matches, bar)]


def _typed(view: RunView) -> Document | None:
    st.session_state.setdefault("typed_text", view.documents(view.held_out)[0].text[:_MOST_TYPED])
    text = st.text_area(
        "Your text", key="typed_text", height=120, max_chars=_MOST_TYPED, persist_state="session"
    )
    if not text.strip():
        st.info("Type or paste a text, then press Ctrl+Enter.")
        return None
    return Document(text)


def _filter(view: RunView, split: SplitName) -> list[int]:
    documents, predicted = view.documents(split), view.predicted if split != "train" else None
    with st.sidebar:
        st.subheader("Find a document")
        words = st.text_input("Search", key="search", placeholder="Words in the text").casefold().split()
        label = st.selectbox(
            "Gold label",
            sorted(view.held_out_counts if predicted else view.training_counts),
            index=None,
            format_func=show_path,
            placeholder="Any label",
            key=f"label_filter_{view.name}_{split}",
        )
        outcome = "All"
        if predicted:
            outcome = st.segmented_control(
                "Prediction",
                ["All", "Right", "Wrong"],
                default="All",
                required=True,
                key="outcome",
                help="Right means that the predicted paths are exactly the gold ones.",
            )
        matches = [
            index
            for index, document in enumerate(documents)
            if (label is None or any(is_within(path, label) for path in document.labels))
            and (outcome == "All" or view.is_right(index) == (outcome == "Right"))
            and all(word in document.text.casefold() for word in words)
        ]
        seen = "" if predicted else " The model has learned from these."
        st.caption(f"{len(matches):,} of the {split} split's {count(len(documents), 'document')}.{seen}")
    return matches


def _pick(view: RunView, split: SplitName, matches: list[int], bar: Any) -> int:
    def go(index: int) -> None:
        shell.set_query("doc", str(index + 1))

    def describe(index: int) -> str:
        outcome = "" if split == "train" else "✓ " if view.is_right(index) else "✗ "
        return f"{outcome}{index + 1}. {shorten(view.documents(split)[index].text, 110)}"

    wanted = st.query_params.get("doc", "")
    index = int(wanted) - 1 if wanted.isdecimal() and len(wanted) < 10 else -1
    if index not in matches:
        index = next((i for i in matches if split == "train" or view.is_right(i)), matches[0])
    go(index)
    position = matches.index(index)
    first = position // _LISTED * _LISTED
    shell.controlled(
        bar.selectbox,
        "Which document",
        "document",
        index,
        go,
        options=matches[first : first + _LISTED],
        format_func=describe,
        label_visibility="collapsed",
    )
    for name, icon, step in (("Previous", "chevron_left", -1), ("Next", "chevron_right", 1)):
        target = matches[(position + step) % len(matches)]
        bar.button(name, icon=f":material/{icon}:", key=name.lower(), on_click=go, args=(target,))
    return index
