"""A file as named columns and numbered rows, whatever its format."""

import datetime
import math
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

from htc_core.domain.errors import UserError
from htc_core.domain.read_options import ReadOptions
from htc_core.files import limits
from htc_core.files.choices import Choices
from htc_core.files.source.spool import Spool

_SAMPLE_ROWS = 5000
_SAMPLE_CELLS = 500_000
_SAMPLE_BYTES = 1_000_000
_FEWEST_ROWS = 500
EXAMPLE_ROW = '{"text": "...", "labels": [["Parent", "Child"]]}'


@dataclass
class Table:
    """The rows are kept in a temporary file. Add them all before reading any."""

    format: str
    options: ReadOptions  # with what was detected filled in
    choices: Choices
    columns: list[str] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)  # or splits
    warnings: list[str] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)  # the columns that the format itself marks as labels
    numbers: "array[int]" = field(default_factory=lambda: array("I"))  # as a spreadsheet shows them, or lines
    named: int = 0  # cells in the header
    width: int = 0  # cells in the longest row
    _rows: Spool = field(default_factory=Spool)

    @property
    def name(self) -> str:
        return self.choices.file

    def __len__(self) -> int:
        return len(self.numbers)

    def add(self, number: int, row: list[Any]) -> None:
        self.numbers.append(number)
        self._rows.append(row)
        rows = len(self.numbers)
        if len(row) > self.width or rows > limits.ROWS or rows * self.width > limits.SHEET_CELLS:
            self.width = max(self.width, len(row))
            limits.enforce_shape(self.name, rows, self.width)

    def add_records(self, records: Iterable[tuple[int, Any]]) -> "Table":
        """Numbered rows that name their own columns. A bare string is a text."""
        known = set(self.columns)
        for number, value in records:
            record = {"text": value} if isinstance(value, str) else value
            if not isinstance(record, dict):
                raise UserError(f"{self.name}, row {number}: expected an object such as {EXAMPLE_ROW}.")
            if not known.issuperset(record):
                self.columns += [key for key in record if key not in known]
                known.update(record)
            self.add(number, list(map(record.get, self.columns)))
        return self

    def rows_as_added(self) -> Iterator[list[Any]]:
        return iter(self._rows)

    def rows(self) -> Iterator[list[Any]]:
        """Each as long as `columns`."""
        width, blank = len(self.columns), "" if self.options.header_row is not None else None
        return (row if len(row) == width else row + [blank] * (width - len(row)) for row in self._rows)

    def records(self) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, row in zip(self.numbers, self.rows(), strict=True):
            yield number, dict(zip(self.columns, row, strict=True))

    def emptied(self, file_format: str) -> "Table":
        """A table to fill with this one's rows in another form."""
        return Table(file_format, self.options, self.choices, [], self.sheets, self.warnings)

    @cached_property
    def sample(self) -> dict[str, list[Any]]:
        """Each column's cells, in rows spread over the file."""
        most = min(_SAMPLE_ROWS, _SAMPLE_CELLS // max(1, len(self.columns)))
        most = min(most, max(_FEWEST_ROWS, len(self) * _SAMPLE_BYTES // max(1, self._rows.size)))
        rows = list(islice(self.rows(), 0, None, max(1, -(-len(self) // most))))
        return {name: [row[place] for row in rows] for place, name in enumerate(self.columns)}

    def place(self, index: int) -> str:
        return f"{self.name}, row {self.numbers[index]}"


def cell_text(value: Any) -> str:
    """A cell as a person would type it. A list is taken for a text's tokens."""
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list):
        return " ".join(map(cell_text, value))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value.isoformat() if isinstance(value, datetime.date) else str(value)


def is_blank(row: Iterable[Any]) -> bool:
    return not any(cell_text(cell).strip() for cell in row)


def first_heading(column: str) -> str:
    """ "Labels" for the "Labels (column 4)" that `distinct_names` makes of a repeated heading."""
    return re.sub(r" \(column \d+\)$", "", column)


def distinct_names(headings: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for position, name in enumerate(headings, 1):
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} (column {position})")
    return names
