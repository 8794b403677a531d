"""JSON and JSON Lines."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from htc_core.domain.errors import UserError
from htc_core.files.columns import known_names
from htc_core.files.source import named_splits
from htc_core.files.source.content import File
from htc_core.files.source.header_row import fill_table
from htc_core.files.source.json_values import looks_like_json, read_values
from htc_core.files.source.table import EXAMPLE_ROW, Table

TURN = 10
recognises = looks_like_json


def read(file: File) -> Table:
    is_list, items = read_values(file)
    options = replace(file.options, encoding=file.encoding, header_row=None)
    table = Table("JSON" if is_list else "JSON Lines", options, file.choices)
    first = list(islice(items, 2))
    if not is_list and len(first) == 1 and (inner := _rows_in(first[0][1], file, table)) is not None:
        table.format, first = "JSON", list(enumerate(inner, 1))
    rows = chain(first, items)
    if first and isinstance(top := first[0][1], list):
        named = all(isinstance(cell, str) for cell in top) and any(map(known_names.is_text_heading, top))
        table.options = replace(table.options, header_row=int(named))
        return fill_table(table, _lists(file.name, rows), file.wanted)
    return table.add_records((number, _flattened(value)) for number, value in rows)


def _lists(name: str, rows: Iterable[tuple[int, Any]]) -> Iterator[list[Any]]:
    """Rows such as ["a text", "Label"]."""
    for number, row in rows:
        if not isinstance(row, list):
            raise UserError(f"{name}, row {number}: expected a list like the first row's, or {EXAMPLE_ROW}.")
        yield row


def _flattened(record: Any) -> Any:
    """Annotation tools keep a task's own fields in an object of their own."""
    if isinstance(record, dict) and "text" not in record:
        for key in ("data", "fields", "inputs"):
            if isinstance(inner := record.get(key), dict):
                return {name: value for name, value in record.items() if name != key} | inner
    return record


def _rows_in(value: Any, file: File, table: Table) -> list[Any] | None:
    """The rows in one object: under a key or several, or as pandas writes a data frame."""
    if not isinstance(value, dict) or not value:
        return None
    lists = {key: part for key, part in value.items() if isinstance(part, list) and part}
    if named_splits.by_role(list(value)) and (splits := _splits(value, file, table)):
        return splits
    if "columns" in lists and "data" in lists:
        columns = list(map(str, lists["columns"]))
        if all(isinstance(row, list) and len(row) == len(columns) for row in lists["data"]):
            return [dict(zip(columns, row, strict=True)) for row in lists["data"]]
    if all(isinstance(part, dict) for part in value.values()):
        if all(key.isdigit() for key in next(iter(value.values()))):
            keys = dict.fromkeys(key for part in value.values() for key in part)
            return [{column: part.get(key) for column, part in value.items()} for key in keys]
        return list(value.values())
    if len(lists) == len(value) and _are_columns(lists):
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    has_text = any(known_names.is_text_heading(key) and isinstance(part, str) for key, part in value.items())
    if "text" in value or (has_text and not any(isinstance(part[0], dict) for part in lists.values())):
        return None  # one document
    return _under_keys(lists, len(lists) == len(value))


def _are_columns(lists: dict[str, list[Any]]) -> bool:
    texts = [key for key in lists if known_names.hints_at_text(key) and isinstance(lists[key][0], str)]
    return bool(texts) and len(set(map(len, lists.values()))) == 1


def _under_keys(lists: dict[str, list[Any]], only_lists: bool) -> list[Any] | None:
    """One list of rows beside facts about them, or a list for each label."""
    rows = {key: part for key, part in lists.items() if isinstance(part[0], dict | list)}
    if not rows:
        labelled = only_lists and len(lists) > 1 and not any(map(known_names.is_text_heading, lists))
        return [{"text": t, "label": key} for key in lists for t in lists[key]] if labelled else None
    longest = max(rows.values(), key=len)
    if isinstance(longest[0], list):
        return longest if len(rows) == 1 and only_lists else None
    alike = [key for key in rows if isinstance(rows[key][0], dict) and set(rows[key][0]) == set(longest[0])]
    if len(alike) == 1:
        return longest
    return [{"group": key} | row if isinstance(row, dict) else row for key in alike for row in rows[key]]


def _splits(value: dict[str, Any], file: File, table: Table) -> list[Any]:
    inner = {
        key: part if isinstance(part, list) else _rows_in(part, file, table) for key, part in value.items()
    }
    splits = {key: rows for key, rows in inner.items() if rows}
    chosen = named_splits.choose_part(file.name, list(splits), file.options.sheet, file.wanted.role)
    table.sheets, table.options = list(splits), replace(table.options, sheet=chosen)
    return splits[chosen] if chosen else list(chain.from_iterable(splits.values()))
