"""Labels in order, each under the last that is less deep: by indentation, headings or a level's number."""

from htc_core.domain.taxonomy import LabelPath
from htc_core.files import limits
from htc_core.files.choices import Grade
from htc_core.files.taxonomy.entries import ParsedTree, ShapeFit, entries, from_paths
from htc_core.files.taxonomy.file import BULLET, TaxonomyFile

WORDS = "an indented outline"
_HEADING_LEVELS = 10


def _depths(source: TaxonomyFile) -> list[int]:
    if source.lines:
        return [_indentation(line) for _, line in source.lines]
    cells = source.column(source.columns.roles.get("depth"))
    if all(cell.isdecimal() and len(cell) < 4 for cell in cells):
        return list(map(int, cells))
    names = [source.cell(row, "name") for _, row in source.rows]
    return [_indentation(name) if isinstance(name, str) else 0 for name in names]


def _indentation(line: str) -> int:
    """Markdown's headings stand above its lists."""
    start = match[0] if (match := BULLET.match(line)) else ""
    return start.count("#") - _HEADING_LEVELS if start.startswith("#") else len(start.expandtabs(4))


def fit(source: TaxonomyFile) -> ShapeFit | None:
    depths = _depths(source)
    if len(set(depths)) < 2 or depths[0] > min(depths) or not source.has("name", "id"):
        return None
    if source.lines:
        stray = max(depths) - min(depths) == 1 and depths.count(max(depths)) < len(depths) / 3
        return ShapeFit(Grade.FITS if stray else Grade.HEADING, "some lines are indented", 9 if stray else 0)
    in_order = depths != sorted(depths) or depths.count(depths[0]) == 1
    return ShapeFit(Grade.FITS, "the rows are in the order of a tree", 1) if in_order else None


def read(source: TaxonomyFile) -> ParsedTree:
    labels, open_depths = [], list[int]()
    path: LabelPath = ()
    for depth, entry in zip(_depths(source), entries(source), strict=True):
        while open_depths and open_depths[-1] >= depth:
            open_depths.pop()
        path = (*path[: len(open_depths)], BULLET.sub("", entry.name))
        limits.enforce_path(f"{source.name}, row {entry.row}", path)
        open_depths.append(depth)
        labels.append((path, entry))
    return from_paths(source.name, labels)
