"""A taxonomy in JSON: rows where it has them, and else the nested value."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from htc_core.domain.errors import UserError
from htc_core.files.source.json_values import read_values
from htc_core.files.taxonomy.column import role_of
from htc_core.files.taxonomy.file import TaxonomyColumns, TaxonomyFile

_FACTS = ("meta", "metadata")
_WRAPPERS = (
    "labels",
    "categories",
    "taxonomy",
    "nodes",
    "items",
    "data",
    "concepts",
    "tree",
    "classes",
    "id2label",
)


def from_json(found: TaxonomyFile) -> TaxonomyFile:
    is_list, items = read_values(found.file)
    values = [value for _, value in items]
    content = _unwrapped(values if is_list or len(values) != 1 else values[0])
    has_ids = any(isinstance(value, dict) and "@id" in value for value in values)
    if has_ids or (isinstance(content, dict) and "@context" in content):
        raise UserError(
            f"{found.name} is JSON-LD, which may refer to other files. Save it as Turtle or RDF/XML."
        )
    is_table = isinstance(content, list) and all(_is_row(record, content) for record in content)
    if records := content if is_table else list(filter(_names_its_parent, _objects(content))):
        header = list(dict.fromkeys(key for record in records for key in record))
        rows = [(number, list(map(record.get, header))) for number, record in enumerate(records, 1)]
        return replace(found, rows=rows, headings=header)
    is_paths = isinstance(content, list) and all(isinstance(one, str | list) for one in content)
    if is_paths and not any(_objects(content)):
        rows = [(number, [path]) for number, path in enumerate(content, 1)]
        return replace(found, rows=rows, columns=TaxonomyColumns({"path": 0}))
    if isinstance(content, dict) and all(isinstance(one, str | None) for one in content.values()):
        rows = [(number, list(pair)) for number, pair in enumerate(content.items(), 1)]
        return replace(found, rows=rows, headings=["key", "value"], header_row=0)
    return replace(found, nested=content)


def _unwrapped(content: Any) -> Any:
    """Without the object around it that holds a title or a version."""
    while isinstance(content, dict):
        inner = [key for key in content if isinstance(content[key], list | dict) and key not in _FACTS]
        if len(inner) != 1 or not (inner[0].lower() in _WRAPPERS or "version" in content):
            break
        content = content[inner[0]]
    return content


def _objects(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _objects(inner)


def _names_its_parent(record: dict[str, Any]) -> bool:
    """And itself."""
    named = any(role_of(key) in ("id", "uri", "name") and isinstance(record[key], str) for key in record)
    return named and "parent" in map(role_of, record)


def _is_row(record: Any, records: list[Any]) -> bool:
    """And not a node with others inside it."""
    if not isinstance(record, dict):
        return False
    inside = (key for key, value in record.items() if isinstance(value, list | dict) and value)
    alike = len(records) > 1 and isinstance(records[0], dict) and records[0].keys() & record.keys()
    return bool(alike or any(map(role_of, record))) and all(map(role_of, inside))
