"""Editing the tree: one label at a time, or from a revised file."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from htc_core.domain.documents import label_counts
from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath, Taxonomy, is_within, show_path
from htc_core.services.collections import revision
from htc_core.ui.auth import policy
from htc_core.ui.pages.teach import uploads
from htc_core.ui.pages.teach.open_collection import OpenCollection
from htc_core.ui.shell.state import TeachState
from htc_core.ui.uploads.draft import Draft
from htc_core.ui.widgets.text import literal, path_ends, shorten

_EDITS = {name: name.capitalize() for name in ("add", "rename", "describe", "move", "merge", "remove")}
_SHOWN = 200


def draw(collection: OpenCollection) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        label = collection.choose_label("Label", "The top of the tree")
        if not policy.read_only():
            edit = TeachState.control(
                st.segmented_control,
                "Edit",
                "edit",
                "add",
                options=list(_EDITS) if label else ["add"],
                format_func=_EDITS.get,
                required=True,
            )
            _edit(collection, label, edit)
    with right:
        _affected(collection, label)
    if not policy.read_only():
        st.subheader("A revised taxonomy", anchor=False)
        draft = Draft(policy.workspace(), "teach")
        if revised := uploads.taxonomy(draft, "Its labels are matched by code, then by path"):
            _revise(collection, draft, revised.taxonomy)


def _form(
    collection: OpenCollection, key: str, verb: str, edit: Callable[..., str], *fields: str, **then: Any
) -> None:
    """The fields are read at the click, so that what was typed last is never missed."""
    act = collection.doing(lambda: edit(*(st.session_state[f"{key}_{field}"] for field in fields)), **then)
    st.form_submit_button(verb, key="edit_tree", type="primary", on_click=act)


def _edit(collection: OpenCollection, label: LabelPath, edit: str) -> None:
    editor, taxonomy, key = collection.editor, collection.tree.taxonomy, f"{edit}_{label!r}"
    others = [path for path in taxonomy if not is_within(path, label)]
    choice: dict[str, Any] = {"index": None, "format_func": collection.name_of, "key": f"{key}_other"}

    def rename(name: str) -> str:
        said = editor.rename(label, name)
        TeachState.change(label=(*label[:-1], name.strip()))
        return said

    with st.form(key, border=False):
        if edit == "add":
            st.text_input(literal(f"New label under {label[-1] if label else 'the top'}"), key=f"{key}_name")
            st.text_area("Description", key=f"{key}_about", help="By this it is suggested at once.")
            st.text_input("Code", key=f"{key}_code")
            add = lambda name, *more: editor.add_label([*label, name], *more)  # noqa: E731
            _form(collection, key, "Add the label", add, "name", "about", "code")
        elif edit == "rename":
            st.text_input("New name", label[-1], key=f"{key}_name")
            _form(collection, key, "Rename it", rename, "name")
        elif edit == "describe":
            st.text_area("Description", taxonomy.descriptions.get(label, ""), key=f"{key}_about")
            _form(collection, key, "Store it", partial(editor.describe, label), "about")
        elif edit == "move":
            st.selectbox("New parent", others, placeholder="The top of the tree", **choice)
            _form(collection, key, "Move it", partial(editor.move, label), "other", label=None)
        elif edit == "merge":
            st.selectbox("Into", others, help="It takes the documents, children and verdicts.", **choice)
            _form(
                collection, key, "Merge it", lambda into: editor.merge(label, into or ()), "other", label=None
            )
        else:
            st.caption("All labels below it go too. Their texts stay, to be labelled again.")
            _form(collection, key, "Remove it", partial(editor.remove, label), label=None)


def _affected(collection: OpenCollection, label: LabelPath) -> None:
    state = collection.store.state()
    within = [d for d in state.labelled.values() if any(is_within(path, label) for path in d.labels)]
    labels = sum(is_within(path, label) for path in state.taxonomy)
    where = f"An edit of {label[-1]} affects" if label else "The tree has"
    st.markdown(
        f"**{literal(where)} {count(labels, 'label')} and {count(len(within), 'labelled document')}**"
    )
    if label:
        rows: list[dict[str, Any]] = [
            {"Text": shorten(d.text, 200), "Labels": path_ends(d.labels)} for d in within[:_SHOWN]
        ]
    else:
        sizes = label_counts(within)
        rows = [{"Label": collection.name_of(path), "Documents": sizes[path]} for path in state.taxonomy]
    if rows:
        st.dataframe(rows, hide_index=True, height=min(360, 38 + 35 * len(rows)))


def _revise(collection: OpenCollection, draft: Draft, revised: Taxonomy) -> None:
    if not (differences := revision.differences(collection.editor, revised)):
        st.success("The tree is the same as this file's.")
        return
    rows = [
        {"Change": kind, "Now": show_path(before), "Then": show_path(after), "Documents": documents}
        for kind, before, after, documents in differences
    ]
    st.dataframe(rows, hide_index=True, height=min(320, 38 + 35 * len(rows)))
    heirs = {
        entry.before: st.selectbox(
            literal(f"Where do the documents of {show_path(entry.before)} go? It has {entry.documents:,}."),
            [(), *revised],
            index=None,
            format_func=lambda path: show_path(path) or "Nowhere: label them again",
            key=f"heir_{entry.before!r}",
        )
        for entry in differences
        if entry.kind == "retired" and entry.documents
    }

    def revise() -> str:
        said = revision.revise(collection.editor, revised, heirs)
        draft.set(taxonomy=None)
        return said

    unanswered = None in heirs.values()
    st.button(
        "Revise the tree",
        key="revise",
        type="primary",
        on_click=collection.doing(revise),
        disabled=unanswered,
    )
