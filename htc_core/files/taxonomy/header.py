"""Which row of a taxonomy's table is its header, in whatever language that is written."""

import re

from htc_core.files.choices import Grade, Guess
from htc_core.files.columns import known_names
from htc_core.files.source.header_row import SEARCH_ROWS
from htc_core.files.taxonomy.column import are_codes, role_of

Rows = list[tuple[int, list[str]]]
Columns = list[tuple[str, list[str]]]  # a row's filled cells, each with the filled ones below it


def header_candidates(rows: Rows, by_tabs: bool, asked: set[str]) -> list[Guess[int]]:
    """By their numbers, and 0 for none. Titles above a header have fewer cells, or stand apart from it.

    `asked` are the headings that options name, in lower case.
    """
    found: list[tuple[tuple[int, Grade, bool], int, str]] = []
    widest = labels = 0
    if len(wide := [one for one in rows if sum(map(bool, one[1])) > 1]) > len(rows) / 2:
        rows = wide  # without titles and footnotes
    for place, (number, row) in enumerate(rows[:SEARCH_ROWS]):
        below = [later for _, later in rows[place + 1 :] if later != row]
        columns = [
            (cell, [later[at] for later in below if at < len(later) and later[at]])
            for at, cell in enumerate(row)
            if cell
        ]
        if len(columns) < max(2, widest) or not below or labels > 1:
            continue
        if asked and asked <= {" ".join(cell.casefold().split()) for cell in row}:
            return [_candidate(number, Grade.PROVEN, "it has the headings that were asked for")]
        is_title = columns[0][0].endswith(":") or rows[place + 1][0] > number + 1
        if any(_is_like(cell, others) for cell, others in columns):
            labels += not is_title
        elif (sign := _sign(columns, not widest, by_tabs)) and (not labels or sign[0] == Grade.HEADING):
            found.append(((len(columns), sign[0], not is_title), number, sign[1]))
        widest = len(columns)
    if not found:
        return [_candidate(0, Grade.FITS, "the first row is like the others")]
    (_, grade, _), number, reason = max(found, key=lambda one: one[0])
    return [_candidate(number, grade, reason), _candidate(0, Grade.FALLBACK, reason)]


def _candidate(number: int, grade: Grade, reason: str) -> Guess[int]:
    words = f"a header in row {number}" if number else "no header"
    return Guess(number, grade, words, reason, {"taxonomy_header_row": number})


def _form(code: str) -> str:
    """ "A9.9" for "C15.1"."""
    return re.sub(r"\d+", "9", re.sub("[A-Z]", "A", code[:300]))


def _is_like(cell: str, others: list[str]) -> bool:
    if cell in others or ("://" in cell and " " not in cell):
        return True
    if known_names.numbered(cell):  # such as L1
        return False
    return (
        are_codes([cell]) and are_codes(others) and (cell[0].isdigit() or _form(cell) in map(_form, others))
    )


def _sign(columns: Columns, first: bool, by_tabs: bool) -> tuple[Grade, str] | None:
    """Why these cells would be headings. Lists of children, which have none, are written with tabs."""
    cells = [cell for cell, _ in columns]
    known = sum(bool(role_of(cell)) or known_names.is_label_heading(cell) for cell in cells)
    if known > 1 or (first and (known or all(map(known_names.hints_at_label, cells)))):
        return Grade.HEADING, "it has usual headings"
    later = {other for _, others in columns for other in others}
    if len(later.intersection(cells)) > (len(cells) > 3):
        return None
    if any(are_codes(others[1:] or others) and not are_codes([cell]) for cell, others in columns):
        return Grade.FITS, "it has words above codes"
    if not first:
        return None
    if any(are_codes(others) and len(others) > 2 for _, others in columns):
        return Grade.FITS, "its cells are unlike the codes below them"
    if len({re.sub(r"\d+", "", cell) for cell in cells}) < len(set(cells)):
        return Grade.FITS, "its cells are numbered"
    for cell, others in columns:
        groups = set(others)
        if len(others) > 2 and len(cell.split()) <= 2 < min(len(other.split()) for other in others):
            return Grade.FITS, "it is short where the other rows are long"
        if len(groups) > 1 and len(others) >= 2 * len(groups) and min(map(others.count, groups)) > 1:
            return Grade.FITS, "it alone does not come again"
    is_even = all(len(set(others)) == len(others) == len(columns[0][1]) for _, others in columns)
    if by_tabs or (is_even and any(len(cell.split()) > 2 for cell in cells)):
        return None
    return Grade.FALLBACK, "none of its cells comes again"
