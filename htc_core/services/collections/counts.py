"""Counting a collection's texts by label, and writing the findings. Torch is imported late."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from htc_core.collection import export
from htc_core.collection.store import Store
from htc_core.collection.tree import FITS_NONE, Named
from htc_core.domain.errors import UserError, some
from htc_core.files.source.table import cell_text
from htc_core.files.write.result_tables import write_table
from htc_core.services.collections.editor import Editor
from htc_core.services.collections.fast_fit import fit_now
from htc_core.services.outputs import check_output
from htc_core.services.requests import Request
from htc_core.storage import atomic
from htc_core.teaching.counts.groups import DateOrder, Groups, Period, groups_of

if TYPE_CHECKING:
    from htc_core.teaching.counts.findings import Findings

COUNTING = "Counting the texts"
_PAGES, _TABLES = (".html", ".htm"), (".xlsx", ".csv", ".tsv", ".jsonl")

OwnColumns = dict[str, dict[int, str]]  # each column's cells, by the id of their text


class CountsRequest(Request):
    by: str | None = None
    period: Period | None = None
    date_order: DateOrder | None = None
    reports: Sequence[Path] = ()
    quotations: bool = True
    device: str = "auto"


def require_countable(store: Store) -> None:
    store.tree().require_labels()
    if not store.counts()["texts"]:
        raise UserError(f"{store.name!r} has no texts to count yet. Add a file of texts first.")


def own_columns(store: Store) -> OwnColumns:
    """Without the one that holds the texts, which would be quoted even where quotations are left out."""
    rows = [row for row in export.lines(store) if row["text"].strip()]
    columns: OwnColumns = {}
    for name in export.UserColumns(rows).names:
        cells = {row["id"]: cell_text(row["columns"].get(name)) for row in rows}
        if any(cells[row["id"]].strip() not in ("", row["text"].strip()) for row in rows):
            columns[name] = cells
    return columns


def split(columns: OwnColumns, ids: Sequence[int], request: CountsRequest) -> Groups | None:
    """Of the texts with those `ids`."""
    if request.by is None:
        if request.period or request.date_order:
            raise UserError(
                "A period and an order of dates are for a split. Name a column of dates to split by."
            )
        return None
    if request.by not in columns:
        remedy = f"Choose one of these: {some([*columns], 10)}" if columns else "Add a file that has one"
        raise UserError(f"Besides its texts, the collection has no filled column {request.by!r}. {remedy}.")
    cells = [columns[request.by].get(number, "") for number in ids]
    return groups_of(request.by, cells, request.period, request.date_order)


def find(editor: Editor, request: CountsRequest) -> "Findings":
    """Writes the reports too. The request is checked before the slow work."""
    require_countable(store := editor.store)
    for out in request.reports:
        check_output(out, store=editor.store)
        if out.suffix.lower() not in (*_PAGES, *_TABLES):
            raise UserError(
                f"End the name {out.name} in .html for the report, or in .xlsx or .csv for a table."
            )
    columns = own_columns(store) if request.by is not None else {}
    split(columns, sorted(store.state().texts), request)

    from htc_core.teaching.counts.census import Census
    from htc_core.teaching.counts.findings import Findings

    fitted = fit_now(store, request.device, editor.listener)
    census = Census(fitted, store.came_answered(), editor.listener.tick(COUNTING))
    findings = Findings(census, split(columns, [text.id for text in census.texts], request))
    for out in request.reports:
        write(store, findings, out, request.quotations)
    return findings


def write(store: Store, findings: "Findings", out: Path, quotations: bool = True) -> None:
    """The report or the table, as the file's ending says."""
    from htc_core.teaching.counts.report import report_html

    if out.suffix.lower() in _PAGES:
        atomic.write_text(out, report_html(store.name, findings, quotations))
    else:
        rows = list(findings.table())
        write_table(out, [[*rows[0]], *([*row.values()] for row in rows)], rows, store.csv_style())


def texts_of(editor: Editor, label: Named, device: str = "auto") -> list[dict[str, Any]]:
    """The texts whose answer is that label or a descendant, each with its keywords. Or "Fits none"."""
    require_countable(editor.store)
    tree = editor.store.tree()
    fits_none = str(label).casefold() == FITS_NONE and not tree.matches(label)
    path = () if fits_none else tree.paths[tree.find(label)]
    findings = find(editor, CountsRequest(device=device))

    from htc_core.teaching.counts.examples import examples
    from htc_core.teaching.counts.findings import Entry

    return [
        one.to_json() for one in examples(findings.census, findings.rows_of(Entry(path, fits_none)), path)
    ]
