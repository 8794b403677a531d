import pytest

from htc_core import UserError
from htc_core.teaching.counts.groups import groups_of


def named(cells, *options):
    groups = groups_of("when", cells, *options)
    return [groups.values[member] for member in groups.members]


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-04-02T23:10:00+02:00", ""],
        ["31/01/2024", "2/4/2024 9:15", " "],
        ["1/31/24 9:15 PM", "4/2/24", ""],
        ["31.01.2024", "2. 4. 2024", ""],
        ["31/Jan/24 9:15 AM", "April 2, 2024", ""],
        ["Wed, 31 Jan 2024 10:00:00 +0000", "2024/04/02", ""],
    ],
)
def test_dates_are_read_as_people_write_them(cells):
    assert named(cells, "month") == ["2024-01", "2024-04", "(no date)"]


def test_a_short_span_goes_by_iso_week():
    assert named(["2024-12-29", "2024-12-30", "2025-01-05"]) == ["2024-W52", "2025-W01", "2025-W01"]


def test_dates_that_read_both_ways_are_not_guessed():
    with pytest.raises(UserError, match="03/04/2024 could begin with its day or its month"):
        named(["03/04/2024", "05/06/2024"])
    assert named(["03/04/2024"], "month", "day-first") == ["2024-04"]
    assert named(["03/04/2024"], "month", "month-first") == named(["04.03.2024"], "month") == ["2024-03"]


def test_other_values_go_in_their_natural_order():
    cells = ["10", "", "9.5", "-2", "wave 10", "Wave 2", "9.25"]
    assert groups_of("x", cells).values == ["-2", "9.25", "9.5", "10", "Wave 2", "wave 10", ""]
    assert groups_of("x", ["1.2.10", "1.2.9"]).period is None
    with pytest.raises(UserError, match="too few of them read as dates"):
        groups_of("x", cells, "week")
    with pytest.raises(UserError, match="401 groups"):
        groups_of("x", [*map(str, range(401))])
