"""Which columns of a taxonomy file are its levels, top first."""

from collections.abc import Sequence
from itertools import pairwise

from htc_core.domain.taxonomy import LabelPath
from htc_core.files import limits
from htc_core.files.columns import known_names
from htc_core.files.labels.label_table import without_empty_end
from htc_core.files.taxonomy.column import Column

_MOST_COMPARED = 24  # columns


def level_paths(levels: Sequence[list[str]]) -> list[LabelPath]:
    """Each row's path, given each level's cells. Empty cells at a row's start stand for those above them."""
    paths: list[LabelPath] = [()]
    for cells in zip(*levels, strict=True):
        names = without_empty_end(cells)
        carried = paths[-1][: next((level for level, name in enumerate(names) if name), None)]
        paths.append((*carried, *names[len(carried) :]))
    return paths[1:]


def are_steps(columns: Sequence[Column]) -> bool:
    """Whether each label has a row, which ends in its level's column and may repeat its ancestors."""
    if not columns[0].texts[0] or any(column.texts[0] for column in columns[1:]):
        return False
    seen: list[set[str]] = [set() for _ in columns]
    rows = [without_empty_end(cells) for cells in zip(*(column.texts for column in columns), strict=True)]
    strays = 0
    for row in rows:
        if not row or any(cell and cell not in seen[level] for level, cell in enumerate(row[:-1])):
            strays += 1
        else:
            seen[len(row) - 1].add(row[-1])
    return len(seen) > 1 and all(seen) and strays <= len(rows) / 20


def find_steps(columns: list[Column]) -> list[Column]:
    """The most neighbouring columns that are steps, as NACE's Section, Division, Group and Class are."""
    sizes = range(min(limits.DEPTH, len(columns)), 1, -1)
    runs = (columns[start : start + size] for size in sizes for start in range(len(columns) - size + 1))
    return next(filter(are_steps, runs), [])


def find_levels(columns: list[Column]) -> list[Column]:
    """The most columns of which each divides the one before. They may come finest first."""
    columns = columns[:_MOST_COMPARED]
    numbers = {column: known_names.numbered(column.name) for column in columns}
    numbered = sorted(filter(numbers.get, columns), key=lambda column: numbers[column] or ("", 0))
    if len(numbered) > 1:
        return numbered
    for strict in (True, False):
        orders = [order[start:] for order in (columns, columns[::-1]) for start in range(len(columns))]
        best = max((_grown(order, strict) for order in orders), key=len, default=[])
        if len(best) > 1 and len(set(level_paths([c.texts for c in best]))) > 0.6 * len(best[0].texts):
            return best
    return []


def _grown(order: list[Column], strict: bool) -> list[Column]:
    """The first column, with those that go on from it. Unless `strict`, names may recur in each branch."""
    chain, size = order[:1], order[0].distinct
    paths: Sequence[object] = order[0].texts if all(order[0].texts) else level_paths([order[0].texts])
    for column in order[1:] if order[0].texts[0] else ():
        least = (1.05 if chain[1:] else 1.3) * size  # paths, if this column is to divide them
        called_so = _are_called_levels(chain[-1], column) and column.distinct >= len(column.values) / 2
        if least >= len(paths) and not called_so:
            continue
        pairs = set(zip(paths, column.texts, strict=True))
        nests = not strict or sum(bool(cell) for _, cell in pairs) <= 1.4 * column.distinct
        if not nests or not (called_so or len(pairs) > least):
            continue
        longer = level_paths([one.texts for one in (*chain, column)])
        if (called_so or len(set(longer)) > least) and sum("" in path for path in longer) <= len(longer) / 20:
            chain, paths, size = [*chain, column], longer, len(set(longer))
    return chain


def _are_called_levels(*columns: Column) -> bool:
    """As "Segment Title" and "Family Title" are, and "Category (en)" and "Category (fr)" are not."""
    hints = [set(filter(known_names.hints_at_label, known_names.words(one.name))) for one in columns]
    return all(known_names.hints_at_label(c.name) for c in columns) and all(
        a != b for a, b in pairwise(hints)
    )


def level_facts(levels: list[Column], others: list[Column]) -> dict[tuple[int, str], Column]:
    """A level's own code and description: the nearest columns that go with its names, one to one."""
    facts: dict[tuple[int, str], Column] = {}
    paths = level_paths([column.texts for column in levels])
    for depth, level in enumerate(levels):
        for other in sorted(others[: 4 * _MOST_COMPARED], key=lambda other: abs(other.place - level.place)):
            role = "id" if other.is_codes else "description" if other.describes(level) else None
            if not role or (depth, role) in facts or other in facts.values():
                continue
            rows = [row for row in zip(paths, level.texts, other.texts, strict=True) if row[1] or row[2]]
            pairs = {(path[: depth + 1], cell) for path, _, cell in rows}
            cells = [cell for _, cell in pairs if cell]
            alike = len(pairs) <= 1.05 * len(dict(pairs)) and len(set(cells)) >= 0.95 * len(cells)
            if alike and all(name for _, name, _ in rows):
                facts[depth, role] = other
    return facts
