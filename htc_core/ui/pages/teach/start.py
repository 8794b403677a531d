"""Making a collection: from a pile of texts, a taxonomy or both, from a run, or from a download."""

from pathlib import Path

import streamlit as st

from htc_core.domain.documents import file_stem
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.settings import DEFAULT_ENCODER
from htc_core.domain.taxonomy import Taxonomy
from htc_core.services.collections import lifecycle
from htc_core.services.collections.lifecycle import CreateRequest
from htc_core.ui.auth import policy
from htc_core.ui.pages.teach import uploads
from htc_core.ui.pages.teach.open_collection import author
from htc_core.ui.shell import run_picker
from htc_core.ui.shell.state import TeachState
from htc_core.ui.uploads.draft import Draft
from htc_core.ui.widgets.text import literal

_SOURCES = {"files": "Texts or a taxonomy", "run": "A run", "copy": "A downloaded collection"}


def draw() -> None:
    if policy.read_only():
        st.info("This dashboard is read-only, so it cannot start a collection.")
        return
    st.subheader("Teach a model your own labels", anchor=False)
    if TeachState.read().queue == "suspects":
        st.info("Wrong labels are found and mended in a collection. Start one below, and its suspects open.")
    st.caption(
        "A collection holds a tree and a pile of texts. You label the most useful ones, with suggestions "
        "from the first text on, and the model learns as you go."
    )
    draft = Draft(policy.workspace(), "teach")
    source = TeachState.control(
        st.segmented_control,
        "Start from",
        "source",
        options=list(_SOURCES),
        format_func=_SOURCES.get,
        required=True,
    )
    {"files": _from_files, "run": _from_run, "copy": _from_copy}[source](draft)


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
    left, right = st.columns(2, gap="large")
    with left:
        tree = uploads.taxonomy(draft, "Taxonomy file")
        if not draft.get("taxonomy"):
            st.caption("No taxonomy yet? Upload the texts alone, and labels are proposed for them.")
    unreadable = tree is None and draft.get("taxonomy")
    known = tree.taxonomy if tree else None if unreadable else Taxonomy([])
    with right:
        texts = uploads.texts(draft, known, ReadOptions())
    if known is None or (texts is None and (draft.get("data") or tree is None)):
        return
    with st.expander("Another encoder"):
        encoder = draft.field(
            st.text_input, "Encoder", "encoder", DEFAULT_ENCODER, help="A name or a folder."
        )
    stem = file_stem(Path(draft.get("data") or draft.get("taxonomy")).name)
    if (name := _named(draft, stem, "Start labelling" if known else "Propose labels")) is not None:
        _create(draft, CreateRequest(name=name, taxonomy=known or None, encoder=encoder.strip(), texts=texts))


def _from_run(draft: Draft) -> None:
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
    if (file := draft.upload("A collection's .sqlite file", "copy")) and (name := _named(draft, file.stem)):
        lifecycle.import_collection(file, name, policy.workspace())
        _open(draft, name)
