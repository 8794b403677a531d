"""A parent and then its children on each line, as HiAGM and GermEval write them."""

from htc_core.files.choices import Grade
from htc_core.files.taxonomy.entries import Graph, LabelEntry, ParsedTree, ShapeFit
from htc_core.files.taxonomy.file import TaxonomyFile, clean

WORDS = "each parent with its children"


def _families(source: TaxonomyFile) -> list[tuple[int, list[str]]]:
    if isinstance(source.nested, dict):
        return [(1, [key, *own]) for key, own in source.nested.items() if isinstance(own, list)]
    places = source.columns.levels
    return [
        (n, [row[place] for place in places if place < len(row)] if places else row) for n, row in source.rows
    ]


def fit(source: TaxonomyFile) -> ShapeFit | None:
    if isinstance(source.nested, dict):
        lists = all(
            isinstance(own, list) and all(isinstance(one, str) for one in own)
            for own in source.nested.values()
        )
        return ShapeFit(Grade.HEADING, "each key has a list of names") if lists else None
    if source.columns.headings or len(source.columns.levels) < 2:
        return None
    families = [[name for cell in row if (name := clean(cell))] for _, row in _families(source)]
    children = {child for family in families for child in family[1:] if child != family[0]}
    if any(family[0] in children for family in families if family):
        return ShapeFit(Grade.FITS, "some children have lines of their own", -2)
    parents = [family[0] for family in families if family]
    if source.by_commas or (len(source.columns.levels) > 2 and len(set(parents)) < len(parents)):
        return None
    if parents.count(parents[0]) == 1 and len(set(parents)) < len(parents):
        return ShapeFit(
            Grade.FALLBACK, "the first row is no header that is known, such as 'parent' and 'child'", -1
        )
    return ShapeFit(Grade.FITS, "each line has several names")


def read(source: TaxonomyFile) -> ParsedTree:
    graph = Graph(source.name)
    for number, row in _families(source):
        parent, *children = [name for cell in row if (name := clean(cell))] or [""]
        graph.add(LabelEntry(number, parent))
        for child in children:
            graph.add(
                LabelEntry(number, child, own_key=f"{child}\n{child}" if child == parent else ""), [parent]
            )
    return graph.unfold()
