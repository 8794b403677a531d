"""A row for each label, whose code holds its parent's."""

from htc_core.files.choices import Grade
from htc_core.files.taxonomy.code_tree import parents_of
from htc_core.files.taxonomy.entries import Graph, ParsedTree, ShapeFit, entries
from htc_core.files.taxonomy.file import TaxonomyFile

WORDS = "codes that begin with their parents' codes"


def fit(source: TaxonomyFile) -> ShapeFit | None:
    if source.has("path") or source.columns.levels or any(" > " in name for name in source.values("name")):
        return None
    codes = source.values("id") or source.values("uri")
    if not (parents := parents_of(codes)):
        return None
    tops = [code for code in codes if code not in parents]
    used = len(set(parents.values()).intersection(tops))
    sure = used >= len(tops) / 2 or (len(set(map(len, tops))) == 1 and used > 1)
    likely = len(parents) >= len(codes) / 3
    return ShapeFit(
        Grade.HEADING if sure and likely else Grade.FITS, "the codes begin alike", 0 if likely else 9
    )


def read(source: TaxonomyFile) -> ParsedTree:
    found, graph = entries(source), Graph(source.name)
    keys = {entry.code: entry.key for entry in found if entry.code}
    parents = parents_of(list(keys))
    for entry in found:
        graph.add(entry, [keys[parents[entry.code]]] if entry.code in parents else [])
    return graph.unfold()
