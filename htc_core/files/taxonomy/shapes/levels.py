"""A column for each level, of names or of codes. A level of names may have its own code and description."""

from dataclasses import replace

from htc_core.domain.errors import UserError
from htc_core.domain.messages import read_option
from htc_core.domain.taxonomy import LabelPath, lineage, with_ancestors
from htc_core.files.choices import Grade
from htc_core.files.taxonomy.coded_cells import split_cells
from htc_core.files.taxonomy.entries import Graph, LabelEntry, ParsedTree, ShapeFit, entries, from_paths
from htc_core.files.taxonomy.file import TaxonomyFile, at, clean
from htc_core.files.taxonomy.level_columns import level_paths

WORDS = "a column for each level"


def fit(source: TaxonomyFile) -> ShapeFit | None:
    levels = source.columns.levels
    if source.file.options.taxonomy_level_columns:
        return ShapeFit(Grade.PROVEN, "that was asked for")
    if len(levels) < 2:
        return None
    if source.header_row != 0 or source.has("id", "name"):
        return ShapeFit(Grade.HEADING, "each column divides the one before")
    tops = source.column(levels[0])
    lower = {name for place in levels[1:] for name in source.column(place)}
    chained = any(
        top in lower for top, (_, row) in zip(tops, source.rows, strict=True) if top and top not in row[1:]
    )
    if chained or len(set(tops)) == len(tops):
        return None
    is_sure = tops.count(tops[0]) > 1 or "" in tops  # else the first row may be a header
    return ShapeFit(Grade.FITS if is_sure else Grade.FALLBACK, "the first column repeats", -1)


def read(source: TaxonomyFile) -> ParsedTree:
    if not source.columns.levels:
        choose = read_option("taxonomy_level_columns")
        raise UserError(f"{source.name}: no columns look like levels. Choose them with {choose}.")
    paths = level_paths(list(map(source.column, source.columns.levels)))
    if not source.columns.levels_are_names:
        return _from_codes(source, [tuple(filter(None, path)) for path in paths])
    has_codes = source.has("id") or any(role == "id" for _, role in source.columns.level_facts)
    parts = {} if has_codes or source.file.options.taxonomy_code_column is not None else split_cells(paths)
    labels: list[tuple[LabelPath, LabelEntry]] = []
    for (_, row), entry, cells in zip(source.rows, entries(source), paths, strict=True):
        steps = [parts.get(step, ("", step[-1])) for step in lineage(cells)]
        path = tuple(name for _, name in steps)
        for level, (own_code, _) in enumerate(steps):
            code = own_code or clean(at(row, source.columns.level_facts.get((level, "id"))))
            description = clean(at(row, source.columns.level_facts.get((level, "description"))))
            label = entry if level == len(path) - 1 else LabelEntry(entry.row)
            if code or description or label is entry:
                label = replace(label, code=code or label.code, description=description or label.description)
                labels.append((path[: level + 1], label))
    return from_paths(source.name, labels)


def _from_codes(source: TaxonomyFile, paths: list[LabelPath]) -> ParsedTree:
    """Where the numbers start again in each branch, a label's code is its whole path, such as 1.2.1."""
    labels, found = with_ancestors(paths), dict(zip(paths, entries(source), strict=True))
    restart = len({path[-1] for path in labels}) < 0.8 * len(labels)
    codes = {path: ".".join(path) if restart else path[-1] for path in labels}
    codes |= {path: entry.code for path, entry in found.items() if entry.code and source.has("id")}
    keys = codes | {path: entry.uri for path, entry in found.items() if entry.uri}
    graph = Graph(source.name)
    unnamed = [(path, LabelEntry(0)) for path in sorted(labels - found.keys())]
    for path, entry in (*zip(paths, entries(source), strict=True), *unnamed):
        code = codes.get(path, "")
        name = entry.name if source.has("name") and entry.name else code
        graph.add(replace(entry, name=name, code=code), [keys.get(path[:-1], "")])
    return graph.unfold()
