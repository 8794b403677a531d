"""The Tree panel: the outline, and beside it the chosen label with its edits, or the chosen proposal."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from htc_core.collection.changes import Conflict
from htc_core.collection.state import CollectionState
from htc_core.domain.documents import label_counts
from htc_core.domain.errors import UserError, count
from htc_core.domain.taxonomy import LabelPath, is_within, with_ancestors
from htc_core.services.collections import growing
from htc_core.ui.auth import policy
from htc_core.ui.pages.teach import outline, proposals, revision
from htc_core.ui.pages.teach.open_collection import OpenCollection
from htc_core.ui.shell.state import TeachState
from htc_core.ui.widgets import data_table, labels
from htc_core.ui.widgets.text import literal, shorten

_EDITS = {name: name.capitalize() for name in ("add", "rename", "describe", "move", "merge", "remove")}
_SHOWN = 200


def draw(collection: OpenCollection) -> None:
    state, standing = collection.store.state(), growing.standing(collection.store)
    proposals.controls(collection, state, standing)
    if not state.tree.ids:
        _first_step(state, bool(standing))
    elif state.waiting and not (standing or policy.read_only() or collection.store.counts()["labelled"]):
        go_on = partial(TeachState.change, panel="label", label=None)
        st.button("Start labelling", key="start_labelling", type="primary", on_click=go_on)
    left, right = st.columns([3, 2], gap="large")
    if state.tree.ids or standing:
        with left:
            outline.draw(collection, state, standing)
            st.caption(
                "“Labelled” counts people's labels. “Grouped” counts a proposal's texts, which guide the "
                "model once it is accepted. Both include the rows below."
                if standing or state.tree.guided
                else "“Labelled” counts the texts that people have given a label, or one below it."
            )
    chosen = TeachState.read().label
    with right if state.tree.ids or standing else left:
        if chosen not in state.tree.ids and chosen in with_ancestors(p.path for p in standing):
            proposals.details(collection, state, standing, chosen)
        else:
            if not chosen:
                proposals.best(standing)
            _label(collection, state)
    if not policy.read_only():
        revision.draw(collection)


def _first_step(state: CollectionState, proposed: bool) -> None:
    if proposed:
        st.markdown("Here is a tree for your texts. Accept the labels that you want, to begin labelling.")
    elif not state.texts:
        st.info("There is no tree yet. Add texts under “Files” to have one proposed, or add labels here.")


def _label(collection: OpenCollection, state: CollectionState) -> None:
    label = collection.choose_label("Label", "Search the tree") if state.tree.ids else ()
    if label and not policy.read_only():
        options = {"options": list(_EDITS), "format_func": _EDITS.get, "required": True, "wrap": True}
        _edit(collection, label, TeachState.control(st.segmented_control, "Edit", "edit", "add", **options))
    elif not policy.read_only():
        _edit(collection, label, "add")
    if label:
        _affected(state, label)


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


def _bold(collection: OpenCollection, label: LabelPath) -> str:
    return f"<b>{labels.html(collection.tree.taxonomy, label)}</b>" if label else "the top of the tree"


def _move(collection: OpenCollection, label: LabelPath) -> None:
    parent = collection.choose_label("New parent", "The top of the tree", "target")
    moved = (*parent, label[-1])
    if parent != TeachState.read().target:  # it has gone, and the top of the tree was not asked for
        return
    if is_within(parent, label):
        st.caption("A label cannot stand under itself. Choose a parent outside its branch.")
    elif moved == label:
        st.caption("It stands there now. To move it, choose another parent.")
    elif moved in collection.tree.ids:
        st.caption("A label of this name stands there already. Merge the two, or rename one.")
    else:
        name, old, new = (_bold(collection, path) for path in (label, label[:-1], parent))
        st.html(f"{name} will move from {old} to {new}, with its texts and any labels under it.")
        move = collection.doing(collection.editor.move, label, parent, label=moved, target=parent)
        st.button("Move it", key="edit_tree", type="primary", on_click=move)


def _merge(collection: OpenCollection, label: LabelPath) -> None:
    heir = collection.choose_label("Into", "Choose a label", "target")
    if is_within(heir, label):
        st.caption("A label cannot be merged into itself or its descendant. Merge the other way round.")
    elif heir:
        sizes = label_counts(collection.store.state().labelled.values())
        st.html(
            f"{_bold(collection, label)} will leave the tree. Its {count(sizes[label], 'text')}, its "
            f"verdicts and any labels under it will go to {_bold(collection, heir)}, which has "
            f"{count(sizes[heir], 'text')} now."
        )
        merge = collection.doing(collection.editor.merge, label, heir, label=heir, target=None)
        with st.container(horizontal=True):
            st.button("Merge it", key="edit_tree", type="primary", on_click=merge)
            swap = partial(TeachState.change, label=heir, target=label)
            st.button("Swap the two", key="swap", icon=":material/swap_horiz:", on_click=swap)


def _edit(collection: OpenCollection, label: LabelPath, edit: str) -> None:
    editor, key = collection.editor, f"{edit}_{label!r}"

    def rename(name: str) -> str:
        said = editor.rename(label, name)
        TeachState.change(label=(*label[:-1], name.strip()))
        return said

    _rescue(key)
    if edit in ("move", "merge"):
        (_move if edit == "move" else _merge)(collection, label)
        return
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
        else:
            st.caption("All labels below it go too. Their texts stay, to be labelled again.")
            for verdict in collection.store.state().verdicts:
                if is_within(verdict.label, label):
                    st.caption(literal(f"This verdict goes too: {verdict}."))
            _form(collection, key, "Remove it", partial(editor.remove, label), label=None)


def _affected(state: CollectionState, label: LabelPath) -> None:
    within = [d for d in state.labelled.values() if any(is_within(path, label) for path in d.labels)]
    size, name = sum(is_within(path, label) for path in state.taxonomy), state.taxonomy.names.short(label)
    affected = f"{count(size, 'label')} and {count(len(within), 'labelled document')}"
    st.markdown(f"**An edit of {literal(name)} affects {affected}**")
    texts = [{"Text": shorten(d.text, 200), "Labels": d.labels} for d in within[:_SHOWN]]
    data_table.plain(texts, {"Labels": partial(labels.listed, state.taxonomy)})
