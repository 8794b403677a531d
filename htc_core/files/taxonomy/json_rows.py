"""A taxonomy in JSON: rows where it has them, and else the nested value."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from htc_core.domain.errors import UserError
from htc_core.files.source.json_values import read_values
from htc_core.files.taxonomy.columns import TaxonomyColumns, by_content, by_heading, role_of
from htc_core.files.taxonomy.file import TaxonomyFile, clean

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
    form, items = read_values(found.file)
    values = [value for _, value in items]
    content = _unwrapped(values[0] if form == "lines" and len(values) == 1 else values)
    if (isinstance(content, dict) and "@context" in content) or any(
        isinstance(v, dict) and "@id" in v for v in values
    ):
        raise UserError(
            f"{found.name} is JSON-LD, which may refer to other files. Save it as Turtle or RDF/XML."
        )
    records = [
        one
        for one in _objects(content)
        if any(role_of(key) == "parent" for key in one) and _names_itself(one)
    ]
    if (
        not records
        and isinstance(content, list)
        and all(isinstance(one, dict) and _is_row(one) for one in content)
    ):
        records = content
    if records:
        records = (
            content
            if isinstance(content, list) and all(isinstance(o, dict) and _is_row(o) for o in content)
            else records
        )
        header = list(dict.fromkeys(key for record in records for key in record))
        rows = [(number, list(map(record.get, header))) for number, record in enumerate(records, 1)]
        return replace(found, rows=rows, columns=by_heading(header, True) or TaxonomyColumns())
    if (
        isinstance(content, list)
        and all(isinstance(one, str | list) for one in content)
        and not any(_objects(content))
    ):
        return replace(
            found, rows=[(n, [one]) for n, one in enumerate(content, 1)], columns=TaxonomyColumns({"path": 0})
        )
    if isinstance(content, dict) and all(isinstance(one, str | None) for one in content.values()):
        pairs = [(number, [key, one]) for number, (key, one) in enumerate(content.items(), 1)]
        return replace(found, rows=pairs, columns=by_content([list(map(clean, row)) for _, row in pairs]))
    return replace(found, nested=content)


def _unwrapped(content: Any) -> Any:
    """Without the object around it that holds a title or a version."""
    while isinstance(content, dict):
        inner = [
            key
            for key, value in content.items()
            if isinstance(value, list | dict) and key not in ("meta", "metadata")
        ]
        named = len(inner) == 1 and inner[0].lower() in _WRAPPERS
        if not named and not (len(inner) == 1 and "version" in content):
            break
        content = content[inner[0]]
    return content


def _objects(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _objects(inner)


def _names_itself(record: dict[str, Any]) -> bool:
    return any(role_of(key) in ("id", "uri", "name") and isinstance(record[key], str) for key in record)


def _is_row(record: dict[str, Any]) -> bool:
    """And not a node with others inside it."""
    inside = (key for key, value in record.items() if isinstance(value, list | dict) and value)
    return by_heading(list(record), True) is not None and all(role_of(key) for key in inside)
