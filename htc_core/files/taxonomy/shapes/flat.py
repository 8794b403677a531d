"""Labels with no hierarchy: names, with or without codes and descriptions, such as Annif's vocabularies."""

from dataclasses import replace

from htc_core.domain.errors import clipped
from htc_core.files.choices import Grade
from htc_core.files.taxonomy.columns import TaxonomyColumns, mean_words
from htc_core.files.taxonomy.entries import Graph, ParsedTree, ShapeFit, entries, names_are_descriptions
from htc_core.files.taxonomy.file import TaxonomyFile

WORDS = "a flat list of labels"


def fit(source: TaxonomyFile) -> ShapeFit | None:
    columns = source.columns
    if not columns.headings and columns.levels == [0, 1]:
        names, others = (_filled(source, place) for place in (0, 1))
        if len(set(names)) < len(names) or len(set(others)) < len(others) or set(names) & set(others):
            return None
        wordy = mean_words(others) >= max(2.5, 1.5 * mean_words(names))
        fits = ShapeFit(Grade.FITS, "the second column reads like descriptions", -3 if wordy else 9)
        return fits if wordy or not source.by_commas else None
    if columns.levels or not source.has("name", "id", "uri"):
        return None
    if len(set(source.values("depth"))) > 1:
        return None
    for place in columns.spare():
        if not source.has("id") and len(set(names := source.values("name"))) < len(names):
            return None
        if 1 < len(set(cells := _filled(source, place))) <= len(cells) / 2:
            hint = f"if {clipped(columns.headings[place])!r} does, call it 'parent'"
            return ShapeFit(Grade.FALLBACK, f"no column names the parents ({hint})")
    return ShapeFit(Grade.FITS, "nothing in it shows a hierarchy", 5)


def _filled(source: TaxonomyFile, place: int) -> list[str]:
    return list(filter(None, source.column(place)))


def read(source: TaxonomyFile) -> ParsedTree:
    if not source.columns.roles:
        source = replace(source, columns=TaxonomyColumns({"name": 0, "description": 1}))
    graph = Graph(source.name, rename_twins=names_are_descriptions(source) or source.has("uri"))
    for entry in entries(source):
        graph.add(entry)
    return graph.unfold()
