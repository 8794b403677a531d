"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from htc_core.domain.errors import UserError
from htc_core.domain.messages import read_option
from htc_core.domain.process_settings import among_threads
from htc_core.domain.read_options import Quotes
from htc_core.files import limits
from htc_core.files.choices import Grade, Guess
from htc_core.files.columns.known_names import is_text_heading
from htc_core.files.source.content import File
from htc_core.files.source.header_row import SEARCH_ROWS, fill_table
from htc_core.files.source.table import Table, is_blank

TURN = 99
SEPARATORS = (",", "\t", ";", "|")
_NO_SEPARATOR = "\x1f"  # the csv module needs one, even for a file of one column
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\r?\n')
_MARKUP = re.compile(r"\s*<(\?xml|!doctype html|html)\b", re.IGNORECASE)


class _BrokenQuotes(Exception):
    def __init__(self, row: int) -> None:
        self.row = row


def recognises(file: File) -> bool:
    return True


def read(file: File) -> Table:
    if _MARKUP.match(file.start):
        raise UserError(f"{file.name} is XML or HTML, and no table. Export it as CSV, Excel or JSON.")
    separator = file.options.separator
    if separator is None:
        hint = _EXCEL_HINT.match(file.start)
        separator = hint[1] if hint else _choose_separator(file)
    if len(separator) > 1 or separator in ('"', "\n", "\r"):
        raise UserError(f"{file.name}: {separator!r} cannot separate columns. Give one character, or 'tab'.")
    options = replace(file.options, encoding=file.encoding, separator=separator)
    table = Table("TSV" if separator == "\t" else "CSV", options, file.choices)
    fill_table(table, read_rows(file, separator, table.warnings), file.wanted)
    _refuse_long_rows(table, separator)
    return table


@among_threads
def _allowing_long_cells() -> Iterator[None]:
    before = csv.field_size_limit(limits.CELL_CHARACTERS)
    yield
    csv.field_size_limit(before)


def split_rows(start: str, separator: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(start, newline=""), delimiter=separator or _NO_SEPARATOR)
    with _allowing_long_cells():
        return [row for row in reader if row]


def _choose_separator(file: File) -> str:
    """The one that shows a text heading, else the one with the steadiest number of fields."""
    best, best_rank, prose = "", (False, 0.6, False, 0), False
    for separator in SEPARATORS:
        rows = split_rows(file.start, separator)
        width, steady = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
        headed = any(len(row) > 1 and any(map(is_text_heading, row)) for row in rows[:SEARCH_ROWS])
        if not headed and rows and len(rows[0]) == 1 and is_text_heading(rows[0][0]):
            continue  # one column, whose texts happen to hold this character
        share, tabs = steady / len(rows) if width > 1 else 0.0, separator == "\t"
        rank = (headed, share + (tabs and share > 0.6 and file.ending == ".tsv"), tabs, width)
        if rank > best_rank:
            best, best_rank = separator, rank
            prose = not headed and all(cell.startswith(" ") for row in rows for cell in row[1:])
    if not (prose and best != "\t" and file.wanted.role is None):
        return best
    reason = f"each {best!r} has a space after it, as in prose"
    candidates = [
        Guess(one, Grade.FALLBACK, words, reason, {"separator": one})
        for one, words in (("", "one text on each line"), (best, f"columns with {best!r} between them"))
    ]
    return file.choices.choose(
        "Are there columns?",
        candidates,
        lambda one: [" | ".join(row) for row in split_rows(file.start, one)[:5]],
    )


def read_rows(file: File, separator: str, warnings: list[str]) -> Iterator[list[str]]:
    """Quotation marks that break CSV's rules are text, if the rows then line up."""
    if file.options.quotes == "text" or not file.holds(b'"'):
        return _rows(file, separator, "text")
    try:
        swallowing = _row_that_swallows_others(file, separator)
    except _BrokenQuotes as broken:
        if file.options.quotes or not _lines_up(file, separator, broken.row):
            raise UserError(
                f"{file.name}, row {broken.row}: a quotation mark opens a cell and does not close it "
                'properly. Put the cell in quotes and double each mark inside it (""), '
                "or save the file from a spreadsheet."
            ) from None
        warnings.append(
            f"{file.name}, row {broken.row}: a stray quotation mark, so all such marks are read as text."
        )
        return _rows(file, separator, "text")
    if swallowing and not file.options.quotes:
        return _rows(file, separator, _choose_quotes(file, separator, *swallowing))
    return _rows(file, separator, "csv")


