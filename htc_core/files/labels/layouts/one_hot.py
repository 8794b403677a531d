"""A column for each label, with 1 or 0 in each row."""

import re
from functools import lru_cache

from htc_core.domain.errors import clipped
from htc_core.domain.taxonomy import LabelPath
from htc_core.files.choices import Grade, Guess
from htc_core.files.columns.known_names import are_numbered_levels, is_label_heading
from htc_core.files.labels.cells import LabelError, are_slips, ticked
from htc_core.files.labels.label_table import LabelRow, LabelTable, Layout, whole_path
from htc_core.files.labels.separators import ARROWS

WORDS = "a column for each label, with 1 or 0"


def candidates(cells: LabelTable) -> list[Guess[Layout]]:
    if len(cells.columns) == 1 or are_numbered_levels(cells.columns) or cells.lists:
        return []
    slips = sum(times for row, times in cells.rows.items() if None in map(ticked, row))
    if not are_slips(slips, cells.rows.total()):
        return []
    separator = cells.options.path_separator
    if separator is None:
        slashed = sum("/" in column for column in cells.columns) > len(cells.columns) / 2
        arrows = (arrow for arrow in ARROWS if any(arrow in column for column in cells.columns))
        separator = next(arrows, "/" if slashed else "")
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
        if yes:
            paths.append(whole_path(layout.split(name)))
    if cells.index and not layout.path_separator:
        return cells.index.resolve([path[0] for path in paths])
    return paths
