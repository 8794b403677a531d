"""Paths in a cell: with a mark between the names, or as lists."""

from itertools import pairwise

from htc_core.domain.taxonomy import LabelPath
from htc_core.files.choices import Grade, Guess
from htc_core.files.columns.known_names import is_path_heading, is_tags_heading
from htc_core.files.labels.label_table import LabelRow, LabelTable, Layout, whole_path
from htc_core.files.labels.separators import fits_one_tree, is_plainly_a_tree

WORDS = "lists read as paths, root first"  # where there is no mark


def candidates(cells: LabelTable) -> list[Guess[Layout]]:
    found = [
        Layout("paths", marks.path, marks.labels).candidate(Grade.FITS, marks.reason, rank)
        for rank, marks in enumerate(cells.marks)
        if marks.path
    ]
    if cells.marks[0].path or not cells.lists or cells.are_sets or not fits_one_tree(cells.lists):
        return found
    if not any(len(names) > 1 for names in cells.lists):
        return [*found, Layout("paths").candidate(Grade.FITS, "each label is a list", -1)]
    heading = cells.columns[0]
    tags, sure = is_tags_heading(heading), is_path_heading(heading) or is_plainly_a_tree(cells.lists)
    grade = Grade.HEADING if sure and not tags else Grade.FITS
    rank = 9 if tags or _look_like_sets(cells.lists) else -1
    return [*found, Layout("paths").candidate(grade, "the lists fit one tree", rank)]


def _look_like_sets(lists: list[list[str]]) -> bool:
    """They differ in length, and hold labels' numbers, or names that follow several others."""
    pairs = {pair for names in lists for pair in pairwise(names)}
    numbers = all(name.isdigit() for names in lists for name in names)
    loose = len(pairs) >= 2 * len({child for _, child in pairs})
    return len({len(names) for names in lists if names}) > 1 and (numbers or loose)


def parse(layout: Layout, row: LabelRow, cells: LabelTable) -> list[LabelPath]:
    paths = []
    for cell in row:
        names = [item for item in cell if isinstance(item, str)]
        if not isinstance(cell, str) and not layout.path_separator and len(names) == len(cell):
            paths.append(whole_path(names))
        else:
            paths += [
                whole_path(layout.split(one) if isinstance(one, str) else one) for one in layout.items(cell)
            ]
    return paths
