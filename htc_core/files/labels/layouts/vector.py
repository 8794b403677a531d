"""A 1 or a 0 for each label, all in one cell. The labels have only their places for names."""

import re

from htc_core.domain.taxonomy import LabelPath
from htc_core.files.choices import Grade, Guess
from htc_core.files.labels.cells import LabelCell, LabelError
from htc_core.files.labels.label_table import LabelRow, LabelTable, Layout

WORDS = "a 1 or 0 for each label, which is named by its place from 0"
_ONES, _ZEROS = ("1", "1.0", "1.", "True"), ("0", "0.0", "0.", "False")
_UNSPACED = 6  # a shorter row of digits is as likely to be a code


def _bits(cell: LabelCell) -> list[bool] | None:
    if isinstance(cell, str):
        text = cell.strip()
        unspaced = not text or (text.isdigit() and len(text) >= _UNSPACED)
        cell = tuple(text if unspaced else re.split(r"[\s,;|]+", text))
    return [item in _ONES for item in cell] if set(cell) <= {*_ONES, *_ZEROS} else None


def candidates(cells: LabelTable) -> list[Guess[Layout]]:
    lengths = set()
    for row in cells.rows:
        if len(row) > 1 or cells.are_sets or (bits := _bits(row[0])) is None:
            return []
        lengths.add(len(bits))
    if len(lengths := lengths - {0}) != 1 or lengths == {1}:
        return []
    grade = Grade.FITS if max(lengths) == 2 else Grade.HEADING  # [0, 1] may be two labels' numbers
    return [Layout("vector").candidate(grade, "each cell has as many ones and zeros", -2)]


def parse(layout: Layout, row: LabelRow, cells: LabelTable) -> list[LabelPath]:
    if (bits := _bits(row[0])) is None:
        raise LabelError("the labels are not a row of ones and zeros. Mend the cell.")
    places = [str(place) for place, bit in enumerate(bits) if bit]
    return cells.index.resolve(places) if cells.index else [(place,) for place in places]
