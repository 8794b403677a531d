"""Making a collection: from a pile of texts, a taxonomy or both, from a run, or from a download."""

from functools import partial
from pathlib import Path

import streamlit as st

from htc_core.domain.documents import file_stem
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.settings import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from htc_core.domain.taxonomy import Taxonomy
from htc_core.services.collections import lifecycle
from htc_core.services.collections.incoming_files import AddRequest
from htc_core.services.collections.lifecycle import CreateRequest
from htc_core.ui.auth import policy
from htc_core.ui.pages.teach import uploads
from htc_core.ui.pages.teach.open_collection import author
from htc_core.ui.shell import run_picker, ways_in
from htc_core.ui.shell.state import TeachState
from htc_core.ui.uploads import file_kinds
from htc_core.ui.uploads.draft import Draft
from htc_core.ui.widgets.text import literal

_OTHER_SOURCES = {"run": "Start from a run", "copy": "Open a downloaded collection"}


def draw() -> None:
    if policy.read_only():
        st.info("This dashboard is read-only, so it cannot start a collection.")
        return
    source = TeachState.read().source
    ways_in.row({"files": ways_in.TREE_AND_TEXTS, "texts": ways_in.ONLY_TEXTS}.get(source))
    if TeachState.read().queue == "suspects":
        st.info("Wrong labels are found and mended in a collection. Start one below, and its suspects open.")
    draft = Draft(policy.workspace(), "teach")
    {"files": _from_files, "texts": _from_texts, "run": _from_run, "copy": _from_copy}[source](draft)
    st.divider()
    with st.container(horizontal=True, gap="medium"):
        for other, title in _OTHER_SOURCES.items():
            if other != source:
                change = partial(TeachState.change, source=other)
                st.button(title, key=f"source_{other}", type="tertiary", on_click=change)


def _named(draft: Draft, stem: str, verb: str = "Start labelling") -> str | None:
    """Once the button is pressed."""
    free = lifecycle.free_name(stem, policy.workspace())
    name = draft.field(st.text_input, "Collection's name", "name", free)
    return name.strip() if st.button(verb, key="create", type="primary") else None


def _open(draft: Draft, name: str) -> None:
    draft.set(name=None, data=None, taxonomy=None, copy=None)
    TeachState.change(collection=name, draft=None, source=None, queue=TeachState.read().queue)
    st.rerun()


def _create(draft: Draft, request: CreateRequest) -> None:
    with st.spinner("Making the collection…"):
        lifecycle.create(request, policy.workspace(), author())
    _open(draft, request.name)


def _from_files(draft: Draft) -> None:
    st.subheader("Teach a model your own labels", anchor=False)
    st.caption(
        "Your tree and your texts make a collection. You label the most useful texts, with suggestions "
        "from the start, and the model learns as you go."
    )
    left, right = st.columns(2, gap="large")
    with left:
        tree = uploads.taxonomy(draft, "Taxonomy file: your tree of labels", file_kinds.TAXONOMY)
    unreadable = tree is None and draft.get("taxonomy")
    known = tree.taxonomy if tree else None if unreadable else Taxonomy([])
    with right:
        texts = uploads.texts(draft, known, ReadOptions())
    if known is None or (texts is None and (draft.get("data") or tree is None)):
        return
    if not known:
        st.caption("Add your taxonomy file to start labelling. If you have none, labels can be proposed.")
    _offer(draft, known, texts)


def _from_texts(draft: Draft) -> None:
    st.subheader("Find the labels in your texts", anchor=False)
    st.caption(
        "Similar texts are grouped, and each group is proposed as a label for you to accept, rename or "
        "dismiss. It takes at least 30 texts, and a few hundred do better."
    )
    if texts := uploads.texts(draft, Taxonomy([]), ReadOptions(), "Texts"):
        _offer(draft, Taxonomy([]), texts)


def _offer(draft: Draft, known: Taxonomy, texts: AddRequest | None) -> None:
    with st.expander("Another encoder, such as one for texts that are not in English"):
        encoder = draft.field(
            st.text_input, "Encoder", "encoder", DEFAULT_ENCODER, help="A name or a folder."
        )
        if encoder != MULTILINGUAL_ENCODER:
            multilingual = draft.setter(encoder=MULTILINGUAL_ENCODER)
            st.button("Use the multilingual encoder", key="multilingual", on_click=multilingual)
    stem = file_stem(Path(draft.get("data") or draft.get("taxonomy")).name)
    if (name := _named(draft, stem, "Start labelling" if known else "Propose labels")) is not None:
        _create(draft, CreateRequest(name=name, taxonomy=known or None, encoder=encoder.strip(), texts=texts))


def _from_run(draft: Draft) -> None:
    st.subheader(_OTHER_SOURCES["run"], anchor=False)
    if (run := run_picker.trained_runs().get(run_picker.wanted())) is None:
        st.info("There is no trained run yet. Start from a taxonomy, or open the Train page.")
        return
    st.caption(
        literal(
            f"Takes the tree and the documents of {run.name}, the model chosen in the sidebar. "
            "The run stays as it is."
        )
    )
    if (name := _named(draft, run.name)) is not None:
        _create(draft, CreateRequest(name=name, from_run=run.folder))


def _from_copy(draft: Draft) -> None:
    st.subheader(_OTHER_SOURCES["copy"], anchor=False)
    file = draft.upload("A collection's .sqlite file", "copy", file_kinds.COLLECTION)
    if file and (name := _named(draft, file.stem)):
        lifecycle.import_collection(file, name, policy.workspace())
        _open(draft, name)
