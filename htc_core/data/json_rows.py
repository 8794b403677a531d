"""JSON and JSON Lines. Numbers stay as they were written, so that 1.10 and 1.1 are two codes."""

import json
import re
from typing import Any

from htc_core.data import limits
from htc_core.data.options import ReadOptions
from htc_core.data.table import Table
from htc_core.errors import UserError

_SPACE = re.compile(r"[\s\ufeff]*")
_EXAMPLE = '{"text": "...", "labels": [["Parent", "Child"]]}'


class Number(str):
    """A JSON number, as it was written."""

    __slots__ = ()


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        raise KeyError(next(key for index, (key, _) in enumerate(pairs) if key in dict(pairs[:index])))
    return result


_DECODER = json.JSONDecoder(
    parse_int=Number, parse_float=Number, parse_constant=lambda _: None, object_pairs_hook=_object
)


def read_values(name: str, text: str) -> list[tuple[int, Any]]:
    """Each top-level value, with the line that it starts on."""
    values: list[tuple[int, Any]] = []
    line, counted, position = 1, 0, 0
    while (space := _SPACE.match(text, position)) and (start := space.end()) < len(text):
        line += text.count("\n", counted, start)
        counted = start
        try:
            value, position = _DECODER.raw_decode(text, start)
            brackets = text.count("[", start, position) + text.count("{", start, position)
            nesting = _nesting(value) if brackets > limits.JSON_NESTING else 0
        except RecursionError:
            nesting = limits.JSON_NESTING + 1
        except KeyError as key:
            raise UserError(f"{name}, row {line}: the key {key} appears twice. Keep one of them.") from None
        except json.JSONDecodeError as error:
            # A line that was cut short is only found out on the next one.
            cut_short = bool(values) or (error.lineno == line + 1 and error.colno == 1)
            raise UserError(
                f"{name}, row {line if cut_short else error.lineno}: this is not valid JSON ({error.msg}). "
                f"Each row should look like {_EXAMPLE}."
            ) from None
        limits.enforce(
            f"{name}, row {line}", nesting, limits.JSON_NESTING, "levels of nesting", "Flatten it."
        )
        values.append((line, value))
        limits.enforce_shape(name, len(values))
    return values


def _nesting(value: Any) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if isinstance(item, list | dict)]:
        depth += 1
        level = [child for item in level for child in (item.values() if isinstance(item, dict) else item)]
    return depth


def read_json(name: str, text: str, options: ReadOptions) -> Table:
    records = read_values(name, text)
    file_format = "JSON Lines"
    if len(records) == 1 and (inner := _records_in(records[0][1])) is not None:
        records, file_format = list(enumerate(inner, 1)), "JSON"
    columns: dict[str, None] = {}
    for index, (number, record) in enumerate(records):
        if isinstance(record, str):
            records[index] = (number, record := {"text": record})
        if not isinstance(record, dict):
            raise UserError(f"{name}, row {number}: expected an object such as {_EXAMPLE}.")
        columns.update(dict.fromkeys(record))
        limits.enforce_shape(name, len(records), len(columns))
    limits.enforce(
        name, len(records) * len(columns), limits.SHEET_CELLS, "cells", "Keep only the keys needed."
    )
    rows = [[record.get(column) for column in columns] for _, record in records]
    return Table(name, list(columns), rows, [number for number, _ in records], options, file_format)


def _records_in(value: Any) -> list[Any] | None:
    """The rows of a JSON file: a list, a list under one key, or a data frame as pandas writes it."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict) or not value:
        return None
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        columns = list(map(str, value["columns"]))
        if all(isinstance(row, list) and len(row) == len(columns) for row in value["data"]):
            return [dict(zip(columns, row, strict=True)) for row in value["data"]]
    parts = list(value.values())
    if all(isinstance(part, dict) for part in parts):
        if all(key.isdigit() for key in parts[0]):
            keys = dict.fromkeys(key for part in parts for key in part)
            return [{column: part.get(key) for column, part in value.items()} for key in keys]
        return parts
    texts = value.get("text")
    if isinstance(texts, list) and all(isinstance(part, list) and len(part) == len(texts) for part in parts):
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    lists = [part for part in parts if isinstance(part, list) and part and isinstance(part[0], dict)]
    return lists[0] if len(lists) == 1 and texts is None else None
