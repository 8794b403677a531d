"""What all workbooks share: choosing a sheet, and reading merged cells."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice

from htc_core.domain.errors import UserError
from htc_core.files.choices import Grade, Guess
from htc_core.files.columns.known_names import is_text_heading
from htc_core.files.source import named_splits
from htc_core.files.source.content import File
from htc_core.files.source.header_row import SEARCH_ROWS, fill_table
from htc_core.files.source.table import Table, is_blank

SheetLoader = Callable[[str], tuple[int, Iterator[list[str]]]]  # a title to a height, and rows from A1 on


def read_sheet(file: File, kind: str, sheets: list[str], visible: list[str], load: SheetLoader) -> Table:
    """A hidden sheet is read only when it is asked for."""
    asked = file.options.sheet
    titles = visible + [title for title in sheets if title == asked and title not in visible]
    title = named_splits.choose_part(file.name, titles, asked, file.wanted.role)
    if title is None and len(titles) == 1:
        title = titles[0]
    elif title is None:
        titles, title = _choose_sheet(file, visible, load)
    height, rows = load(title)
    if not height:
        raise _empty(file)
    table = Table(kind, replace(file.options, sheet=title), file.choices, sheets=titles)
    return fill_table(table, rows, file.wanted)


def _empty(file: File) -> UserError:
    return UserError(f"{file.name} is empty. Choose a workbook with a row for each document.")


def _choose_sheet(file: File, visible: list[str], load: SheetLoader) -> tuple[list[str], str]:
    """The sheets that have data, and the likeliest."""
    tops, candidates = {}, []
    for title in visible:
        height, rows = load(title)
        if top := [row for row in islice(rows, SEARCH_ROWS) if not is_blank(row)]:
            tops[title] = [" | ".join(row) for row in top]
            grade, reason = Grade.FITS, "it is the longest"
            if any(is_text_heading(cell) for row in top for cell in row):
                grade, reason = Grade.HEADING, "it is the longest with a text column"
                if title == file.wanted.remembered.sheet:
                    grade, reason = Grade.PROVEN, "the run was trained on a sheet of that name"
            candidates.append(Guess(title, grade, repr(title), reason, {"sheet": title}, -height))
        del rows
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
