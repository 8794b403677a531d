"""Editing a collection. Each edit is one change, which is stored whole before it is reported."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from htc_core.collection import index_edits, tree_edits, undo
from htc_core.collection.changes import Change, HistoryEntry
from htc_core.collection.store import Store
from htc_core.collection.tree import Named
from htc_core.datasets.coding_index import NO_INDEX
from htc_core.domain.errors import UserError
from htc_core.domain.messages import argument
from htc_core.domain.progress import SILENT, Listener
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.verdicts import VerdictKind
from htc_core.runs.workspace import Workspace
from htc_core.services.collections import incoming_files, returned_rows
from htc_core.services.collections.incoming_files import AddRequest
from htc_core.services.index_file import read_index
from htc_core.services.requests import Texts

_LARGEST = 2**62  # that SQLite can hold


class Editor:
    """One author's hand on a collection. An edit returns a sentence that says what it did."""

    def __init__(
        self,
        store: Store,
        workspace: Workspace,
        author: str,
        listener: Listener = SILENT,
        seen: int | None = None,
    ) -> None:
        """With the revision that the author has `seen`, an edit that clashes with a later one is refused."""
        self.seen = seen
        self.store, self.workspace, self.author, self.listener = store, workspace, author, listener

    def apply(self, edit: Callable[..., object], *arguments: Any, event: str | None = None) -> str:
        self.workspace.require_writable()
        with self.store.changing(self.author, event, None if event else self.seen) as change:
            edit(change, *arguments)
        self.listener.warn(*change.warnings)
        return change.summary

    def add(self, request: AddRequest) -> str:
        return self.apply(incoming_files.add_file, request, self.store.facts.options, self.listener)

    def label(self, source: Path | Iterable[dict[str, Any]], options: ReadOptions | None = None) -> str:
        return self.apply(returned_rows.label_from, source, options)

    def index(self, source: Texts | None, options: ReadOptions, replace: bool = False) -> str:
        """With no `source`, replacing takes the whole index away."""
        if source is None and not replace:
            raise UserError(
                "Name a file of phrases and codes. "
                f"To remove the whole index, give {argument('replace', True)} alone."
            )

        def edit(change: Change) -> None:
            index = NO_INDEX
            if source is not None:
                index, reading, change.warnings = read_index(source, change.tree.taxonomy, options)
                self.listener.note(reading)
            index_edits.set_index(change, index, replace)

        return self.apply(edit)

    def keyword(self, phrase: str, kind: VerdictKind | None, label: Named | None = None) -> str:
        return self.apply(tree_edits.judge, phrase, kind, label)

    def add_label(self, path: Named, description: str | None = None, code: str | None = None) -> str:
        return self.apply(tree_edits.add, path, description or None, code or None)

    def rename(self, path: Named, name: str) -> str:
        return self.apply(tree_edits.rename, path, name)

    def describe(self, path: Named, description: str) -> str:
        return self.apply(tree_edits.describe, path, description)

    def move(self, path: Named, parent: Named | None) -> str:
        return self.apply(tree_edits.move, path, parent)

    def merge(self, path: Named, into: Named) -> str:
        return self.apply(tree_edits.merge, path, into)

    def remove(self, path: Named) -> str:
        return self.apply(tree_edits.remove, path)

    def undo(self, revision: int | None = None) -> str:
        if revision is not None and not 1 <= revision <= _LARGEST:
            raise UserError(f"There is no change {revision}. Take its revision from the history.")
        return self.apply(undo.undo, revision)

    def redo(self) -> str:
        return self.apply(undo.redo)

    def history(self, count: int) -> list[HistoryEntry]:
        if count < 1:
            raise UserError(f"The count cannot be {count}. Ask for at least 1 change.")
        return self.store.history(min(count, _LARGEST))
