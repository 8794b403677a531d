"""A row for each label, which names its parent."""

from dataclasses import replace

from htc_core.domain.errors import UserError, clipped
from htc_core.files.choices import Grade
from htc_core.files.taxonomy.columns import are_codes
from htc_core.files.taxonomy.entries import (
    Graph,
    LabelEntry,
    ParsedTree,
    ShapeFit,
    entries,
    names_are_descriptions,
)
from htc_core.files.taxonomy.file import TaxonomyFile, at, clean, listed

WORDS = "labels with their parents"
_NO_PARENT = ("0", "-1", "-", "null", "none", "root", "nan", "n/a", "na", "\\n")


def fit(source: TaxonomyFile) -> ShapeFit | None:
    if source.has("parent") and any(map(source.has, ("id", "uri", "name"))):
        return ShapeFit(Grade.PROVEN, "a column names the parents")
    if _unnamed_parents(source) is not None:
        return ShapeFit(
            Grade.HEADING if source.columns.headings else Grade.FITS, "a column's cells are other labels", -3
        )
    return None


def _unnamed_parents(source: TaxonomyFile) -> int | None:
    """A column with another heading, such as "belongs to"; or the second of two, if only its cells repeat."""
    columns = source.columns
    if not columns.headings:
        pairs = [(clean(at(row, 0)), clean(at(row, 1))) for _, row in source.rows] * (
            columns.levels == [0, 1]
        )
        above = [parent for _, parent in pairs if parent]
        return (
            1
            if len(set(above)) <= 0.6 * len(above)
            and above
            and len({child for child, _ in pairs}) == len(pairs)
            else None
        )
    keys = {*source.values("id"), *source.values("name"), *source.values("uri")}
    for place in sorted(set(range(len(columns.headings))) - {*columns.roles.values(), *columns.levels}):
        cells = [
            (cell, row)
            for _, row in source.rows
            if (cell := clean(at(row, place))) and cell.lower() not in _NO_PARENT
        ]
        others = sum(cell in keys and list(map(clean, row)).count(cell) == 1 for cell, row in cells)
        if others > 0.9 * len(cells) and len(cells) < len(source.rows):
            return place
    return None


def read(source: TaxonomyFile) -> ParsedTree:
    if not source.has("parent"):
        place = _unnamed_parents(source)
        roles = (
            source.columns.roles
            | {"parent": 1 if place is None else place}
            | ({} if source.columns.headings else {"name": 0})
        )
        source = replace(source, columns=replace(source.columns, roles=roles))
    found = entries(source)
    coded = [entry for entry in found if entry.code]
    keys = (
        {e.name: e.key for e in found}
        | {e.code: e.key for e in coded}
        | {e.uri: e.key for e in coded if e.uri}
    )
    parents = [_parents(source.cell(row, "parent"), keys) for _, row in source.rows]
    missing = {parent for own in parents for parent in own if parent not in keys}
    has_top = any(not own or own == [entry.code] for entry, own in zip(found, parents, strict=True))
    above_all = missing if coded and len(missing) == 1 and not has_top else set()  # such as TOTAL
    by_name = not coded or not (source.has("name") or are_codes([entry.code for entry in coded]))
    graph = Graph(source.name, rename_twins=names_are_descriptions(source))
    for entry, own in zip(found, parents, strict=True):
        if not by_name and (lost := [parent for parent in own if parent in missing - above_all]):
            raise UserError(
                f"{source.name}, row {entry.row}: the parent {clipped(lost[0])!r} has no row. "
                "Add it, or mend the id."
            )
        own = [
            keys.get(parent, parent)
            for parent in own
            if parent not in above_all or (by_name and not parent.isupper())
        ]
        graph.add(_below_itself(entry, own, graph), own)
    return graph.unfold()


def _below_itself(entry: LabelEntry, parents: list[str], graph: Graph) -> LabelEntry:
    """With no ids, "Rice, Rice" is a root at first mention, and else a child of the same name."""
    again = not entry.code and parents == [entry.name] and entry.name in graph.entries
    return replace(entry, own_key=f"{entry.name}\n{entry.name}") if again else entry


def _parents(cell: object, keys: dict[str, str]) -> list[str]:
    whole = clean(cell)
    several = listed(cell, "|;,\n") if whole not in keys else []
    found = (
        several if isinstance(cell, list) or (len(several) > 1 and set(several) <= keys.keys()) else [whole]
    )
    # pandas saves a column of ids with gaps as floats.
    found = [one if one in keys else one.strip("<>").removesuffix(".0") for one in found]
    return [one for one in found if one and (one in keys or one.casefold() not in _NO_PARENT)]
