"""Bringing a collection's tree into line with a revised taxonomy."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from htc_core.collection import database, revised_tree
from htc_core.collection.changes import Change
from htc_core.collection.revised_tree import Difference
from htc_core.collection.tree import Named
from htc_core.domain.errors import UserError
from htc_core.domain.progress import Listener
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.taxonomy import Taxonomy
from htc_core.files.read import read_tree
from htc_core.services.collections.editor import Editor


def taxonomy_of(source: Path | Taxonomy, options: ReadOptions, listener: Listener) -> Taxonomy:
    if not isinstance(source, Taxonomy):
        found = read_tree(source, options)
        listener.warn(*found.warnings)
        source = found.taxonomy
    if not len(source):
        raise UserError("The taxonomy has no labels. Add some.")
    return source


def differences(editor: Editor, revised: Taxonomy) -> list[Difference]:
    with database.transaction(editor.store.file) as db:
        now = Change(db, editor.author)
        return revised_tree.differences(now.tree, revised, revised_tree.label_sizes(now))


def revise(editor: Editor, revised: Taxonomy, heirs: Mapping[Any, Named | None]) -> str:
    return editor.apply(revised_tree.revise, revised, heirs)
