"""Files on their way into a collection. One bad row refuses the whole file."""

from collections.abc import Collection, Iterable, Iterator

from htc_core.collection.arrivals import Arrival, Cells, add_texts, keep_csv_style, stored_rows, write_cells
from htc_core.collection.changes import Change
from htc_core.collection.export import answer_digest, codes_digest
from htc_core.collection.revision import revised_tree
from htc_core.collection.tree import as_path
from htc_core.domain.documents import Dataset, text_key
from htc_core.domain.errors import UserError, clipped, some
from htc_core.domain.messages import argument
from htc_core.domain.progress import Listener
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.taxonomy import LabelPath, show_path
from htc_core.files import our_output
from htc_core.files.read import read_rows
from htc_core.files.source.table import Table
from htc_core.files.write.input_cells import amount_columns, csv_style, input_cells
from htc_core.services.collections.returned_rows import ReturnedRow, at_row, from_cells, store_answers
from htc_core.services.collections.returned_sheet import store_sheet
from htc_core.services.requests import Request, Texts


class AddRequest(Request):
    source: Texts
    options: ReadOptions = ReadOptions()
    labels: bool = True  # whether to look for any
    new_labels: bool = False  # add those that the tree lacks, in place of refusing the file


def add_file(change: Change, request: AddRequest, remembered: ReadOptions, listener: Listener) -> None:
    known = change.tree.taxonomy
    # With no tree, a column of regions or channels must not be taken for labels.
    looks = request.labels and (known or request.new_labels or request.options.label_columns)
    table, data = read_rows(request.source, known if looks else None, request.options, remembered)
    if headings := our_output.sheet_columns(table):
        store_sheet(change, table, headings)
        return
    for line in data.reading:
        listener.note(line)
    listener.warn(*data.warnings)
    keep_csv_style(change, csv_style(table))
    if (headings := our_output.export_columns(table)) and not request.options.label_columns:
        _add_export(change, request, table, data, headings)
        return
    ids, amounts, arrivals = (
        _planted(change, data.taxonomy if request.new_labels else ()),
        amount_columns(table),
        [],
    )
    for row, document, cells in zip(data.rows, data.documents, table.rows(), strict=True):
        if unknown := [path for path in document.labels if path not in ids]:
            raise UserError(
                f"{data.name}, row {row}: {clipped(show_path(unknown[0]))!r} is not in the tree, so "
                f"nothing was added. Mend the cell, or use {argument('new_labels', True)}."
            )
        columns, formats = _without(
            data.options.label_columns or (), *input_cells(table.columns, cells, amounts)
        )
        arrivals.append(
            Arrival(row, document.text, tuple(ids[path] for path in document.labels), columns, formats)
        )
    add_texts(change, data.name, arrivals)
    if reused := _reused_codes(change, table, data):
        change.warnings.append(
            f"{data.name}: its codes are read by today's tree, in which {some(reused)}. They stood for other "
            "labels before a revision. If the file is older than that, undo this."
        )


def _reused_codes(change: Change, table: Table, data: Dataset) -> list[str]:
    tree, places = change.tree, [*map(table.columns.index, data.options.label_columns or ())]
    given = {
        path for document in data.documents for path in document.labels if tree.ids[path] in change.recoded
    }
    cells = " ".join({str(row[place]) for row in table.rows() for place in places}) if given else ""
    codes = tree.taxonomy.codes
    return [f"{codes[path]} is {clipped(path[-1])!r}" for path in sorted(given) if codes[path] in cells]


def _planted(change: Change, new: Iterable[LabelPath]) -> dict[LabelPath, int]:
    """The id of each label, once the tree has the `new` ones too."""
    ids = dict(change.tree.ids)
    if lacking := [path for path in new if path not in ids]:
        revised_tree.plant(change, change.tree.taxonomy.extended(lacking), ids)
    return ids


def _without(names: Collection[str], columns: Cells, formats: dict[str, str]) -> tuple[Cells, dict[str, str]]:
    kept = {name: cell for name, cell in columns.items() if name not in names}
    return kept, {name: found for name, found in formats.items() if name in kept}


def _add_export(
    change: Change, request: AddRequest, table: Table, data: Dataset, headings: dict[str, str]
) -> None:
    """A row with its own id and text gives what was edited in it. Any other arrives with all that it had."""
    stored, amounts, arrivals, returned = stored_rows(change), amount_columns(table), [], []
    for (number, record), document in zip(table.records(), data.documents, strict=True):
        columns, formats = _without(
            headings.values(), *input_cells(table.columns, [*record.values()], amounts)
        )
        if "candidates" in columns or isinstance(columns.get("columns"), dict):  # JSON Lines
            columns, formats = columns.get("columns") or {}, columns.get("cell_formats") or {}
        with at_row(place := f"{data.name}, row {number}"):
            row = from_cells(record, headings)
            if not request.labels:
                row = ReturnedRow(id=row.id, labels=[], held_out=row.held_out)
            same = row.id in stored and text_key(stored[row.id].text) == text_key(document.text)
            if request.new_labels and (row.edited or not same):
                _planted(change, _unknown(change, row))
            if same:
                write_cells(change, stored.pop(row.id), columns, formats)
                returned.append((place, row))
                continue
            _, outcome, labels, _ = row.reply(change)
        arrivals.append(
            Arrival(number, document.text, labels, columns, formats, outcome=outcome, held_out=row.held_out)
        )
    store_answers(change, ((place, _as_added(row)) for place, row in returned if request.labels))
    answered = change.summary
    add_texts(change, data.name, arrivals, {row.id for _, row in returned})
    if returned:
        change.summary += f" {answered}"


def _as_added(row: ReturnedRow) -> ReturnedRow:
    """With no digest to show an edit, a row only fills in a missing answer, as any other file's does."""
    if row.as_exported:
        return row
    digest = answer_digest("labelled" if row.labels else row.state or "open", map(as_path, row.labels))
    return row.model_copy(update={"as_exported": f"{digest}-{codes_digest(row.codes if row.labels else ())}"})


def _unknown(change: Change, row: ReturnedRow) -> Iterator[LabelPath]:
    for named in row.labels:
        try:
            change.tree.find(named)
        except UserError:
            yield as_path(named)
