"""A column for each label, with 1 or 0 in each row."""

import re
from functools import lru_cache

from htc_core.domain.errors import clipped
from htc_core.domain.taxonomy import LabelPath
from htc_core.files.choices import Grade, Guess
from htc_core.files.columns.known_names import is_label_heading, names_a_level, numbered
from htc_core.files.labels.cells import LabelError, are_slips, ticked
from htc_core.files.labels.label_table import LabelRow, LabelTable, Layout, whole_path
from htc_core.files.labels.separators import ARROWS


def candidates(cells: LabelTable) -> list[Guess[Layout]]:
    levels = all(numbered(column) and names_a_level(column) for column in cells.columns)
    if len(cells.columns) == 1 or levels or cells.lists:
        return []
    slips = sum(times for row, times in cells.rows.items() if None in map(ticked, row))
    if not are_slips(slips, cells.rows.total()):
        return []
    separator = cells.options.path_separator
    if separator is None:
        slash = ("/",) * (sum("/" in column for column in cells.columns) > len(cells.columns) / 2)
        separator = next((mark for mark in ARROWS + slash if any(mark in c for c in cells.columns)), "")
    return [Layout("one-hot", separator).candidate(Grade.PROVEN, "each cell says yes or no")]


@lru_cache(maxsize=4)
def _names(columns: tuple[str, ...]) -> list[str]:
    """Without the "label_" that pandas puts before each."""
    parts = [re.split(r"[_.:=]\s*", column, maxsplit=1) for column in columns]
    shared = len({part[0] for part in parts}) == 1 and all(len(part) == 2 and part[1] for part in parts)
    return [part[1] for part in parts] if shared and is_label_heading(parts[0][0]) else list(columns)


def parse(layout: Layout, row: LabelRow, cells: LabelTable) -> list[LabelPath]:
    paths = []
    for name, cell in zip(_names(cells.columns), row, strict=True):
        if (yes := ticked(cell)) is None:
            raise LabelError(f"{clipped(name)} is neither 1 nor 0. Mend the cell.")
        paths += [whole_path(layout.split(name))] if yes else []
    return (
        cells.index.resolve([path[0] for path in paths])
        if cells.index and not layout.path_separator
        else paths
    )


def describe(layout: Layout) -> str:
    return "a column for each label, with 1 or 0"
