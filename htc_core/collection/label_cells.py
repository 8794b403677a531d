"""The label that a spreadsheet's cell stands for, as we wrote it or as a person has typed it."""

import difflib
import re
from functools import cached_property

from htc_core.collection.tree import StoredTree
from htc_core.domain.errors import UserError, clipped
from htc_core.domain.taxonomy import LabelPath, is_within
from htc_core.files.labels.name_variants import spelling_key

_LEAST_LIKENESS = 0.6


def _unparted(cell: str) -> str:
    """A code without its dots, or the commas that a keypad gives for them."""
    return spelling_key(cell if " " in cell.strip() else re.sub("[.,]", "", cell))


def as_number(code: str) -> str | None:
    """What a spreadsheet makes of a code that looks like a number.

    >>> as_number("0110"), as_number("01.10"), as_number("1,1"), as_number("01.1.1")
    ('110.0', '1.1', '1.1', None)
    """
    return repr(float(code.replace(",", "."))) if re.fullmatch(r"[0-9]{1,15}([.,][0-9]+)?", code) else None


class LabelCells:
    def __init__(self, tree: StoredTree) -> None:
        self.tree, self._codes = tree, tree.taxonomy.codes

    @cached_property
    def _by_cell(self) -> dict[str, list[LabelPath]]:
        names, found = self.tree.taxonomy.names, dict[str, list[LabelPath]]()
        for path in self.tree.taxonomy:
            for cell in {names.short(path), names.full(path), names.title(path)} - {path[-1]}:
                found.setdefault(spelling_key(cell), []).append(path)
        return found

    @cached_property
    def by_number(self) -> dict[str | None, list[LabelPath]]:
        found: dict[str | None, list[LabelPath]] = {}
        for path, code in sorted(self._codes.items()):
            if number := as_number(code):
                found.setdefault(number, []).append(path)
        return found

    def matches(self, cell: str) -> list[LabelPath]:
        """Of a parent and a child of one name, the child is meant. A code may have lost its zeros."""
        cell = cell.strip().replace(" › ", " > ")
        found = self.tree.matches(cell) or self._by_cell.get(spelling_key(cell))
        if found and " > " not in cell and all(is_within(max(found, key=len), path) for path in found):
            return [max(found, key=len)]
        return found or ([] if re.match("0[0-9]", cell) else self.by_number.get(as_number(cell), []))

    def nearest(self, cell: str) -> LabelPath | None:
        """For a cell that matches no label, the one whose code or name is most like it."""
        if re.fullmatch(r"\d(\W* \W*\d)+", cell[:200]):  # candidates' numbers, which "12" is not like
            return None
        known = {spelling_key(path[-1]): path for path in self.tree.taxonomy}
        known |= {key: paths[-1] for key, paths in self._by_cell.items() if len(key) < 2 * len(cell)}
        known |= {_unparted(code): path for path, code in self._codes.items()}
        close = difflib.get_close_matches(_unparted(cell[:200]), known, 1, _LEAST_LIKENESS)
        return known[close[0]] if close else None

    def find(self, cell: str) -> LabelPath:
        """By its code, its name, both, or its path."""
        if not (found := self.matches(cell)):
            raise UserError(f"{clipped(cell, 60)!r} is no code, name or path of the tree")
        if len({self.tree.taxonomy.concepts.get(path, path) for path in found}) > 1:
            first, last = (
                clipped(self.tree.taxonomy.names.short(path), 60) for path in (found[0], found[-1])
            )
            raise UserError(f"{clipped(cell, 60)!r} could be {first!r} or {last!r}")
        return found[0]
