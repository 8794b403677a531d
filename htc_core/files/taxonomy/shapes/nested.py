"""Nested JSON: objects with a name and `children`, or names as keys."""

from collections.abc import Iterator
from typing import Any

from htc_core.domain.errors import UserError, clipped, some
from htc_core.domain.taxonomy import LabelPath
from htc_core.files import limits
from htc_core.files.choices import Grade
from htc_core.files.columns.known_names import plain
from htc_core.files.source.json_values import Number
from htc_core.files.taxonomy.column import role_of
from htc_core.files.taxonomy.entries import LabelEntry, ParsedTree, ShapeFit, from_paths
from htc_core.files.taxonomy.file import TaxonomyFile, clean, listed

WORDS = "nested JSON"
_CHILDREN = ("children", "narrower", "nodes", "items", "categories", "labels", "classes", "topics", "intents")
_OTHER_NAMES = ("value", "text", "node", "nom", "nombre", "libellé", "bezeichnung")
NestedLabels = Iterator[tuple[LabelPath, LabelEntry]]


def fit(source: TaxonomyFile) -> ShapeFit | None:
    is_nested = isinstance(source.nested, list | dict)
    return ShapeFit(Grade.FITS, "it has objects inside objects") if is_nested else None


def read(source: TaxonomyFile) -> ParsedTree:
    labels = list(_labels(source.name, source.nested, ()))
    if len({path[0] for path, _ in labels}) == 1 and labels[0][0][0].casefold() == "root":
        labels = [(path[1:], entry) for path, entry in labels if len(path) > 1]
    return from_paths(source.name, labels)


def _holds_children(key: str, value: Any) -> bool:
    return isinstance(value, list | dict) and (
        plain(key) in _CHILDREN or key.startswith("sub") or "child" in key.lower()
    )


def _facts(node: dict[str, Any]) -> dict[str, Any]:
    """What an object says about a label, by role. A key such as "Name" with children under it is a label."""
    facts: dict[str, Any] = {}
    for key, value in node.items():
        role = role_of(key) or ("name" if plain(key) in _OTHER_NAMES else None)
        if role and ((isinstance(value, str) and value) or (role == "synonyms" and isinstance(value, list))):
            facts.setdefault(role, value)
    return facts


def _labels(file: str, value: Any, above: LabelPath) -> NestedLabels:
    limits.enforce_path(file, above)
    if isinstance(value, list):
        for item in value:
            yield from _labels(file, item, above)
    elif not isinstance(value, dict):
        if value:
            yield (*above, clean(value)), LabelEntry(1)
    elif name := clean((facts := _facts(value)).get("name") or facts.get("id")):
        yield from _node(file, value, (*above, name))
    elif any(_holds_children(key, inner) and plain(key) == "children" for key, inner in value.items()):
        raise UserError(
            f"{file}: an object with the keys {some([repr(clipped(key)) for key in value])} has no name. "
            "Give each a 'name' and its 'children'."
        )
    else:
        for key, inner in value.items():
            yield from _keyed(file, clean(key), inner, above)


def _keyed(file: str, name: str, inner: Any, above: LabelPath) -> NestedLabels:
    """Under a name: facts about it, its description, or its children."""
    if isinstance(inner, dict) and (_facts(inner) or any(_holds_children(*item) for item in inner.items())):
        title = clean(_facts(inner).get("name"))
        yield from _node(file, {"id": name} | inner if title else inner, (*above, title or name))
    elif isinstance(inner, str) and (len(inner.split()) > 2 or inner.endswith(".")):
        yield (*above, name), LabelEntry(1, description=clean(inner))
    else:
        yield (*above, name), LabelEntry(1)
        yield from _labels(file, None if isinstance(inner, bool | Number) else inner, (*above, name))


def _node(file: str, node: dict[str, Any], path: LabelPath) -> NestedLabels:
    facts = _facts(node)
    code, uri = clean(facts.get("id") or facts.get("uri")), clean(facts.get("uri"))
    description, synonyms = clean(facts.get("description")), tuple(listed(facts.get("synonyms")))
    yield path, LabelEntry(1, code=code, description=description, synonyms=synonyms, uri=uri)
    inside = [value for key, value in node.items() if _holds_children(key, value)]
    inside = inside or [
        v for v in node.values() if isinstance(v, list) and v and isinstance(v[0], dict) and _facts(v[0])
    ]
    yield from _labels(file, inside, path)
