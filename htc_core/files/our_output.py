"""Knowing a file that HTC Lens wrote when it comes back. What a model answered there is no label."""

import re
from dataclasses import replace
from itertools import dropwhile

from htc_core.domain.errors import count
from htc_core.domain.taxonomy import Paths
from htc_core.files.source.table import Table, cell_text
from htc_core.files.write.spreadsheets import unguarded

EXPORT_COLUMNS = ("id", "text", "labels", "codes", "state", "held_out", "as_exported")
FILL_COLUMNS = ("source", "probability", "needs_review", "best_guess")  # which the final file adds
FILLED_IN = ("model", "index")
_STATES = {"labelled", "open", "none", "skipped"}
_OF_SHEET = re.compile(r"id|answer|as_sent|present_answer|candidate_(\d+|[a-z])")
_PREDICTED = re.compile(
    r"(predicted_(paths|code|level_\d+)|probability|keywords|needs_review|best_guess|out_of_scope|familiarity"
    r"|source|candidate_\d+(_code|_probability)?)(_new)*"
)


def _headings(table: Table) -> dict[str, str]:
    """Our columns give way to the user's, and take a prefix. Of those with one name, the longest is ours."""
    return {re.sub(r"^(collection_)+", "", heading): heading for heading in sorted(table.columns, key=len)}


def sheet_columns(table: Table, expected: bool = False) -> dict[str, str]:
    """In a sheet for colleagues, the heading of each of our columns. Empty for any other table.

    Where a sheet is `expected`, it may have lost the column that tells it from other people's tables.
    """
    found = {"_".join(heading.casefold().split()): heading for heading in table.columns} | _headings(table)
    if not (
        {"id", "answer"} <= found.keys() and ("as_sent" in found or (expected and not export_columns(table)))
    ):
        return {}
    return {name: heading for name, heading in found.items() if _OF_SHEET.fullmatch(name)}


def export_columns(table: Table) -> dict[str, str]:
    """In a collection's export or batch, the heading of each of our columns. Empty for any other table."""
    found = _headings(table)
    if "id" not in found or not {"labels", "codes"} & found.keys():
        return {}
    # Where it has no digest, only its states tell it from other tables.
    states = set(map(str, table.sample[found["state"]])) if "state" in found else set()
    is_final = {"source", "needs_review"} <= found.keys()
    if "as_exported" not in found and not (
        states and states <= _STATES and ("labelled" in states or is_final)
    ):
        return {}
    ours = (
        table.columns
        if "columns" in found or "candidates" in found
        else table.columns[table.columns.index(found["id"]) :]
    )
    names = (*EXPORT_COLUMNS, *FILL_COLUMNS, "revision")
    return {name: found[name] for name in names if found.get(name) in ours}


def without_filled(table: Table, labels: list[Paths]) -> list[Paths]:
    """Each row's labels, less those that a final file says are the model's or the index's."""
    found = _headings(table)
    teller = found.get("source" if {"source", "needs_review"} <= found.keys() else "as_exported")
    if teller is None or teller in model_columns(table):
        return labels
    place = table.columns.index(teller)
    filled = [cell_text(row[place]).strip().endswith(FILLED_IN) for row in table.rows()]
    if any(filled):
        table.warnings.append(
            f"{table.name}: the answers in {count(sum(filled), 'row')} are the model's or the index's, and "
            "are not taken for labels. Where a person has checked one, change its source to person."
        )
    return [() if is_filled else paths for paths, is_filled in zip(labels, filled, strict=True)]


def model_columns(table: Table) -> set[str]:
    """Those that hold a model's answers, in the output of `predict` or `explain`."""
    names = set(table.columns)
    if {"paths", "needs_review", "truncated"} <= names:
        return names - {"text", "columns"}
    if {"text", "source", "labels"} <= names and "predicted" in table.sample["source"]:
        return {"source", "labels", "paths"}
    if sheet := sheet_columns(table):
        return {heading for name, heading in sheet.items() if name != "id"}
    ours = filter(_PREDICTED.fullmatch, table.columns)
    return set(dropwhile(lambda name: not name.startswith("predicted_"), ours))


def restored(table: Table) -> Table:
    """With each cell as it was before we wrote it. A table of anybody else's stays as it is."""
    ours = export_columns(table)
    if "text" in ours and not table.options.text_columns:
        table.options = replace(table.options, text_columns=(ours["text"],))
    reviewed = {"text", "labels", "decision", "before"} <= set(table.columns)
    if not (
        table.format.startswith(("CSV", "TSV"))
        and (ours or reviewed or "as_exported" in table.columns or model_columns(table))
    ):
        return table
    plain = table.emptied(table.format)
    plain.columns = [*map(unguarded, table.columns)]
    for number, row in zip(table.numbers, table.rows(), strict=True):
        plain.add(number, [*map(unguarded, row)])
    return plain


def input_of(table: Table) -> Table:
    """Of `predict`'s JSON Lines, the rows that it was given, in which people's labels may be."""
    if (
        not ({"paths", "columns"} <= set(table.columns) and model_columns(table))
        or table.options.label_columns
    ):
        return table
    table.warnings.append(left_out(table))
    rows = table.emptied(table.format)
    if not table.options.text_columns:
        rows.options = replace(rows.options, text_columns=("text",))
    return rows.add_records((number, _with_text(record)) for number, record in table.records())


def _with_text(record: dict[str, object]) -> dict[str, object]:
    cells = dict(given) if isinstance(given := record["columns"], dict) else {}
    if cells.get("text", record["text"]) != record["text"]:
        cells["input_text"] = cells["text"]
    return cells | {"text": record["text"]}


def left_out(table: Table) -> str:
    return f"{table.name} holds a model's answers, which are not taken for labels that a person gave."
