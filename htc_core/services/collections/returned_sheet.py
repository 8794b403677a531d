"""A sheet for colleagues, as it comes back. Only the rows with an answer count."""

from typing import Any

from htc_core.collection import text_edits
from htc_core.collection.changes import Change
from htc_core.collection.export import answer_digest
from htc_core.collection.label_cells import LabelCells, as_number
from htc_core.collection.sheet import CHOSEN, candidate_marks
from htc_core.collection.state import OPEN, read_answers
from htc_core.collection.text_edits import Reply
from htc_core.collection.tree import FITS_NONE
from htc_core.collection.tree_edits import pending_successors
from htc_core.datasets.near_copies import copy_key
from htc_core.domain.errors import UserError, clipped, some
from htc_core.domain.taxonomy import LabelPath
from htc_core.files.source.table import Table, cell_text

_NAMED_FAULTS = 10
_CANDIDATES = 5
_DIGITS = frozenset("123456789")


class _Reader:
    def __init__(self, change: Change, headings: dict[str, str], is_workbook: bool) -> None:
        self.change, self.headings, self.tree = change, headings, change.tree
        self.cells, self.answers = LabelCells(change.tree), read_answers(change.db)
        self.split = pending_successors(change.db)
        # Never taken for codes, even where the candidates' columns have been deleted.
        self.numbers = set(filter(str.isdecimal, candidate_marks(change.tree.taxonomy, _CANDIDATES)))
        self.also_codes: list[int] = []  # rows in which a candidate's number is a code too
        self.is_workbook, self._suggestions_left = is_workbook, _NAMED_FAULTS

    def cell(self, record: dict[str, Any], name: str) -> str:
        return cell_text(record.get(self.headings.get(name, ""))).strip()

    def reply(self, row: int, record: dict[str, Any]) -> Reply:
        number, (answer_as_sent, tree_as_sent, *_) = (
            self._id(record),
            f"{self.cell(record, 'as_sent')}-".split("-"),
        )
        cell, before = self.cell(record, "answer"), self.answers.get(number, OPEN)
        pieces = [cell] if self.cells.matches(cell) else [*filter(None, map(str.strip, cell.split(";")))]
        if cell.casefold() in (FITS_NONE, "none") and not self.cells.matches(cell):
            pieces = []
        elif not pieces:
            raise UserError(f"{clipped(cell, 60)!r} names no label")
        paths = [self._label(row, record, piece, tree_as_sent) for piece in pieces]
        kept = before.labels if number in self.split else ()  # its other labels were never in question
        labels = tuple(dict.fromkeys([*kept, *map(self.tree.ids.__getitem__, paths)]))
        reply = Reply(number, "labelled" if labels else "none", labels)
        if not answer_as_sent:
            return reply
        present = self.tree.paths_of(before.labels)
        changes = (before.outcome, {*before.labels}) != (reply.outcome, {*labels})
        if (
            changes
            and before.outcome in ("labelled", "none")
            and answer_as_sent != answer_digest(before.outcome, present)
        ):
            raise UserError(
                f"the text has been answered since the sheet went out, with "
                f"{clipped(self.tree.taxonomy.names.listed(present), 60) or FITS_NONE!r}. "
                "Clear the answer to keep that, or the row's as_sent to replace it"
            )
        return reply._replace(seen=before.revision)

    def _id(self, record: dict[str, Any]) -> int:
        cell = self.cell(record, "id").removesuffix(".0")
        query = "SELECT text FROM documents WHERE id = ?"
        if not (found := self.change.db.execute(query, (cell if cell.isdecimal() else 0,)).fetchone()):
            raise UserError(f"the collection has no text with the id {clipped(cell, 20)!r}")
        others = (cell_text(value) for name, value in record.items() if name not in self.headings.values())
        if (as_number(found[0]) or copy_key(found[0])) not in (
            as_number(one) or copy_key(one) for one in others
        ):
            raise UserError(
                f"the id {cell} is that of another text, {clipped(found[0], 40)!r}. "
                "Leave ids and texts as they are, and sort only whole rows"
            )
        return int(cell)

    def _label(self, row: int, record: dict[str, Any], piece: str, tree_as_sent: str) -> LabelPath:
        mark = piece.casefold().removesuffix(".0")
        is_code = any(not self.tree.taxonomy.children(path) for path in self.tree.matches(piece))
        # A 7 beside five candidates is as likely a slip as the division 07.
        is_slip = (
            bool(self.numbers)
            and mark in _DIGITS
            and not self.tree.matches(piece)
            and all(map(self.tree.taxonomy.children, self.cells.matches(piece)))
        )
        if (
            mark in self.numbers
            or is_slip
            or (f"candidate_{mark}" in self.headings and not (is_code and mark.isalpha()))
        ):
            if not (candidate := self.cell(record, f"candidate_{mark}")):
                raise UserError(
                    f"it has no candidate {mark}. Write the label's name, with or without its code"
                )
            keeps_zeros = self.is_workbook and type(record[self.headings["answer"]]) is str
            if (self.tree if keeps_zeros else self.cells).matches(piece):
                self.also_codes.append(row)
            piece = candidate
        label = self._find(piece)
        if (
            self.tree.ids[label] in self.change.recoded
            and tree_as_sent != self.tree.digest
            and label[-1].casefold() not in piece.casefold()
        ):
            raise UserError(
                f"the code {piece} has changed its meaning since the sheet went out. Write the label's name"
            )
        return label

    def _find(self, piece: str) -> LabelPath:
        try:
            return self.cells.find(piece)
        except UserError as error:
            self._suggestions_left -= 1  # as each takes a search of the whole tree
            if (
                self._suggestions_left < 0
                or self.cells.matches(piece)
                or not (near := self.cells.nearest(piece))
            ):
                raise
            raise UserError(
                f"{error.message}; the nearest is {clipped(self.tree.taxonomy.names.short(near), 60)!r}"
            ) from None


