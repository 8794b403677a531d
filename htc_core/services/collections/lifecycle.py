"""Making, importing, listing and deleting collections."""

import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import ConfigDict

from htc_core.collection import database, index_edits, tree_edits
from htc_core.collection.arrivals import Arrival, add_texts
from htc_core.collection.changes import Change
from htc_core.collection.revision import revised_tree
from htc_core.collection.store import Facts, Store, names
from htc_core.datasets.splits import SplitName
from htc_core.domain.documents import Document
from htc_core.domain.errors import UserError, WriteError, count
from htc_core.domain.progress import SILENT, Listener
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.settings import Settings
from htc_core.domain.taxonomy import LabelPath, Taxonomy
from htc_core.encoders.published import with_declared_length
from htc_core.runs.run import Run
from htc_core.runs.workspace import Workspace, safe_name
from htc_core.services.collections.editor import Editor
from htc_core.services.collections.incoming_files import AddRequest, add_file
from htc_core.services.collections.revision import taxonomy_of
from htc_core.services.collections.run_texts import RunTexts
from htc_core.services.requests import Request
from htc_core.services.train.planning import anchored
from htc_core.storage import atomic


class CreateRequest(Request):
    model_config = ConfigDict(arbitrary_types_allowed=True)

    name: str
    taxonomy: Path | Taxonomy | None = None
    from_run: Path | None = None
    encoder: str | None = None
    prefix: str | None = None
    options: ReadOptions = ReadOptions()
    texts: AddRequest | None = None


@contextmanager
def _making(name: str, workspace: Workspace) -> Iterator[Store]:
    """It takes its place whole, or not at all, and never that of another."""
    workspace.require_writable()
    target, taken = Store.at(name, workspace).file, f"There is already a collection named {name!r}."
    if target.exists():
        raise UserError(f"{taken} Choose another name.")
    shelf = workspace.own_folder("collections")
    with atomic.writing(target), tempfile.TemporaryDirectory(atomic.PARTIAL, ".", shelf) as folder:
        yield (draft := Store(Path(folder, target.name)))
        database.copy(draft.file, whole := Path(folder, "whole"))
        atomic.sync(whole)
        with FileLock(shelf / ".lock"):
            if target.exists():
                raise UserError(f"{taken} Choose another name.")
            _remove_companions(Store(target))
            atomic.move(whole, target)


def create(request: CreateRequest, workspace: Workspace, author: str, listener: Listener = SILENT) -> Store:
    if request.taxonomy is not None and request.from_run is not None:
        raise UserError("A collection starts from a taxonomy or from a run. Give only one of the two.")
    run = workspace.find(request.from_run) if request.from_run else None
    usual = run.settings if run and run.settings.recipe.warm_start else Settings()
    prefix = usual.prefix if request.prefix is None and not request.encoder else request.prefix
    settings = anchored(usual.replacing(encoder=request.encoder or usual.encoder))
    options = run.manifest.data.options if run else ReadOptions()
    facts = Facts(
        id=uuid.uuid4().hex,
        encoder=settings.encoder,
        prefix=prefix,
        max_length=with_declared_length(usual, settings.encoder).max_length,
        options=options,
    )
    facts.from_run = run.manifest.id if run else None
    with _making(request.name, workspace) as store:
        database.create(store.file)
        store.settle(facts)
        with store.changing(author) as change:
            change.undoable = False
            if run:
                _take_over(change, run)
            elif request.taxonomy is not None:
                revised_tree.plant(change, taxonomy_of(request.taxonomy, request.options, listener), {})
            if request.texts:
                add_file(change, request.texts, options, listener)
            tree = count(len(change.tree.ids), "label") if change.tree.ids else "no tree"
            change.summary = f"Started with {tree}. {change.summary}".strip()
        listener.note(change.summary)
        listener.warn(*change.warnings)
        if run:
            RunTexts(run, Editor(store, workspace, author, listener)).take_over_decisions()
    return Store.find(request.name, workspace)


def _take_over(change: Change, run: Run) -> None:
    """Its tree, verdicts, index and documents. What it was scored on stays so."""
    splits = run.splits()
    parts: dict[SplitName, list[Document]] = {"train": splits.train}
    parts |= {"dev": splits.dev, "test": splits.test} if splits.test else {"test": splits.dev}
    paths = {path for documents in parts.values() for document in documents for path in document.labels}
    ids: dict[LabelPath, int] = {}
    revised_tree.plant(change, splits.taxonomy.extended(paths), ids)
    for verdict in splits.taxonomy.verdicts:
        tree_edits.judge(change, *verdict)
    index_edits.set_index(change, run.index)
    labelled = [
        Arrival(0, document.text, tuple(ids[path] for path in document.labels), split=split)
        for split, documents in parts.items()
        for document in documents
    ]
    add_texts(change, run.name, [*labelled, *(Arrival(0, text) for text in splits.pool)])


def listing(workspace: Workspace, listener: Listener) -> Iterator[dict[str, Any]]:
    """A collection that cannot be read is named in a warning, and does not hide the others."""
    for name in names(workspace):
        try:
            store = Store.at(name, workspace)
            yield {"name": name, "revision": store.revision()} | store.counts()
        except UserError as error:
            listener.warn(error.message)


def free_name(stem: str, workspace: Workspace) -> str:
    taken, stem = names(workspace), safe_name(stem)
    return next(name for n in range(1, len(taken) + 2) if (name := stem + f"-{n}" * (n > 1)) not in taken)


def import_collection(source: Path, name: str, workspace: Workspace) -> Store:
    if not source.is_file():
        raise UserError(f"There is no file {source}. Check its name.")
    with _making(name, workspace) as store:
        try:
            if any(Path(f"{source.resolve()}{end}").exists() for end in ("-wal", "-journal")):  # it is in use
                database.copy(source, store.file)
            else:
                shutil.copyfile(source, store.file)
            sound = (
                database.is_sound(store.file) and store.facts.settings and store.state().taxonomy is not None
            )
        except WriteError:
            raise
        except (ValueError, TypeError):
            sound = False
        if not sound:
            raise UserError("This file is no collection that this release can read. Download it again.")
        store.settle(store.facts.model_copy(update={"copy_id": uuid.uuid4().hex}))
    return Store.find(name, workspace)


def _remove_companions(store: Store) -> None:
    for file in (store.file, store.vector_file):
        for ending in ("-wal", "-shm", "-journal"):
            Path(f"{file}{ending}").unlink(missing_ok=True)
    store.vector_file.unlink(missing_ok=True)


def delete(store: Store, workspace: Workspace) -> None:
    workspace.require_writable()
    with atomic.writing(store.file):
        atomic.remove(store.file)
        _remove_companions(store)
