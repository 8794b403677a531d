"""An uploaded taxonomy, or pile of texts, with how it is read."""

import streamlit as st

from htc_core.domain.documents import Dataset
from htc_core.domain.errors import count
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.taxonomy import Taxonomy
from htc_core.files.read import read_texts
from htc_core.services.collections.incoming_files import AddRequest
from htc_core.ui.shell import frame, messages
from htc_core.ui.uploads import doubts, file_kinds, read_form, taxonomy_form
from htc_core.ui.uploads.draft import Draft
from htc_core.ui.widgets.text import literal

_cached = st.cache_resource(
    max_entries=2, show_spinner="Reading the file…", hash_funcs={Taxonomy: hash, ReadOptions: repr}
)
_read_texts = _cached(read_texts)


def _report(draft: Draft, data: Dataset, *facts: str) -> None:
    doubts.ask(draft, data.doubts)
    st.caption(literal(" · ".join([*facts, *data.reading])))
    frame.warnings(doubts.unasked(data.warnings, data.doubts))


def taxonomy(draft: Draft, title: str, kind: file_kinds.FileKind) -> Dataset | None:
    if (path := draft.upload(title, "taxonomy", kind)) is None:
        return None
    tree = None
    with frame.plain_errors():
        tree = taxonomy_form.cached_tree(path, read_form.chosen_options(draft, None))
        _report(draft, tree, count(len(tree.taxonomy), "label"))
    taxonomy_form.draw(draft, path)
    return tree


def texts(
    draft: Draft,
    known: Taxonomy | None,
    remembered: ReadOptions,
    title: str = "Texts, with or without labels",
) -> AddRequest | None:
    path = draft.upload(title, "data", file_kinds.TEXTS)
    if path is None or known is None:
        return None
    options, data = read_form.chosen_options(draft, path), None
    labels = bool(known) and draft.field(st.checkbox, "Look for labels in the file", "labels", True)
    with frame.plain_errors():
        data = _read_texts(path, known if labels else None, options, remembered)
    read_form.draw(draft, path, data.options if data else None, labels)
    if data is None:
        return None
    labelled = sum(bool(document.labels) for document in data.documents)
    _report(draft, data, f"{count(len(data.documents), 'text')}, {labelled:,} labelled")
    lacking = any(label not in known for label in data.taxonomy)
    new = lacking and draft.field(st.checkbox, messages.TITLES["new_labels"], "new_labels", False)
    return AddRequest(source=path, options=options, labels=labels, new_labels=new)
