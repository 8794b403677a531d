"""The tree as an outline. assets/outline.js draws it and reports each gesture; this carries them out."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from htc_core.collection import proposal_edits
from htc_core.collection.proposals import Proposal
from htc_core.collection.state import CollectionState
from htc_core.domain.documents import label_counts
from htc_core.domain.taxonomy import LabelPath
from htc_core.services.collections import outline
from htc_core.services.collections.answer_events import steps_of
from htc_core.ui.auth import policy
from htc_core.ui.pages.teach import steps
from htc_core.ui.pages.teach.open_collection import OpenCollection
from htc_core.ui.shell import frame
from htc_core.ui.shell.state import TeachState


def draw(collection: OpenCollection, state: CollectionState, proposals: Sequence[Proposal]) -> None:
    key, names = f"outline_{collection.store.facts.key}", state.taxonomy.names
    rows = [
        [len(path), path[-1], "" if proposed else names.code(path), labelled, grouped, proposed]
        for path, labelled, grouped, proposed in outline.rows(state, proposals)
    ]

    def report() -> None:
        if gesture := st.session_state[key].get("gesture"):
            _carry_out(collection, **gesture)

    frame.component("outline", '<div class="htc-root htc-outline"></div>')(
        key=key,
        data=frame.packed(rows=rows, selected=TeachState.read().label, readOnly=policy.read_only()),
        on_gesture_change=frame.callback(report),
    )


def _carry_out(collection: OpenCollection, action: str, path: Any, target: Any = (), name: str = "") -> None:
    editor, doing = collection.editor, collection.doing
    label: LabelPath = tuple(path)
    other: LabelPath = tuple(target)
    match action:
        case "choose":
            TeachState.change(label=label, edit=None, target=None)
        case "rename":
            doing(outline.rename, editor, label, name, label=(*label[:-1], name.strip()))()
        case "move":
            doing(outline.move, editor, label, other, label=(*other, label[-1]))()
        case "merge" if label_counts(collection.store.state().labelled.values())[label]:
            TeachState.change(label=label, edit="merge", target=other)  # which shows the texts, and asks
        case "merge":
            doing(outline.merge, editor, label, other, label=other)()
        case "accept":
            doing(editor.apply, proposal_edits.accept_branch, label)()
        case "remove" if label in collection.tree.ids:
            TeachState.change(label=label, edit="remove", target=None)
        case "remove":
            doing(editor.apply, proposal_edits.dismiss_branch, label, label=None)()
        case "undo" | "redo":
            _step(collection, action)


def _step(collection: OpenCollection, action: str) -> None:
    undos, redos, _ = steps_of(collection.editor, 1)
    if action == "redo" and redos:
        collection.doing(collection.editor.redo, label=None)()
    elif action == "undo" and undos and steps.question(undos[0]):
        frame.toast("That would remove texts from the collection. To do so, press “Undo” above.")
    elif action == "undo" and undos:
        collection.doing(collection.editor.undo, undos[0].revision, label=None)()
