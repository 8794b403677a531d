"""Editing the tree, one label at a time."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from htc_core.collection.changes import Conflict
from htc_core.domain.documents import label_counts
from htc_core.domain.errors import UserError, count
from htc_core.domain.taxonomy import LabelPath, is_within
from htc_core.ui.auth import policy
from htc_core.ui.pages.teach import revision
from htc_core.ui.pages.teach.open_collection import OpenCollection
from htc_core.ui.shell.state import TeachState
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
        revision.draw(collection)


def _form(
    collection: OpenCollection, key: str, verb: str, edit: Callable[..., str], *fields: str, **then: Any
) -> None:
    """The fields are read at the click, so that what was typed last is never missed."""

    def submit() -> str:
        values = [st.session_state[f"{key}_{field}"] for field in fields]
        try:
            return edit(*values)
        except UserError:
            st.session_state["refused_edit"] = key, [value for value in values if isinstance(value, str)]
            raise

    st.form_submit_button(verb, key="edit_tree", type="primary", on_click=collection.doing(submit, **then))


def _rescue(key: str) -> None:
    """A refused form keeps what was typed, unless it has gone with its label."""
    refused, typed = st.session_state.pop("refused_edit", (key, []))
    if refused != key and any(typed):
        st.warning("The label has changed meanwhile, so this was not stored. Copy it, to use it again.")
        st.code("\n".join(filter(None, typed)), language=None, wrap_lines=True)


def _describe(collection: OpenCollection, label: LabelPath, key: str) -> None:
    """A box keeps its text from one draw to the next, so the description that it began with is kept too."""
    state, box, began = st.session_state, f"{key}_about", f"{key}_began"

    def present() -> str:
        return collection.tree.taxonomy.descriptions.get(label, "")

    def describe(text: str) -> str:
        if label in collection.tree.ids and present() != state[began]:
            state[began] = present()
            raise Conflict(
                "Somebody else changed this description meanwhile, so yours was not stored. "
                "Store it again to replace theirs."
            )
        said = collection.editor.describe(label, text)
        state[began] = state[box] = text.strip()
        return said

    if box not in state or state[box] == state.get(began):
        state[began] = state[box] = present()
    st.text_area("Description", key=box)
    if state[box] != present():
        st.warning(literal(f"Yours is not stored. The description is now: {present() or '(none)'}"))
    _form(collection, key, "Store it", describe, "about")


def _edit(collection: OpenCollection, label: LabelPath, edit: str) -> None:
    editor, taxonomy, key = collection.editor, collection.tree.taxonomy, f"{edit}_{label!r}"
    others = [path for path in taxonomy if not is_within(path, label)]
    choice: dict[str, Any] = {"index": None, "format_func": collection.name_of, "key": f"{key}_other"}

    def rename(name: str) -> str:
        said = editor.rename(label, name)
        TeachState.change(label=(*label[:-1], name.strip()))
        return said

    _rescue(key)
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
            _describe(collection, label, key)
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
            for verdict in collection.store.state().verdicts:
                if is_within(verdict.label, label):
                    st.caption(literal(f"This verdict goes too: {verdict}."))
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
        rows = [{"Documents": sizes[path], "Label": collection.name_of(path)} for path in state.taxonomy]
    if rows:
        st.dataframe(rows, hide_index=True, height=min(360, 38 + 35 * len(rows)))
