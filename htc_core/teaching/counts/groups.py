"""Splitting the texts by one of the user's columns: by its values, or for dates by day, week or month."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Literal, NamedTuple

import numpy as np

from htc_core.domain.errors import UserError, clipped
from htc_core.domain.messages import argument

Period = Literal["day", "week", "month"]
DateOrder = Literal["day-first", "month-first"]
MOST_GROUPS = 400
NO_DATE = "(no date)"
_MOSTLY = 0.9  # of a column's filled cells are dates, if it is one of dates
_FEW_DAYS = 62  # so short a span is split by week

_TIME = re.compile(
    r"(?:T|,?\s+(?:at\s+)?)\d{1,2}:\d\d.*|^[A-Za-z]+day,?\s+|^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),?\s+"
)
_NAMED = (f"%d {month} {year}" for month in ("%b", "%B") for year in ("%Y", "%y"))
_EITHER = ("%Y %m %d", *_NAMED, "%b %d %Y", "%B %d %Y")
_FORMATS: dict[DateOrder, tuple[str, ...]] = {
    "day-first": (*_EITHER, "%d %m %Y", "%d %m %y"),
    "month-first": (*_EITHER, "%m %d %Y", "%m %d %y"),
}
_DATE = re.compile(r"\w{1,9} \w{1,9} \d{1,4}")
_POINTED = re.compile(r"\d+\. ?\d+\. ?\d+")  # as in 1.2.2024, whose day always comes first


class AmbiguousDates(UserError):
    """Nothing in the column says whether the day or the month comes first."""


class Groups(NamedTuple):
    column: str
    values: list[str]  # one for each group, in order. Blank cells come last.
    members: np.ndarray  # each text's group
    period: Period | None = None

    def name(self, group: int) -> str:
        return self.values[group] or "(blank)"


def _date(day: str, order: DateOrder) -> date | None:
    words = re.sub(r"[-/.,\s]+", " ", day)
    is_code = _POINTED.fullmatch(day) and len(day) < 8  # such as 1.2.10
    if is_code or not _DATE.fullmatch(words):
        return None
    for form in _FORMATS["day-first" if _POINTED.fullmatch(day) else order]:
        with suppress(ValueError):
            return datetime.strptime(words, form).date()
    return None


def _dates(column: str, cells: Sequence[str], order: DateOrder | None) -> list[date | None] | None:
    """None if it is no column of dates. A time of day is passed over, with its zone."""
    days = [_TIME.sub("", cell[:80]) for cell in cells]
    times = Counter(filter(None, days))
    read = {one: {day: _date(day, one) for day in times} for one in ([order] if order else _FORMATS)}
    scores = {one: sum(times[day] for day, found in dates.items() if found) for one, dates in read.items()}
    best, *rivals = (dates for one, dates in read.items() if scores[one] == max(scores.values()))
    if max(scores.values()) < max(1, _MOSTLY * times.total()):
        return None
    if unclear := next((day for rival in rivals for day in times if rival[day] != best[day]), None):
        raise AmbiguousDates(
            f"In the column {column!r}, a date such as {unclear} could begin with its day or its month. "
            f"Say which with {argument('date_order')}."
        )
    return [best.get(day) for day in days]


def _period_of(day: date | None, period: Period) -> str:
    """In ISO 8601, whose weeks begin on Monday."""
    return day.strftime({"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m"}[period]) if day else NO_DATE


def _in_order(values: Iterable[str]) -> list[str]:
    """Numbers go by their size, also within a name."""

    def key(value: str) -> tuple[object, ...]:
        pieces = re.split(r"((?:^-)?\d{1,15}(?:[.,]\d+$)?)", value.casefold())
        pieces[1::2] = (float(number.replace(",", ".")) for number in pieces[1::2])
        return value in ("", NO_DATE), pieces, value

    return sorted(set(values), key=key)


def groups_of(
    column: str, cells: Sequence[str], period: Period | None = None, order: DateOrder | None = None
) -> Groups:
    cells = [" ".join(cell.split()) for cell in cells]
    if dates := _dates(column, cells, order):
        known = [day for day in dates if day]
        period = period or ("week" if (max(known) - min(known)).days < _FEW_DAYS else "month")
        cells = [_period_of(day, period) for day in dates]
    elif period or order:
        example = clipped(next((cell for cell in cells if cell), ""), 40)
        raise UserError(
            f"The column {column!r} has cells such as {example!r}, and too few of them read as dates. "
            "Split by its values, or write its dates as in 2024-03-31."
        )
    if (size := len(set(cells))) > MOST_GROUPS:
        remedy = "Choose a longer period." if period else "Choose a column with fewer different values."
        raise UserError(f"{column!r} would make {size:,} groups, and the most is {MOST_GROUPS}. {remedy}")
    places = {value: place for place, value in enumerate(_in_order(cells))}
    return Groups(column, [*places], np.array([places[cell] for cell in cells]), period)
