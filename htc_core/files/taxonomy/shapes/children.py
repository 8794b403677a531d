"""A parent and then its children on each line, as HiAGM and GermEval write them."""

from htc_core.files.choices import Grade
from htc_core.files.taxonomy.entries import Graph, LabelEntry, ParsedTree, ShapeFit
from htc_core.files.taxonomy.file import TaxonomyFile, clean

WORDS = "each parent with its children"


def _families(source: TaxonomyFile) -> list[tuple[int, list[str]]]:
    """Each row's names, the parent's first."""
    rows = source.rows
    if isinstance(source.nested, dict):
        rows = [(1, [key, *value]) for key, value in source.nested.items() if isinstance(value, list)]
    notes = source.columns.roles.get("description")
    names = ((number, [clean(cell) for at, cell in enumerate(row) if at != notes]) for number, row in rows)
    return [(number, list(filter(None, family))) for number, family in names]


def fit(source: TaxonomyFile) -> ShapeFit | None:
    if isinstance(source.nested, dict):
        values = source.nested.values()
        lists = all(
            isinstance(value, list) and all(isinstance(one, str) for one in value) for value in values
        )
        return ShapeFit(Grade.HEADING, "each key has a list of names") if lists else None
    if source.header_row != 0 or source.has("id", "name") or len(source.columns.levels) < 2:
        return None
    families = [family for _, family in _families(source) if family]
    parents = [family[0] for family in families]
    children = {child for family in families for child in family[1:] if child != family[0]}
    if children.intersection(parents):
        return ShapeFit(Grade.FITS, "some children have lines of their own", -2)
    repeats = len(set(parents)) < len(parents)
    if source.by_commas or (repeats and len(source.columns.levels) > 2):
        return None
    if repeats and parents.count(parents[0]) == 1:
        return ShapeFit(Grade.FALLBACK, "the first row may be a header or a label", -2)
    return ShapeFit(Grade.FITS, "each line has several names")


def read(source: TaxonomyFile) -> ParsedTree:
    graph = Graph(source.name)
    for number, family in _families(source):
        parent, *children = family or [""]
        graph.add(LabelEntry(number, parent))
        for child in children:
            graph.add(LabelEntry(number, child, is_namesake=child == parent), [parent])
    return graph.unfold()
