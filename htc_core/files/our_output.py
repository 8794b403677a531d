"""Knowing a file that HTC Lens wrote when it comes back. What a model answered there is no label."""

import re
from dataclasses import replace
from itertools import dropwhile

from htc_core.files.source.table import Table
from htc_core.files.write.spreadsheets import unguarded

EXPORT_COLUMNS = ("id", "text", "labels", "codes", "state", "held_out", "as_exported")
_STATES = {"labelled", "open", "none", "skipped"}
_PREDICTED = re.compile(
    r"(predicted_(paths|code|level_\d+)|probability|keywords|needs_review|best_guess|out_of_scope|familiarity"
    r"|candidate_\d+(_code|_probability)?)(_new)*"
)


def export_columns(table: Table) -> dict[str, str]:
    """In a collection's export or batch, the heading of each of our columns. Empty for any other table."""
    found = {
        re.sub(r"^(collection_)+", "", heading): heading for heading in table.columns
    }  # the last is ours
    if "id" not in found or not {"labels", "codes"} & found.keys():
        return {}
    # Where it has no digest, only its states tell it from other tables.
    states = set(map(str, table.sample[found["state"]])) if "state" in found else set()
    if "as_exported" not in found and not ("labelled" in states and states <= _STATES):
        return {}
    ours = (
        table.columns
        if "columns" in found or "candidates" in found
        else table.columns[table.columns.index(found["id"]) :]
    )
    return {name: found[name] for name in (*EXPORT_COLUMNS, "revision") if found.get(name) in ours}


def model_columns(table: Table) -> set[str]:
    """Those that hold a model's answers, in the output of `predict` or `explain`."""
    names = set(table.columns)
    if {"paths", "needs_review", "truncated"} <= names:
        return names - {"text", "columns"}
    if {"text", "source", "labels"} <= names and "predicted" in table.sample["source"]:
        return {"source", "labels"}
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
