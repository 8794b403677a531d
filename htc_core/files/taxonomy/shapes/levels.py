"""A column for each level, which may have its own code and description."""

from dataclasses import replace
from itertools import pairwise

from htc_core.domain.taxonomy import LabelPath
from htc_core.files.choices import Grade
from htc_core.files.columns.known_names import numbered
from htc_core.files.labels.label_table import without_empty_end
from htc_core.files.taxonomy.entries import LabelEntry, ParsedTree, ShapeFit, entries, from_paths
from htc_core.files.taxonomy.file import TaxonomyFile, at, clean

WORDS = "a column for each level"


def fit(source: TaxonomyFile) -> ShapeFit | None:
    levels = source.columns.levels
    if len(levels) < 2:
        return None
    if source.columns.headings:
        return ShapeFit(Grade.HEADING, "the columns are named as levels")
    tops = source.column(levels[0])
    lower = {name for place in levels[1:] for name in source.column(place)}
    chained = any(
        top in lower for top, (_, row) in zip(tops, source.rows, strict=True) if top and top not in row[1:]
    )
    if chained or len(set(tops)) == len(tops):
        return None
    if tops.count(tops[0]) > 1 or "" in tops:
        return ShapeFit(Grade.FITS, "the first column repeats", -1)
    # The first row may be a header whose words are not known.
    return None if source.by_commas else ShapeFit(Grade.FALLBACK, "the first column repeats")


def read(source: TaxonomyFile) -> ParsedTree:
    source, facts = _top_first(source), source.columns.level_facts
    labels: list[tuple[LabelPath, LabelEntry]] = []
    path: LabelPath = ()
    for (_, row), entry in zip(source.rows, entries(source), strict=True):
        path = _path(source.level_names(row), path)
        for level in range(len(path)):
            code = clean(at(row, facts.get((level, "id"))))
            description = clean(at(row, facts.get((level, "description"))))
            label = entry if level == len(path) - 1 else LabelEntry(entry.row)
            if code or description or label is entry:
                label = replace(label, code=code or label.code, description=description or label.description)
                labels.append((path[: level + 1], label))
    return from_paths(source.name, labels)


def _top_first(source: TaxonomyFile) -> TaxonomyFile:
    """Named columns may come finest first, as in "intent, domain"."""
    levels = source.columns.levels
    rows = set(zip(*map(source.column, levels), strict=True))
    sizes = [len(set(column)) for column in zip(*rows, strict=True)]
    falling = all(all(row) for row in rows) and all(a > b for a, b in pairwise(sizes))
    named = source.columns.headings and not any(numbered(source.columns.headings[place]) for place in levels)
    if not (named and falling and sizes[:1] == [len(rows)]) or source.columns.level_facts:
        return source
    return replace(source, columns=replace(source.columns, levels=levels[::-1]))


def _path(cells: list[str], above: LabelPath) -> LabelPath:
    """Empty cells at the start stand for the names above them."""
    names = without_empty_end(cells)
    blanks = next((level for level, name in enumerate(names) if name), 0)
    return (*above[:blanks], *names[min(blanks, len(above)) :]) if names else ("",)