def store_sheet(change: Change, table: Table, headings: dict[str, str]) -> None:
    """All of its answers, or none. Every bad row is found at once."""
    reader, taxonomy = _Reader(change, headings, table.format in ("xlsx", "xls", "ods")), change.tree.taxonomy
    replies, faults, chosen, partial = dict[int, Reply](), list[str](), list[int](), list[str]()
    for row, record in table.records():
        if not reader.cell(record, "answer"):
            continue
        try:
            reply = reader.reply(row, record)
            if {*replies.setdefault(reply.document, reply).labels} != {*reply.labels}:
                raise UserError(f"an earlier row gives the id {reply.document} another answer")
        except UserError as error:
            faults.append(f"row {row}: {error.message}.")
        else:
            chosen += [reply.document] * reader.cell(record, "as_sent").endswith(CHOSEN)
            inner = [path for path in change.tree.paths_of(reply.labels) if taxonomy.children(path)]
            partial += [f"row {row} has {clipped(taxonomy.names.short(path), 60)!r}" for path in inner[:1]]
    if faults:
        more = f" {len(faults) - _NAMED_FAULTS:,} more rows have faults." * (len(faults) > _NAMED_FAULTS)
        named = " In ".join(faults[:_NAMED_FAULTS])
        raise UserError(f"{table.name}, {named}{more} Nothing was stored. Mend the sheet, and send it again.")
    text_edits.mark_chosen(change, chosen)
    text_edits.answer(change, list(replies.values()))
    if partial:
        change.warnings.append(
            f"{table.name}: {some(partial, 5)}. Such an answer is no full code, as it has labels below it. "
            "It was stored, and the final file will have it as it is."
        )
    if reader.also_codes:
        change.warnings.append(
            f"{table.name}: the answer in row {some(reader.also_codes)} was read as a candidate's number, "
            "though it could be a code too. To give that code, write the label's name."
        )
