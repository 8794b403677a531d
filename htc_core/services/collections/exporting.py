"""Exporting a collection: its labels, its tree, the final file, or all of it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from htc_core.collection import database, export
from htc_core.collection.store import ENDING
from htc_core.domain.errors import UserError
from htc_core.domain.messages import argument
from htc_core.services.collections import final_file
from htc_core.services.collections.editor import Editor
from htc_core.services.collections.final_file import FillRequest
from htc_core.services.inspect.classify import Answering
from htc_core.services.outputs import check_output
from htc_core.services.requests import Request
from htc_core.storage import atomic


class ExportRequest(Request):
    tree: bool = False
    fill: bool = False
    filling: FillRequest = FillRequest()

    def check(self) -> None:
        if self.fill and self.tree:
            raise UserError("An export is of the tree, or of the filled rows. Choose one of the two.")
        if not self.fill and (self.filling.run or self.filling.answering != Answering()):
            raise UserError(
                f"A run, a precision and a depth are for the final file. Add {argument('fill', True)}."
            )


def _filled(editor: Editor, request: ExportRequest) -> dict[int, export.Filled] | None:
    if not request.fill:
        return None
    state, answers, required = final_file.answers_for(editor.store, request.filling, editor.listener)
    filled = final_file.fill(state, answers, required, editor.listener)
    editor.listener.note(final_file.summary(final_file.tally(state, filled)))
    return filled


def lines(editor: Editor, request: ExportRequest) -> Iterator[dict[str, Any]]:
    request.check()
    if request.tree:
        raise UserError(f"The tree is written to a file. Name one, such as tree.csv, with {argument('out')}.")
    return export.lines(editor.store, _filled(editor, request))


def write(editor: Editor, request: ExportRequest, out: Path) -> None:
    """In the format that the ending says. A .sqlite file gets the whole collection."""
    request.check()
    check_output(out, store=editor.store)
    if out.suffix.lower() == ENDING:
        if request.fill:
            raise UserError("A final file is a table. End its name in .csv, .xlsx or .jsonl.")
        with atomic.replacing(out) as temporary:
            database.copy(editor.store.file, temporary)
    elif request.tree:
        export.write_tree(editor.store, out)
    else:
        export.write_labels(editor.store, out, _filled(editor, request))
