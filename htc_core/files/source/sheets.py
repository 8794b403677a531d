"""What all workbooks share: choosing a sheet, and reading merged cells."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from htc_core.domain.errors import UserError
from htc_core.files.choices import Grade, Guess
from htc_core.files.columns.known_names import is_text_heading
from htc_core.files.source import named_splits
from htc_core.files.source.content import File
from htc_core.files.source.header_row import SEARCH_ROWS, fill_table
from htc_core.files.source.table import Table, is_blank


class Sheet(NamedTuple):
    height: int
    rows: Iterator[list[str]]  # from A1 on


class Workbook(NamedTuple):
    format: str
    visible: list[str]
    hidden: list[str]
    load: Callable[[str], Sheet]


def read_sheet(file: File, book: Workbook) -> Table:
    """A hidden sheet is read only when it is asked for."""
    asked = file.options.sheet
    titles = book.visible + [title for title in book.hidden if title == asked]
    title = named_splits.choose_part(file.name, titles, asked, file.wanted.role)
    if title is None and len(titles) == 1:
        title = titles[0]
    elif title is None:
        titles, title = _choose_sheet(file, book)
    table = Table(book.format, replace(file.options, sheet=title), file.choices, sheets=titles)
    if not (sheet := book.load(title)).height:
        raise _empty(file)
    return fill_table(table, sheet.rows, file.wanted)


def _empty(file: File) -> UserError:
    return UserError(f"{file.name} is empty. Choose a workbook with a row for each document.")


def _choose_sheet(file: File, book: Workbook) -> tuple[list[str], str]:
    """The sheets that have data, and the likeliest."""
    tops, candidates = {}, []
    for title in book.visible:
        sheet = book.load(title)
        if top := [row for row in islice(sheet.rows, SEARCH_ROWS) if not is_blank(row)]:
            tops[title] = [" | ".join(row) for row in top]
            grade, reason = Grade.FITS, "it is the longest"
            if any(is_text_heading(cell) for row in top for cell in row):
                grade, reason = Grade.HEADING, "it is the longest with a text column"
                if title == file.wanted.remembered.sheet:
                    grade, reason = Grade.PROVEN, "the run was trained on a sheet of that name"
            candidates.append(Guess(title, grade, repr(title), reason, {"sheet": title}, -sheet.height))
        del sheet
    if not candidates:
        raise _empty(file)
    return list(tops), file.choices.choose("Which sheet is meant?", candidates, lambda t: [t, *tops[t]])


def merged_down(rows: Iterable[list[str]], ranges: Iterable[tuple[int, int, int]]) -> Iterator[list[str]]:
    """Cells merged down a column show their value on every row. A range is a top, a bottom and a column."""
    starting: dict[int, list[tuple[int, int]]] = {}
    for top, bottom, column in ranges:
        starting.setdefault(top, []).append((bottom, column))
    running: dict[int, tuple[int, str]] = {}
    for number, row in enumerate(rows):
        for column, (bottom, cell) in running.items():
            if number <= bottom and column < len(row):
                row[column] = cell
        for bottom, column in starting.get(number, ()):
            running[column] = bottom, row[column] if column < len(row) else ""
        yield row
