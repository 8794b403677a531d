"""A row for each label, which names its parent."""

from dataclasses import replace

from htc_core.domain.errors import UserError, clipped
from htc_core.files.choices import Grade
from htc_core.files.taxonomy.columns import are_codes
from htc_core.files.taxonomy.entries import Graph, ParsedTree, ShapeFit, entries, names_are_descriptions
from htc_core.files.taxonomy.file import TaxonomyFile, clean, listed

WORDS = "labels with their parents"
_NO_PARENT = ("0", "-1", "-", "null", "none", "root", "nan", "n/a", "na", "\\n")


def fit(source: TaxonomyFile) -> ShapeFit | None:
    if source.has("parent") and source.has("id", "uri", "name"):
        return ShapeFit(Grade.PROVEN, "a column names the parents")
    if _unnamed_parents(source) is not None:
        grade = Grade.HEADING if source.columns.headings else Grade.FITS
        return ShapeFit(grade, "a column's cells are other labels", -3)
    return None


def _unnamed_parents(source: TaxonomyFile) -> int | None:
    """A column with another heading, such as "belongs to"; or the second of two, if only its cells repeat."""
    columns = source.columns
    if not columns.headings:
        children, above = source.column(0), list(filter(None, source.column(1)))
        repeats = 0 < len(set(above)) <= 0.6 * len(above)
        return 1 if columns.levels == [0, 1] and repeats and len(set(children)) == len(children) else None
    keys = {*source.values("id"), *source.values("name"), *source.values("uri")}
    for place in columns.spare():
        beside = zip(source.column(place), source.rows, strict=True)
        cells = [(cell, row) for cell, (_, row) in beside if cell and cell.lower() not in _NO_PARENT]
        others = sum(cell in keys and list(map(clean, row)).count(cell) == 1 for cell, row in cells)
        if others > 0.9 * len(cells) and len(cells) < len(source.rows):
            return place
    return None


def read(source: TaxonomyFile) -> ParsedTree:
    if not source.has("parent"):
        place = _unnamed_parents(source)
        roles = source.columns.roles | {"parent": 1 if place is None else place}
        if not source.columns.headings:
            roles["name"] = 0
        source = replace(source, columns=replace(source.columns, roles=roles))
    found = entries(source)
    coded = [entry for entry in found if entry.code]
    keys = {entry.name: entry.key for entry in found} | {entry.code: entry.key for entry in coded}
    keys |= {entry.uri: entry.key for entry in coded if entry.uri}
    parents = [_parents(source.cell(row, "parent"), keys) for _, row in source.rows]
    missing = {parent for above in parents for parent in above if parent not in keys}
    has_top = any(not above or above == [entry.code] for entry, above in zip(found, parents, strict=True))
    above_all = missing if coded and len(missing) == 1 and not has_top else set()  # such as TOTAL
    by_name = not coded or not (source.has("name") or are_codes([entry.code for entry in coded]))
    graph = Graph(source.name, rename_twins=names_are_descriptions(source))
    for entry, above in zip(found, parents, strict=True):
        if not by_name and (lost := [parent for parent in above if parent in missing - above_all]):
            raise UserError(
                f"{source.name}, row {entry.row}: the parent {clipped(lost[0])!r} has no row. "
                "Add it, or mend the id."
            )
        kept = [parent for parent in above if parent not in above_all or (by_name and not parent.isupper())]
        kept = [keys.get(parent, parent) for parent in kept]
        # With no ids, "Rice, Rice" is a root at first mention, and else a child of the same name.
        again = not entry.code and kept == [entry.name] and entry.name in graph.entries
        graph.add(replace(entry, is_namesake=again), kept)
    return graph.unfold()


def _parents(cell: object, keys: dict[str, str]) -> list[str]:
    whole = clean(cell)
    several = listed(cell, "|;,\n") if whole not in keys else []
    is_list = isinstance(cell, list) or (len(several) > 1 and set(several) <= keys.keys())
    found = several if is_list else [whole]
    # pandas saves a column of ids with gaps as floats.
    found = [one if one in keys else one.strip("<>").removesuffix(".0") for one in found]
    return [one for one in found if one and (one in keys or one.casefold() not in _NO_PARENT)]
