"""Labels with no hierarchy: names, with or without codes and descriptions, such as Annif's vocabularies."""

from dataclasses import replace

from htc_core.domain.errors import UserError
from htc_core.domain.messages import read_option
from htc_core.files.choices import Grade
from htc_core.files.taxonomy.column import Column
from htc_core.files.taxonomy.entries import Graph, ParsedTree, ShapeFit, entries
from htc_core.files.taxonomy.file import TaxonomyColumns, TaxonomyFile

WORDS = "a flat list of labels"


def fit(source: TaxonomyFile) -> ShapeFit | None:
    if source.header_row == 0 and source.columns.levels == [0, 1]:
        names, others = (Column(place, "", source.column(place)) for place in (0, 1))
        if len({*names.values, *others.values}) < len(names.values) + len(others.values):
            return None
        wordy = others.words >= max(2.5, 1.5 * names.words)
        fits = ShapeFit(Grade.FITS, "the second column reads like descriptions", -3 if wordy else 9)
        return fits if wordy or not source.by_commas else None
    if source.columns.levels or not source.has("name", "id", "uri"):
        return None
    names_repeat = not source.has("id", "uri") and len(set(rows := source.values("name"))) < len(rows)
    if len(set(source.values("depth"))) > 1 or (names_repeat and source.unused):
        choose = read_option("taxonomy_parent_column")
        return ShapeFit(Grade.FALLBACK, f"no column names the parents (if one does, use {choose})")
    return ShapeFit(Grade.FITS, "nothing in it shows a hierarchy", 5)


def read(source: TaxonomyFile) -> ParsedTree:
    if source.header_row == 0 and not source.columns.roles:
        source = replace(source, columns=TaxonomyColumns({"name": 0, "description": 1}))
    if not source.has("name", "id", "uri"):
        choose = read_option("taxonomy_name_column")
        raise UserError(f"{source.name}: no one column names the labels. Choose it with {choose}.")
    graph = Graph(source.name)
    for entry in entries(source):
        graph.add(entry)
    return graph.unfold()
