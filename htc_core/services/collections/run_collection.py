"""The collection that belongs to a run, where its labels are mended and its doubtful rows are sent."""

from collections.abc import Sequence
from contextlib import suppress

from htc_core.collection.arrivals import Arrival, add_texts
from htc_core.collection.store import Store, names
from htc_core.domain.errors import UserError
from htc_core.domain.progress import SILENT, Listener
from htc_core.files.write.result_tables import ResultRow
from htc_core.runs.run import Run
from htc_core.runs.workspace import Workspace
from htc_core.services.collections.editor import Editor
from htc_core.services.collections.lifecycle import CreateRequest, create, free_name


def of_run(run: Run, workspace: Workspace) -> Store | None:
    """The collection that it was trained from, or else one that was started from it."""
    trained_from, started = (run.manifest.data.collection or {}).get("id"), None
    for store in (Store.at(name, workspace) for name in names(workspace)):
        with suppress(UserError):
            if store.facts.id == trained_from:
                return store
            started = store if store.facts.from_run == run.manifest.id else started
    return started


def for_run(run: Run, workspace: Workspace, author: str, listener: Listener = SILENT) -> Store:
    """Its collection, which is made if need be."""
    request = CreateRequest(name=free_name(run.name, workspace), from_run=run.folder)
    return of_run(run, workspace) or create(request, workspace, author, listener)


def send_rows(run: Run, source: str, rows: Sequence[ResultRow], workspace: Workspace, author: str) -> Store:
    """They were chosen, so none is held out."""
    store = for_run(run, workspace, author)
    arrivals = [
        Arrival(0, row.prediction.text, (), row.columns, row.formats, "train", sent=True) for row in rows
    ]
    Editor(store, workspace, author).apply(add_texts, source, arrivals)
    return store
