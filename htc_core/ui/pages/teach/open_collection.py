"""What the Teach page's panels share: one collection, its refitter, and this visitor's hand on it."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st

from htc_core.collection.store import Store
from htc_core.collection.tree import StoredTree
from htc_core.domain.taxonomy import LabelPath
from htc_core.services.collections.editor import Editor
from htc_core.services.collections.refitter import Refitter
from htc_core.services.train import demo
from htc_core.ui.auth import policy
from htc_core.ui.shell import frame
from htc_core.ui.shell.state import TeachState
from htc_core.ui.widgets import labels
from htc_core.ui.widgets.text import literal


def author() -> str:
    return st.session_state.setdefault("teach_author", f"tab {uuid.uuid4().hex[:6]}")


@st.cache_resource(max_entries=2, show_spinner=False)
def _refitter(file: Path, key: str) -> Refitter:
    demo.pause_demo(workspace := policy.workspace())
    return Refitter(Store(file), workspace)


@dataclass(frozen=True)
class OpenCollection:
    refitter: Refitter
    editor: Editor
    notices: frame.Notices

    @classmethod
    def open(cls, name: str) -> "OpenCollection":
        workspace, notices = policy.workspace(), frame.Notices()
        store = Store.find(name, workspace)
        refitter = _refitter(store.file, store.facts.key)
        # A button's callback keeps the editor of the page that drew it, and so the revision that was shown.
        editor = Editor(refitter.store, workspace, author(), notices, seen=store.revision())
        return cls(refitter, editor, notices)

    @property
    def store(self) -> Store:
        return self.refitter.store

    @property
    def tree(self) -> StoredTree:
        return self.store.tree()

    def doing(self, edit: Callable[..., str], *arguments: Any, **then: Any) -> Callable[[], None]:
        """For a button. It says what the edit did, and `then` changes the URL."""

        def act() -> None:
            st.toast(literal(edit(*arguments)), icon=":material/check:")
            while self.notices.warnings:
                frame.toast(self.notices.warnings.pop(0))
            if then:
                TeachState.change(**then)

        return frame.callback(act)

    def choose_label(self, title: str, placeholder: str, field: str = "label") -> LabelPath:
        """The empty path where none is chosen."""
        taxonomy, wanted = self.tree.taxonomy, getattr(TeachState.read(), field)
        chosen = wanted if wanted in taxonomy else ()

        def picked(label: LabelPath) -> None:
            TeachState.change(**{field: label})

        labels.picker(taxonomy, title, field, chosen, picked, placeholder)
        if wanted != chosen:
            st.caption(literal(f"The collection has no label {taxonomy.names.full(wanted)} now."))
        return chosen
