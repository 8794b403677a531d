"""A path on each line or in a column, with or without an id: Google's and Shopify's product taxonomies."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

from htc_core.files.choices import Grade
from htc_core.files.labels.cells import label_cell
from htc_core.files.labels.label_table import without_empty_end
from htc_core.files.labels.separators import arrow_in, path_separators
from htc_core.files.taxonomy.entries import ParsedTree, ShapeFit, entries, from_paths
from htc_core.files.taxonomy.file import TaxonomyFile, clean

WORDS = "a path for each label"
_WEAK = (">", " / ", "/", "\\", "|", ":")


def _role(source: TaxonomyFile) -> str:
    return "path" if source.has("path") else "name"


def _separators(source: TaxonomyFile) -> list[str]:
    """The likeliest first; "" for none."""
    texts = Counter(
        cell for _, row in source.rows if isinstance(cell := source.cell(row, _role(source)), str)
    )
    return [guess.separator for guess in path_separators(texts, _WEAK, _role(source))]


def fit(source: TaxonomyFile) -> ShapeFit | None:
    if source.has("path"):
        return ShapeFit(Grade.HEADING, "a column holds paths", -1)
    if not source.has("name") or not any(separators := _separators(source)):
        return None
    reason = f"the names hold {next(filter(None, separators))!r}"
    sure = len(separators) == 1 or (
        separators[0] and source.lines and _all_parents_listed(source, separators[0])
    )
    return ShapeFit(Grade.HEADING if sure else Grade.FITS, reason, -1 if separators[0] else 9)


def _all_parents_listed(source: TaxonomyFile, separator: str) -> bool:
    names = set(source.values("name"))
    return all(
        name.rpartition(separator)[0].strip() in names for name in names if separator in name.strip(separator)
    )


def read(source: TaxonomyFile) -> ParsedTree:
    separator, labels = next(filter(None, _separators(source)), " > "), []
    found = entries(source)
    names = {entry.code: entry.name for entry in found if entry.code and source.has("name")}
    for (_, row), entry in zip(source.rows, found, strict=True):
        cell = source.cell(row, _role(source))
        ids = re.findall(r"[^\s/.>|,]+", cell) if names and isinstance(cell, str) else []
        path = [names[one] for one in ids] if ids and set(ids) <= names.keys() else _path(cell, separator)
        same = source.cell(row, "same")
        labels.append((path, replace(entry, concept=repr(same) if same else "")))
    return from_paths(source.name, labels)


def _path(cell: Any, separator: str) -> list[str]:
    value = label_cell(cell) if not isinstance(cell, str) or cell.startswith(('["', "['")) else cell
    if isinstance(value, str):
        text = value.replace("\xa0", " ").removeprefix(separator)
        value = tuple(text.split(separator if separator in text else arrow_in(text) or separator))
    return without_empty_end(map(clean, value))
