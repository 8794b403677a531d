"""What a column's cells are like, going by a sample of them."""

import math
import re
from collections import Counter
from functools import cached_property
from statistics import fmean
from typing import Any

from htc_core.files.columns import known_names
from htc_core.files.labels.cells import are_slips, ticked
from htc_core.files.labels.separators import ARROWS
from htc_core.files.source.table import Table, cell_text

_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?[/.]\d\d?[/.]\d{4}.*|\d\d?:\d\d(:\d\d)?")
_NOT_PROSE = re.compile(
    r"<?[a-z]+://\S+(\s+<?[a-z]+://\S+)*|[\[({]['\"\[{].*[\])}]|[0-9a-f-]{16,}", re.DOTALL
)


class Profile:
    def __init__(self, name: str, cells: list[Any]) -> None:
        self.name, self.cells = name, cells

    @cached_property
    def texts(self) -> list[str]:
        """One for each row."""
        return [cell_text(cell).strip() for cell in self.cells]

    @cached_property
    def values(self) -> list[str]:
        return [text for text in self.texts if text]

    @cached_property
    def distinct(self) -> int:
        return len(set(self.values))

    @cached_property
    def length(self) -> float:
        return fmean(map(len, self.values)) if self.values else 0.0

    @cached_property
    def words(self) -> float:
        """Chinese and Japanese, which have no spaces, count a word for two characters."""
        some = self.values[:200]
        sizes = [
            len(text[:500].split()) + len(re.findall("[\u3040-\u9fff]", text[:500])) / 2 for text in some
        ]
        return fmean(sizes) if sizes else 0.0

    def _mostly(self, pattern: re.Pattern[str]) -> bool:
        some = self.values[:200]
        return sum(bool(pattern.fullmatch(text[:2000])) for text in some) > 0.8 * len(some)

    @cached_property
    def is_numeric(self) -> bool:
        return self._mostly(_NUMBER)

    @cached_property
    def is_date(self) -> bool:
        return self._mostly(_DATE)

    @cached_property
    def has_lists(self) -> bool:
        """Or paths."""
        some = self.values[:200]
        marked = sum(text.startswith(("[", "{")) or any(mark in text for mark in ARROWS) for text in some)
        return marked > len(some) / 2 or any(isinstance(cell, list | tuple | dict) for cell in self.cells)

    @cached_property
    def may_be_text(self) -> bool:
        """Varied, and not numbers, dates, addresses or objects."""
        objects = any(
            isinstance(cell, dict | tuple)
            or (isinstance(cell, list) and cell and not isinstance(cell[0], str))
            for cell in self.cells
        )
        figures = self.is_numeric or self.is_date or self._mostly(_NOT_PROSE)
        return self.distinct > len(self.values) / 2 and not figures and not objects

    @cached_property
    def is_free_text(self) -> bool:
        share = self.distinct / max(1, len(self.values))
        if self.has_lists:
            return False
        if known_names.hints_at_text(self.name) and share > 0.5 and self.words >= 1.5:
            return True
        return (
            self.words > 10 or (share > 0.8 and self.words >= 2) or (share > 0.8 and len(self.values) >= 50)
        )

    @cached_property
    def is_ticks(self) -> bool:
        """But for a slip or two, which the layout then names."""
        slips = sum(times for value, times in Counter(self.values).items() if ticked(value) is None)
        return bool(self.values) and are_slips(slips, len(self.values))

    @cached_property
    def may_be_labels(self) -> bool:
        """Its values repeat. Free text, ids and dates are never labels."""
        repeats = 1 < self.distinct < len(self.values)
        return repeats and not (self.is_free_text or self.is_date or known_names.is_about_the_row(self.name))


def profiles(table: Table) -> dict[str, Profile]:
    return {name: Profile(name, cells) for name, cells in table.sample.items()}


def may_lie_under(parent: Profile, child: Profile) -> bool:
    """Whether `child` could be the next level, however seldom its names repeat."""
    pairs = {pair for pair in zip(parent.texts, child.texts, strict=True) if pair[1]}
    named = known_names.hints_at_text(child.name) or known_names.is_about_the_row(child.name)
    alike = child.words <= 6 and child.is_numeric == parent.is_numeric and not (named or child.is_date)
    return alike and all(above for above, _ in pairs) and 0 < len(pairs) <= 1.4 * child.distinct


def chance_of_nesting(parent: Profile, child: Profile) -> float | None:
    """None unless `child` refines `parent`. Else how likely unrelated columns would be to fit as well."""
    if parent.has_lists or child.has_lists:
        return None
    pairs = Counter(pair for pair in zip(parent.texts, child.texts, strict=True) if pair[1])
    parents = Counter(above for above, _ in pairs.elements())
    usual: dict[str, int] = {}
    for (_, below), times in pairs.items():
        usual[below] = max(usual.get(below, 0), times)
    # A few names, such as "Other", may stand under several parents.
    strays = pairs.total() - sum(usual.values())
    if "" in parents or len(parents) < 2 or len(usual) <= len(parents) or len(pairs) > 1.4 * len(usual):
        return None
    alike = sum((times / pairs.total()) ** 2 for times in parents.values())
    agreeing = pairs.total() - len(usual) - strays
    return None if strays > pairs.total() / 4 else math.pow(alike, max(0, agreeing - 2 * strays))
