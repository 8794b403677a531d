"""Files on their way into a collection. One bad row refuses the whole file."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, StrictInt, ValidationError

from htc_core.collection import revised_tree, text_edits
from htc_core.collection.changes import Change
from htc_core.collection.state import Outcome
from htc_core.collection.text_edits import Arrival, Reply
from htc_core.domain.errors import UserError, clipped, count, first_line, some
from htc_core.domain.messages import argument
from htc_core.domain.progress import Listener
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.taxonomy import show_path
from htc_core.files.read import read_rows
from htc_core.files.source.table import is_blank
from htc_core.files.write.input_cells import amount_columns, own_cells
from htc_core.services.requests import Request, Texts

_EXAMPLE = '{"id": 7, "labels": [["Billing", "Refund"]]}'


class AddRequest(Request):
    source: Texts
    options: ReadOptions = ReadOptions()
    labels: bool = True  # whether to look for any
    new_labels: bool = False  # add those that the tree lacks, in place of refusing the file


def add_file(change: Change, request: AddRequest, remembered: ReadOptions, listener: Listener) -> None:
    known = change.tree.taxonomy
    table, data = read_rows(request.source, known if request.labels else None, request.options, remembered)
    for line in data.reading:
        listener.note(line)
    listener.warn(*data.warnings)
    ids, amounts, blank = dict(change.tree.ids), amount_columns(table), []
    if request.new_labels:
        revised_tree.plant(change, known.extended(data.taxonomy), ids)

    def arrivals() -> Iterator[Arrival]:
        for row, document, cells in zip(data.rows, data.documents, table.rows(), strict=True):
            if unknown := [path for path in document.labels if path not in ids]:
                raise UserError(
                    f"{data.name}, row {row}: {clipped(show_path(unknown[0]))!r} is not in the tree, so "
                    f"nothing was added. Mend the cell, or use {argument('new_labels', True)}."
                )
            if not document.text.strip():
                blank.extend([row] * (not is_blank(cells)))
                continue
            columns, formats = own_cells(table.columns, cells, amounts)
            for name in data.options.label_columns or ():
                columns.pop(name, None)
                formats.pop(name, None)
            yield Arrival(row, document.text, tuple(ids[path] for path in document.labels), columns, formats)

    text_edits.add_texts(change, data.name, arrivals())
    if blank:
        listener.warn(f"{data.name}: left out {count(len(blank), 'row')} with no text: row {some(blank)}.")


class _Line(BaseModel):
    model_config = ConfigDict(extra="ignore")

    id: StrictInt
    labels: list[list[str] | str]
    state: Outcome | None = None
    revision: int | None = None


def _lines(source: Path) -> Iterator[tuple[str, Any]]:
    try:
        with source.open(encoding="utf-8-sig") as file:
            lines = list(file)
    except (OSError, UnicodeError) as error:
        raise UserError(f"{source} cannot be read ({first_line(error)}). Give JSON Lines in UTF-8.") from None
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield f"{source.name}, row {number}", line


def label_from(change: Change, source: Path | Iterable[dict[str, Any]]) -> None:
    """Rows of `id` and `labels`. With no labels, `state` may say "none" or "skipped"."""
    rows = _lines(source) if isinstance(source, Path) else ((f"Row {n}", r) for n, r in enumerate(source, 1))
    replies: dict[int, Reply] = {}
    for place, row in rows:
        try:
            line = _Line.model_validate_json(row) if isinstance(row, str) else _Line.model_validate(row)
            labels = tuple(map(change.tree.find, line.labels))
            empty = line.state if line.state in ("none", "skipped") else "open"
            reply = Reply(line.id, "labelled" if labels else empty, labels, line.revision)
            text_edits.check_reply(change, reply)
            if replies.setdefault(line.id, reply) != reply:
                raise UserError(f"An earlier row gives the id {line.id} other labels. Keep one of the two.")
        except ValidationError:
            raise UserError(f"{place}: expected a row such as {_EXAMPLE}. Nothing was stored.") from None
        except UserError as error:
            raise UserError(f"{place}: {error.message} Nothing was stored.") from None
    text_edits.answer(change, list(replies.values()))
