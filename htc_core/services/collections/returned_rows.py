"""Rows of our own export or batch, as they come back. Only what has been edited in them is stored."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict, StrictInt, ValidationError

from htc_core.collection import text_edits
from htc_core.collection.changes import Change
from htc_core.collection.export import UserColumns, answer_digest, codes_digest, lines
from htc_core.collection.state import OPEN, Answer, Outcome, read_answers, read_cleared
from htc_core.collection.store import Store
from htc_core.collection.text_edits import Reply
from htc_core.collection.tree import Named, as_path
from htc_core.domain.documents import text_key
from htc_core.domain.errors import UserError, clipped, some
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.taxonomy import show_paths
from htc_core.files import our_output
from htc_core.files.our_output import FILLED_IN
from htc_core.files.read import read_cells, read_lines
from htc_core.files.source.table import Table, cell_text, is_blank
from htc_core.files.write.input_cells import input_cell
from htc_core.services.collections.returned_sheet import store_sheet

_EXAMPLE = '{"id": 7, "labels": [["Billing", "Refund"]]}'
_UNKNOWN_REVISION = -1  # which clashes with any answer
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


class ReturnedRow(BaseModel):
    model_config = ConfigDict(extra="ignore")

    id: StrictInt
    labels: list[list[str] | str]
    text: str | None = None
    codes: list[str | None] = []
    state: Outcome | None = None
    held_out: bool | None = None
    revision: int | None = None
    as_exported: str = ""
    source: str | None = None  # in a final file
    chosen: bool = False  # whether a person was given the text because of the model's answer
    has_labels: bool = True  # False where their column has been deleted, so that its codes stand for them

    def digest(self, part: int) -> str:
        """Of its answer, its codes or its tree, as they went out; or fourth, who filled its answer in."""
        return [*self.as_exported.split("-"), "", "", ""][part]

    def without_filled(self) -> "ReturnedRow":
        """What a final file had filled in counts only where a person has edited or confirmed it."""
        if not (
            filled_by := self.digest(3) if self.as_exported else self.source in FILLED_IN and self.source
        ):
            return self
        shown = self.model_copy(update={"state": None, "chosen": True})
        confirmed = self.state == "labelled" or self.source == "person" != filled_by
        if self.as_exported and self.state != "none" and (confirmed or shown.edited):
            return shown
        state = self.state if self.state in ("none", "skipped") else "open"
        digest = answer_digest("open" if state == "none" else state, ())
        bare = {"labels": [], "codes": [], "has_labels": True, "state": state, "as_exported": digest}
        return self.model_copy(update=bare)

    def _was(self, outcome: str) -> bool:
        if outcome == "labelled" and not self.has_labels:
            return not any(map(self._was, ("open", "none", "skipped")))
        return self.digest(0) == answer_digest(outcome, map(as_path, self.labels))

    @property
    def _codes_edited(self) -> bool:
        if not self.as_exported:
            return any(self.codes) and not self.labels
        return any(self.codes) and self.digest(1) != codes_digest(self.codes)

    @property
    def edited(self) -> bool:
        """So is any row that lacks the digest."""
        listed = self.has_labels or self.state != "labelled"
        return self._codes_edited or not self._was(self._outcome(self.named) if listed else "labelled")

    @property
    def named(self) -> list[Named]:
        """Its labels, by whichever of its labels, codes and state was edited."""
        codes: list[Named] = [code for code in self.codes if code]
        if self._codes_edited and (not self.labels or self._was("labelled")):
            return codes
        if self.state not in (None, "labelled") and self._was("labelled"):
            return []
        return [*self.labels] if self.has_labels else codes

    def _outcome(self, labels: list[Any]) -> Outcome:
        return "labelled" if labels else self.state if self.state in ("none", "skipped") else "open"

    def reply(self, change: Change) -> Reply:
        tree, named = change.tree, self.named
        labels = tuple(map(tree.find, named))
        if named != self.labels and self.digest(2) != tree.digest and change.recoded & {*labels}:
            raise UserError(
                "Its code has changed its meaning, and the row was not exported under today's tree. "
                "Write the label's name under labels, or export the collection again."
            )
        if self._codes_edited and named == self.labels:
            coded = [tree.find(code) for code in self.codes if code]
            if {*coded} != {*labels}:
                raise UserError(
                    f"Its labels say {show_paths(tree.paths_of(labels))}, and its codes say "
                    f"{show_paths(tree.paths_of(coded))}. Clear one of the two."
                )
        return Reply(self.id, self._outcome(named), labels, self.revision)


@contextmanager
def at_row(place: str) -> Iterator[None]:
    try:
        yield
    except ValidationError:
        raise UserError(f"{place}: expected a row such as {_EXAMPLE}. Nothing was stored.") from None
    except UserError as error:
        raise type(error)(f"{place}: {error.message} Nothing was stored.") from None


def from_cells(record: dict[str, Any], headings: dict[str, str]) -> ReturnedRow:
    """From a row of a table in any format. A row that somebody has added may have no id, and gets 0."""
    cells = {name: input_cell(record[heading])[0] for name, heading in headings.items()}
    values = {name: cell_text(cell).strip() for name, cell in cells.items()}
    row: dict[str, Any] = {name: values.get(name) or None for name in ("state", "revision", "source")}
    row["id"] = int(values["id"]) if values["id"].isdecimal() and len(values["id"]) < 20 else 0
    labels, row["has_labels"] = cells.get("labels", []), "labels" in cells
    row["labels"] = labels if isinstance(labels, list) else _paths(values["labels"])
    row["as_exported"] = values.get("as_exported", "")
    if "codes" in cells:
        listed = isinstance(cells["codes"], list)
        row["codes"] = cells["codes"] if listed else _pieces(cell_text(record[headings["codes"]]), ";")
    if "held_out" in cells and row["id"]:
        row["held_out"] = values["held_out"].casefold() in ("yes", "true")
    if row["state"] and row["state"].casefold() not in get_args(Outcome):
        raise UserError(
            f"Its state cannot be {clipped(row['state'])!r}. Use labelled, none, skipped or open."
        )
    return ReturnedRow(**row | {"state": row["state"] and row["state"].casefold()}).without_filled()


def _pieces(cell: str, separator: str) -> list[str]:
    return [piece.strip() for piece in cell.split(separator) if piece.strip()]


def _paths(cell: str) -> Any:
    with suppress(ValueError, RecursionError):
        if isinstance(paths := json.loads(cell), list):
            return paths
    return [_pieces(path, ">") for path in _pieces(cell, ";")]


def store_answers(change: Change, rows: Iterable[tuple[str, ReturnedRow]]) -> None:
    """Each row comes with its place in the file, for messages.

    One that was not edited fills in a missing answer, as when it comes from a copy of the collection.
    """
    rows, replies, unheeded = list(rows), dict[int, Reply](), []
    for place, row in rows:
        with at_row(place):
            text = text_edits.check_reply(change, Reply(row.id, "open"))
            if row.text is not None and text_key(row.text) != text_key(text):
                raise UserError(
                    f"The id {row.id} is that of another text, {clipped(text, 60)!r}. "
                    "Take the rows from this collection, and leave their ids and texts as they are."
                )
    answers, cleared = read_answers(change.db, (row.id for _, row in rows)), read_cleared(change.db)
    for place, row in rows:
        before = answers.get(row.id, OPEN)
        if not row.edited and (before.outcome in ("labelled", "none") or row.id in cleared):
            if (row.named or row.state == "none") and not _is_as_exported(change, row, before):
                unheeded.append(row.id)
            continue
        with at_row(place):
            reply = row.reply(change)
            if row.as_exported and _is_as_exported(change, row, before):
                reply = reply._replace(seen=before.revision)
            elif row.as_exported and row.revision is None:
                reply = reply._replace(seen=_UNKNOWN_REVISION)
            if reply.outcome == "open" and not (row.edited and (row.state or before.labels)):
                reply = Reply(row.id, before.outcome, before.labels)  # no labels do not undo "fits none"
            if reply.outcome == "skipped" and before.outcome in ("labelled", "none"):
                unheeded.append(row.id)
            if replies.setdefault(row.id, reply) != reply:
                raise UserError(f"An earlier row gives the id {row.id} other labels. Keep one of the two.")
    text_edits.mark_chosen(
        change, (row.id for _, row in rows if row.chosen and row.named and row.id in replies)
    )
    text_edits.answer(change, list(replies.values()))
    if unheeded:
        change.warnings.append(
            f"For id {some(unheeded)}, the collection has another answer than the file, and keeps its own."
        )


def _is_as_exported(change: Change, row: ReturnedRow, answer: Answer) -> bool:
    digest = answer_digest(answer.outcome, change.tree.paths_of(answer.labels))
    return row.digest(0) == digest


def label_from(
    change: Change, source: Path | Iterable[dict[str, Any]], options: ReadOptions | None = None
) -> None:
    """A sheet, an export, or rows of `id` and `labels`. With no labels, `state` may be none or skipped."""
    if not isinstance(source, Path):
        store_answers(change, _validated((f"Row {number}", row) for number, row in enumerate(source, 1)))
    elif source.suffix.lower() in _TABLES:
        if headings := our_output.sheet_columns(table := read_cells(source, options), expected=True):
            store_sheet(change, table, headings)
        else:
            store_answers(change, _table_rows(change, table))
    else:
        store_answers(change, _validated(read_lines(source)))


def _validated(rows: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, ReturnedRow]]:
    for place, row in rows:
        with at_row(place):
            validate = ReturnedRow.model_validate_json if isinstance(row, str) else ReturnedRow.model_validate
            found = validate(row).without_filled()
        yield place, found


def _table_rows(change: Change, table: Table) -> Iterator[tuple[str, ReturnedRow]]:
    if not (headings := our_output.export_columns(table)):
        if "as_sent" in table.columns:
            raise UserError(f"{table.name} lacks the column id or answer. Give them those headings again.")
        raise UserError(
            f"{table.name} is not an export of a collection, nor a sheet with the columns id, answer "
            "and as_sent. Add it to the collection instead."
        )
    for number, record in table.records():
        if is_blank(record.values()):
            continue
        with at_row(place := f"{table.name}, row {number}"):
            row = from_cells(record, headings)
            if "text" in headings:
                row.text = cell_text(record[headings["text"]])
            elif text_key(text_edits.check_reply(change, Reply(row.id, "open"))) not in {
                text_key(cell_text(cell)) for cell in record.values()
            }:
                raise UserError(
                    f"The id {row.id} is that of another text. Leave the ids and texts as they are."
                )
        yield place, row


def is_taken_back(file: Path, table: Table, store: Store | None) -> bool:
    """Whether the collection has every answer and column that people have put in a sheet or an export."""
    records = (record for _, record in table.records() if not is_blank(record.values()))
    try:
        if headings := our_output.sheet_columns(table):
            answered = any(cell_text(record[headings["answer"]]).strip() for record in records)
        else:
            headings = our_output.export_columns(table)
            answered = any(from_cells(record, headings).edited for record in records)
        last = max(map(table.columns.index, headings.values()))
        added = {*table.columns[last + 1 :]} - {"columns", "cell_formats", "successors", "chosen"}
        if not (store and (answered or added)):
            return not (answered or added)
        kept = UserColumns([*lines(store)]).names
        return added.issubset(kept) and not store.would_change(lambda change: label_from(change, file))
    except (UserError, ValidationError):
        return False
