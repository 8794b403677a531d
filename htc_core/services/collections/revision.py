"""Bringing a collection's tree into line with a revised taxonomy."""

from dataclasses import dataclass, field
from pathlib import Path

from htc_core.collection import database
from htc_core.collection.database import Db
from htc_core.collection.revision import revised_tree
from htc_core.collection.revision.plan import Difference, RevisionPlan, Send
from htc_core.collection.tree import StoredTree
from htc_core.domain.errors import UserError
from htc_core.domain.progress import SILENT, Listener
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.taxonomy import Taxonomy
from htc_core.files.read import read_tree
from htc_core.services.collections.correspondence import Correspondence
from htc_core.services.collections.editor import Editor


@dataclass(frozen=True)
class ReviseRequest:
    taxonomy: Taxonomy
    correspondence: Correspondence | None = None
    send: Send = field(default_factory=dict)


def taxonomy_of(source: Path | Taxonomy, options: ReadOptions, listener: Listener) -> Taxonomy:
    if not isinstance(source, Taxonomy):
        found = read_tree(source, options)
        listener.warn(*found.warnings)
        source = found.taxonomy
    if not len(source):
        raise UserError("The taxonomy has no labels. Add some.")
    return source


def _plan(db: Db, request: ReviseRequest, listener: Listener) -> RevisionPlan:
    tree, revised = StoredTree.read(db), request.taxonomy
    table = (
        request.correspondence.successors(tree.taxonomy, revised, listener) if request.correspondence else {}
    )
    return RevisionPlan(db, tree, revised, table, request.send)


def differences(editor: Editor, request: ReviseRequest) -> list[Difference]:
    with database.transaction(editor.store.file) as db:
        return _plan(db, request, editor.listener).differences


def revise(editor: Editor, request: ReviseRequest) -> str:
    """Refused while a question is open. The plan is made afresh, as texts may have been labelled since."""
    return editor.apply(lambda change: revised_tree.revise(change, _plan(change.db, request, SILENT)))
