"""A column for each level."""

from htc_core.domain.messages import read_option
from htc_core.domain.taxonomy import LabelPath
from htc_core.files.choices import Grade, Guess
from htc_core.files.columns.known_names import is_tags_heading, names_a_level
from htc_core.files.labels.cells import LabelError
from htc_core.files.labels.label_table import LabelRow, LabelTable, Layout, whole_path
from htc_core.files.labels.separators import fits_one_tree, is_plainly_a_tree
from htc_core.files.source.table import first_heading

WORDS = "a column for each level"


def candidates(cells: LabelTable) -> list[Guess[Layout]]:
    """ "Label 1" and "Label 2" may as well be two labels, which is the flat layout."""
    if len(cells.columns) == 1 or cells.lists or cells.marks[0].path:
        return []
    if len(set(map(first_heading, cells.columns))) == 1:  # a repeated heading, over several labels as a rule
        nested = fits_one_tree(cells.text_rows) and is_plainly_a_tree(cells.text_rows)
        return [Layout("levels").candidate(Grade.FITS, "the columns fit one tree", 9)] if nested else []
    if all(map(names_a_level, cells.columns)):
        return [Layout("levels").candidate(Grade.HEADING, "there are several label columns")]
    if not fits_one_tree(cells.text_rows):
        return []
    tags = is_tags_heading(cells.columns[0])
    grade = Grade.HEADING if is_plainly_a_tree(cells.text_rows) and not tags else Grade.FITS
    return [Layout("levels").candidate(grade, "the columns fit one tree", 9 if tags else -1)]


def parse(layout: Layout, row: LabelRow, cells: LabelTable) -> list[LabelPath]:
    names = [cell for cell in row if isinstance(cell, str)]
    if len(names) < len(row):
        raise LabelError(
            "a level column holds a list. "
            f"Give one name for each level, or use {read_option('layout', 'paths')}."
        )
    return [whole_path(names, cells.columns)]
