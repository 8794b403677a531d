"""A row for each label, which names its parent."""

from dataclasses import replace

from htc_core.domain.errors import UserError, clipped
from htc_core.domain.messages import read_option
from htc_core.files.choices import Grade
from htc_core.files.taxonomy.column import are_codes
from htc_core.files.taxonomy.entries import Graph, ParsedTree, ShapeFit, entries
from htc_core.files.taxonomy.file import NO_PARENT, TaxonomyColumns, TaxonomyFile, clean, listed

WORDS = "labels with their parents"


def fit(source: TaxonomyFile) -> ShapeFit | None:
    if source.has("parent") and source.has("id", "uri", "name"):
        return ShapeFit(Grade.PROVEN, "a column names the parents")
    if source.header_row == 0 and source.columns.levels == [0, 1]:
        children, above = source.column(0), list(filter(None, source.column(1)))
        if 0 < len(set(above)) <= 0.6 * len(above) and len(set(children)) == len(children):
            return ShapeFit(Grade.FITS, "only the second column repeats", -3)
    return None


def read(source: TaxonomyFile) -> ParsedTree:
    if source.header_row == 0 and source.columns.levels == [0, 1]:
        source = replace(source, columns=TaxonomyColumns({"name": 0, "parent": 1}))
    if not source.has("parent"):
        choose = read_option("taxonomy_parent_column")
        raise UserError(f"{source.name}: no column names the parents. Choose one with {choose}.")
    found = entries(source)
    coded = [entry for entry in found if entry.code]
    keys = {entry.name: entry.key for entry in found} | {entry.code: entry.key for entry in coded}
    keys |= {entry.uri: entry.key for entry in coded if entry.uri}
    numbers = source.column(source.columns.roles.get("key"))
    keys |= {number: entry.key for number, entry in zip(numbers, found, strict=True) if number}
    parents = [_parents(source.cell(row, "parent"), keys) for _, row in source.rows]
    missing = {parent for above in parents for parent in above if parent not in keys}
    has_top = any(not above or above == [entry.code] for entry, above in zip(found, parents, strict=True))
    above_all = missing if coded and len(missing) == 1 and not has_top else set()  # a root with no row
    by_name = not coded or not (source.has("name") or are_codes([entry.code for entry in coded]))
    graph = Graph(source.name)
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
    return [one for one in found if one and (one in keys or one.casefold() not in NO_PARENT)]
