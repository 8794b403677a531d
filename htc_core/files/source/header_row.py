"""Rows of cells to a table: which row, if any, names the columns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from htc_core.domain.errors import UserError, count, some
from htc_core.files import limits
from htc_core.files.choices import Grade, Guess
from htc_core.files.columns import known_names
from htc_core.files.source.content import Wanted
from htc_core.files.source.subheader import marked_rows, subheader_candidates
from htc_core.files.source.table import Table, cell_text, distinct_names, is_blank

SEARCH_ROWS = 30
_BELOW = 200  # rows that a header is compared with
_IDENTIFIER = re.compile(r"[^\W\d_]+(_[^\W_]+)+|[a-z]+[A-Z][a-z]{2,}")
# A number, a date, an id, an address, a list or a path.
_FIGURE = re.compile(r"[^\W\d]{0,6}[-_#+]?\d[\d\s.,:/TZ+_-]*|<?[a-z]+://.*|\[.*\]|[^>]{1,80} > .*")

Grid = list[list[str]]


def fill_table(table: Table, rows: Iterable[list[str]], wanted: Wanted) -> Table:
    """From rows of cells, the first being row 1."""
    rows = iter(rows)
    header_row = table.options.header_row
    if header_row is None:
        top = list(islice(rows, SEARCH_ROWS + _BELOW))
        header_row = _choose_header(table, [list(map(cell_text, row)) for row in top], wanted)
        rows = chain(top, rows)
    header = next(islice(rows, header_row - 1, None), None) if header_row > 0 else []
    if header is None or header_row < 0:
        raise UserError(f"{table.name} has no row {header_row} to take as the header. Choose an earlier row.")
    table.options, table.named = replace(table.options, header_row=header_row), len(header)
    limits.enforce_shape(table.name, 0, len(header))
    below = list(islice(rows, _BELOW))
    continued = _subheader_rows(table, below) if header else 0
    numbered = islice(enumerate(chain(below, rows), header_row + 1), continued, None)
    if repeats := _add_rows(table, numbered, header):
        table.warnings.append(
            f"{table.name}: left out {count(len(repeats), 'repeated header')}: row {some(repeats)}."
        )
    table.columns = column_names(header, table.width)
    return table


def _subheader_rows(table: Table, below: Grid) -> int:
    if table.options.subheader_rows is not None:
        return max(0, table.options.subheader_rows)
    grid = [list(map(cell_text, row)) for row in below]
    if not (candidates := subheader_candidates(grid)):
        return 0
    question = "Does the header go on in the next row?"
    found = table.choices.choose(question, candidates, lambda rows: list(map(" | ".join, grid[rows:][:4])))
    table.options = replace(table.options, subheader_rows=found)
    return found


def column_names(header: list[str], width: int) -> list[str]:
    cells = enumerate(header + [""] * (width - len(header)), 1)
    return distinct_names([_heading(cell) or f"column {position}" for position, cell in cells])


def _heading(cell: str) -> str:
    return " ".join(cell_text(cell).split())


def _add_rows(table: Table, rows: Iterator[tuple[int, list[str]]], header: list[str]) -> list[int]:
    """Returns the rows that repeat the header. Blank rows count only once a filled one follows."""
    repeated = header if len(_filled(header)) > 1 else None
    repeats, blanks = [], list[int]()
    for number, row in rows:
        if row == repeated:
            repeats.append(number)
        elif (row and type(row[0]) is str and row[0].strip()) or not is_blank(row):
            for blank in blanks:
                table.add(blank, [])
            blanks.clear()
            table.add(number, row)
        else:
            blanks.append(number)
    return repeats


def _filled(row: list[str]) -> list[str]:
    return [cell for cell in row if cell_text(cell).strip()]


def _choose_header(table: Table, grid: Grid, wanted: Wanted) -> int:
    def sample(header_row: int) -> list[str]:
        return [" | ".join(row) for row in grid[header_row : header_row + 5] if _filled(row)]

    return table.choices.choose("Is there a header?", _candidates(grid, wanted), sample)


def _candidate(number: int, grade: Grade, reason: str) -> Guess[int]:
    words = f"a header in row {number}" if number else "no header"
    return Guess(number, grade, words, reason, {"header_row": number})


def _candidates(grid: Grid, wanted: Wanted) -> list[Guess[int]]:
    """Title rows, which have fewer cells than the table, are passed over."""
    top = list(enumerate(grid[:SEARCH_ROWS], 1))
    for options in (wanted.options, wanted.remembered):
        named = {name.strip().casefold() for name in options.text_columns or ()}
        having = [n for n, row in top if named and named <= {_heading(cell).casefold() for cell in row}]
        several = [number for number in having if len(_filled(grid[number - 1])) > 1]
        beside_blanks = [number for number in having if not grid[number - 1][0].strip()]
        if several or (having and not _is_title(having[0], grid)):
            number = (several or beside_blanks or having)[0]
            return [_candidate(number, Grade.PROVEN, "it has the text column's name")]
    if top and len(_filled(grid[0])) > 1 and marked_rows(grid[1:]):
        return [_candidate(1, Grade.PROVEN, "a survey tool has marked the rows under it")]
    for number, row in top:
        if any(map(known_names.is_text_heading, row)) and any(map(known_names.is_label_heading, row)):
            return [_candidate(number, Grade.HEADING, "it names a text and a label")]
    for number, row in top:
        if _is_full(row, grid) or _lacks_some_headings(number, grid):
            is_header, grade, reason = _judged(number, grid)
            first, second = (number, 0) if is_header else (0, number)
            return [_candidate(first, grade, reason), _candidate(second, Grade.FALLBACK, reason)]
    return [_candidate(0, Grade.FITS, "no row near the top is full")]


def _judged(number: int, grid: Grid) -> tuple[bool, Grade, str]:
    row = grid[number - 1]
    below = [later for later in grid[number:] if later != row and _filled(later)]
    judge = _of_one_column if _usual_size(grid) == len(_filled(row)) == 1 else _of_several_columns
    return judge(row, below)


def _is_title(number: int, grid: Grid) -> bool:
    """Whether the row is short, and a full one below it is the header."""
    if _is_full(grid[number - 1], grid):
        return False
    following = next((n for n in range(number + 1, len(grid) + 1) if _is_full(grid[n - 1], grid)), None)
    if following is None:
        return False
    is_header, grade, _ = _judged(following, grid)
    return is_header and grade > Grade.FALLBACK


def _lacks_some_headings(number: int, grid: Grid) -> bool:
    """Whether the row is a header in which some cells were left blank."""
    cells = _filled(grid[number - 1])
    if len(cells) < 2 and not any(map(known_names.is_text_heading, cells)):
        return False
    is_header, grade, _ = _judged(number, grid)
    return is_header and grade > Grade.FALLBACK and not _is_title(number, grid)


def _usual_size(grid: Grid) -> int:
    sizes = Counter(size for row in grid[:_BELOW] if (size := len(_filled(row))))
    return max(sizes, key=lambda size: (sizes[size], size), default=0)


def _is_full(row: list[str], grid: Grid) -> bool:
    """pandas and R leave the heading over their row numbers empty."""
    unnamed = len(row) > 1 and not row[0].strip() and any(later[0].strip() for later in grid if later)
    return bool(_filled(row)) and len(_filled(row)) + unnamed >= _usual_size(grid)


def _of_one_column(row: list[str], below: Grid) -> tuple[bool, Grade, str]:
    cell = _filled(row)[0].strip()
    one_word = len(known_names.words(cell)) == 1 and cell.isalpha()
    if known_names.is_text_heading(cell) or (one_word and known_names.hints_at_text(cell)):
        return True, Grade.HEADING, "it names a text"
    if _IDENTIFIER.fullmatch(cell) or (one_word and known_names.is_label_heading(cell)):
        return True, Grade.HEADING, "it is written like a column's name"
    if _is_the_only_question(cell, [_filled(later)[0] for later in below]):
        return False, Grade.FALLBACK, "the first row is a question, which may be a text or a survey's heading"
    if len(cell.split()) > 3 or len(cell) > 60 or cell[-1] in ".!?。":
        return False, Grade.FITS, "the first row reads like a text"
    return False, Grade.FALLBACK, "the first row is short, but is no heading that is known"


def _is_the_only_question(cell: str, others: list[str]) -> bool:
    questions = sum(other.strip().endswith("?") for other in others)
    return cell.strip().endswith("?") and questions <= len(others) / 20


def _is_known(heading: str) -> bool:
    return known_names.is_text_heading(heading) or known_names.is_label_heading(heading)


def _of_several_columns(row: list[str], below: Grid) -> tuple[bool, Grade, str]:
    columns = []
    for place, cell in enumerate(row):
        cells_below = [later[place].strip() for later in below if place < len(later)]
        columns.append((cell.strip(), list(filter(None, cells_below))))
    recurs = any(cell in others for cell, others in columns)
    named = any(map(_is_known, row))
    hinted = [cell for cell in row if known_names.hints_at_text(cell) or known_names.is_about_the_row(cell)]
    if any(_is_known(cell) and cell not in others for cell, others in columns):
        return True, Grade.HEADING, "it names a text or a label"
    if not recurs and any(len(known_names.words(cell)) == 1 for cell in hinted):
        return True, Grade.HEADING, "it has a usual heading"
    figures = [cell for cell, others in columns if others and all(map(_FIGURE.fullmatch, others))]
    if not recurs and figures and not any(map(_FIGURE.fullmatch, figures)):
        return True, Grade.FITS, "the first row has no figure where all others have one"
    if recurs or (figures and all(map(_FIGURE.fullmatch, figures))):
        return False, Grade.FALLBACK if named else Grade.FITS, "the first row's cells are like those below"
    if any(_is_the_only_question(cell, others) for cell, others in columns if len(others) > 1):
        return True, Grade.FALLBACK, "the first row alone is a question"
    if any(len(cell.split()) > 5 or len(cell) > 60 for cell in row):
        return False, Grade.FALLBACK, "the first row reads like a text, though none of its cells comes again"
    shortest = any(
        len(cell.split()) <= 2 < min(len(o.split()) for o in others) for cell, others in columns if others
    )
    repeating = any(len(set(others)) <= len(others) / 2 for _, others in columns if others)
    grade = Grade.FITS if shortest and repeating else Grade.FALLBACK
    return True, grade, "the first row's cells are short, and none comes again"
