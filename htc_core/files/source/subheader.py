"""Rows under the header that continue it, as survey tools write them."""

import re

from htc_core.files.choices import Grade, Guess

_MARK = re.compile(r'\{\s*["\']ImportId["\']\s*:.*|Open-Ended Response')  # Qualtrics' and SurveyMonkey's
_FIGURE = re.compile(r"[^\W\d]{0,3}[-_#]?\d\S*( \S{1,12}){0,2}")  # a number, an id or a date
_MOMENT = re.compile(r"\d+[-/.]\w+[-/.]\d+.*")


def marked_rows(rows: list[list[str]]) -> int:
    """How many of the first rows under the header a survey tool has marked as its own."""
    for number, row in enumerate(rows[:2], 1):
        if any(_MARK.fullmatch(cell) and not any(cell in later for later in rows[number:]) for cell in row):
            return number
    return 0


def subheader_candidates(rows: list[list[str]]) -> list[Guess[int]]:
    """How many of these rows, the first under the header, are no documents."""
    if number := marked_rows(rows):
        return [_candidate(number, Grade.PROVEN, "a survey tool has marked it")]
    if len(rows) < 4 or not any(rows[0]):
        return []
    columns = [
        (cell.strip(), [other[place] for other in rows[1:] if any(other) and place < len(other)])
        for place, cell in enumerate(rows[0])
    ]
    figures = [(cell, others) for cell, others in columns if others and all(map(_FIGURE.fullmatch, others))]
    is_record = columns[0] in figures or any(_MOMENT.fullmatch(others[0]) for _, others in figures)
    recurs = any(cell in others for cell, others in columns if cell)
    if recurs or not is_record or any(_FIGURE.fullmatch(cell) for cell, _ in figures):
        return []
    heads_a_category = any(cell and len(set(others)) <= len(others) / 2 for cell, others in columns)
    if not heads_a_category and len(figures) < 2:
        return []
    reason = "the row under the header has no date or number where all others have one"
    return [_candidate(1, Grade.FITS, reason), _candidate(0, Grade.FITS, reason)]


def _candidate(rows: int, grade: Grade, reason: str) -> Guess[int]:
    words = ("a header of one row", "a header of two rows", "a header of three rows")[rows]
    return Guess(rows, grade, words, reason, {"subheader_rows": rows})