def _rows(file: File, separator: str, quotes: Quotes) -> Iterator[list[str]]:
    hint = _EXCEL_HINT.match(file.start)
    start = file.start[hint.end() if hint else 0 :][:20_000]
    padded = bool(separator) and f'{separator} "' in start and f'{separator}"' not in start
    reader = csv.reader(
        islice(file.lines(longest=limits.LINE_CHARACTERS), bool(hint), None),
        delimiter=separator or _NO_SEPARATOR,
        quoting=csv.QUOTE_MINIMAL if quotes == "csv" else csv.QUOTE_NONE,
        skipinitialspace=bool(separator) and (padded or f"{separator} " in start.partition("\n")[0]),
        strict=True,
    )
    number = 0
    try:
        with _allowing_long_cells():
            for number, row in enumerate(reader, 1):
                if not number % 1000:  # the table counts exactly, and without the rows above the header
                    limits.enforce_shape(file.name, number - 1000, len(row))
                yield row
    except csv.Error as error:
        if "field limit" in str(error):
            limits.enforce_cell(f"{file.name}, row {number + 1}", limits.CELL_CHARACTERS + 1)
        raise _BrokenQuotes(number + 1) from None


def _lines_up(file: File, separator: str, from_row: int) -> bool:
    """With quotation marks as text: whether the first row and those from this one on are equally long."""
    rows = enumerate(_rows(file, separator, "text"), 1)
    return len({len(row) for number, row in rows if len(row) > 1 and not 1 < number < from_row}) <= 1


def _row_that_swallows_others(file: File, separator: str) -> tuple[int, list[str]] | None:
    """Two stray quotes can pair up and turn the rows between them into one cell.

    Such a cell's first line ends with the rest of a row, and each later line but the last is a whole row.
    """
    first = None
    for number, row in enumerate(_rows(file, separator, "csv"), 1):
        if first or not separator or "\n" not in "".join(row):
            continue
        for position, cell in enumerate(row):
            found, whole = [line.count(separator) for line in cell.split("\n")], len(row) - 1
            prose = separator != "\t" and f"{separator} " in cell
            if whole and not prose and found == [whole - position, *[whole] * (len(found) - 2), position]:
                first = number, row
    return first


def _choose_quotes(file: File, separator: str, number: int, row: list[str]) -> Quotes:
    """A valid cell is one cell, unless its lines are plainly rows."""
    lines = [line.rstrip("\r").split(separator) for line in separator.join(row).split("\n")]
    others = [other for other in split_rows(file.start, separator) if other != row]
    known = {cell for other in others for cell in enumerate(other)} - set(enumerate(row))
    recurs = any(cell in known for line in lines for cell in enumerate(line) if cell[1].strip())
    signs = recurs + (separator == "\t") + (len(lines) > 2)
    if not signs or not _lines_up(file, separator, 1):
        return "csv"
    reason = "they make whole rows" if signs > 1 else "its quotes are valid"
    words: dict[Quotes, str] = {"csv": "one cell", "text": "rows with stray quotation marks"}
    candidates = [
        Guess(quotes, Grade.FITS, words[quotes], reason, {"quotes": quotes}, (quotes == "csv") == (signs > 1))
        for quotes in words
    ]

    def sample(quotes: Quotes) -> list[str]:
        return [" | ".join(cells) for cells in ([row] if quotes == "csv" else lines)]

    return file.choices.choose(f"Are the quoted lines of row {number} one cell?", candidates, sample)


def _refuse_long_rows(table: Table, separator: str) -> None:
    """A field too many means an unquoted separator, which would shift the text into the labels."""
    if table.width <= table.named:
        return
    usual = Counter(len(row) for row in table.rows_as_added() if row).most_common(1)[0][0]
    width = table.named or usual
    for number, row in zip(table.numbers, table.rows_as_added(), strict=True):
        if len(row) > width and (len(row) != usual or not is_blank(row[width:])):
            raise UserError(
                f"{table.name}, row {number}: {len(row)} fields, where there are {width} columns. "
                f"Put quotes around any cell that contains {separator!r}, or set {read_option('separator')}."
            )
