"""A publisher's correspondence table, which has a row for each pair of old and new code."""

import re
from collections.abc import Hashable
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from htc_core.collection.revision.matching import by_code
from htc_core.collection.revision.name_keys import nameless
from htc_core.domain.errors import UserError, count, some
from htc_core.domain.progress import Listener
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.taxonomy import LabelPath, Paths, Taxonomy
from htc_core.files import limits
from htc_core.files.labels.name_variants import spelling_key
from htc_core.files.read import FirstRows, read_top

_OLD_HEADING = re.compile(r"(?<![a-z])(old|from|source|before|previous)(?![a-z])", re.IGNORECASE)
_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)?")
Codes = dict[Hashable, Paths]


class _Reading(NamedTuple):
    """Two columns, taken for the old and the new codes."""

    fit: tuple[int, int, bool]  # rows with two known codes, names that bear them out, and a heading that does
    columns: tuple[int, int]
    pairs: dict[int, tuple[str, str]]  # by row, from the first that has a known code


def _is_older(heading: str, other: str) -> bool:
    """By a word, or by its year or version."""
    ours, theirs = ([*map(int, re.findall(r"[0-9]{1,9}", text))] for text in (heading, other))
    return bool(_OLD_HEADING.search(heading) or (ours and theirs and ours < theirs))


def _readings(sheet: FirstRows, old: Codes, new: Codes) -> list[_Reading]:
    rows = {number: [cell.strip() for cell in row] for number, row in sheet.rows.items()}
    names = {number: set(map(spelling_key, row)) for number, row in rows.items()}
    coded = {place for row in rows.values() for place, cell in enumerate(row) if cell in old or cell in new}
    readings = []
    for left, right in permutations(sorted(coded), 2):
        pairs = {number: (row[left], row[right]) for number, row in rows.items()}
        known = {n: (old[a][0], new[b][0]) for n, (a, b) in pairs.items() if a in old and b in new}
        first = next((n for n, (a, b) in pairs.items() if a in old or b in new), 0)
        named = sum(spelling_key(path[-1]) in names[n] for n, paths in known.items() for path in paths)
        headed = any(_is_older(a, b) for n, (a, b) in pairs.items() if n < first)
        below = {n: pair for n, pair in pairs.items() if n >= first and any(pair)}
        readings.append(_Reading((len(known), named, headed), (left, right), below))
    return readings


def _pairs(
    name: str, sheets: list[FirstRows], old: Codes, new: Codes, listener: Listener
) -> dict[int, tuple[str, str]]:
    """From the columns that fit best. Of two that fit either way round, the old codes are on the left."""
    readings = [reading for sheet in sheets for reading in _readings(sheet, old, new) if reading.pairs]
    if not readings:
        raise UserError(
            f"{name} has no column of the collection's codes beside one of the revised taxonomy's. "
            "Give a row for each pair of old and new code, written as in the two trees."
        )
    best = max(reading.fit for reading in readings)
    tied = [reading for reading in readings if reading.fit == best]
    reversible = len({frozenset(reading.pairs.values()) for reading in tied}) > 1
    tied = [reading for reading in tied if reading.columns[0] < reading.columns[1]] or tied
    if best[0] and len({frozenset(reading.pairs.values()) for reading in tied}) > 1:
        raise UserError(
            f"{name} has more than two columns that could be the codes. Keep only the old and the new."
        )
    if best[0] and reversible:
        listener.warn(
            f"{name} fits either way round, so its left column is taken for the old codes. "
            "If those are the new ones, head the columns 'new' and 'old'."
        )
    return tied[0].pairs


def _lost_zeros(cells: dict[int, str], codes: Codes) -> list[str]:
    """A spreadsheet that takes codes for numbers turns 0110 into 110, and 10.10 into another code, 10.1."""
    present, lengths = set(cells.values()), set(map(len, cells.values()))
    absent = (code for code in map(str, codes) if code not in present and _NUMBER.fullmatch(code))
    meant = {f"{float(code):.15g}": code for code in absent}
    return [
        f"{cell!r} for {meant[cell]!r} (row {number})"
        for number, cell in cells.items()
        if cell in meant and (cell not in codes or len(meant[cell]) in lengths)
    ]


def _check(name: str, pairs: dict[int, tuple[str, str]], old: Codes, new: Codes) -> None:
    """A row that cannot be placed is refused, as without it a split could pass for a single successor."""
    before, after = ({number: pair[side] for number, pair in pairs.items()} for side in (0, 1))
    if damaged := _lost_zeros(before, old) + _lost_zeros(after, new):
        raise UserError(
            f"{name} seems to have lost zeros: {some(damaged)}. Store the codes as text, with their zeros. "
            "If the shorter code is meant, add a row for the longer one too."
        )
    if blank := [number for number, (a, b) in pairs.items() if not a and b in new]:
        raise UserError(
            f"{name}, row {some(blank)}: there is no old code. Fill it in, or delete a new label's row."
        )
    unknown = {
        "the collection": [f"{a!r} (row {n})" for n, (a, b) in pairs.items() if a not in old and b in new],
        "the revised taxonomy": [
            f"{b!r} (row {n})" for n, (a, b) in pairs.items() if a in old and b and b not in new
        ],
    }
    if said := [f"{tree} has no code {some(cells)}" for tree, cells in unknown.items() if cells]:
        raise UserError(
            f"{name}: {', and '.join(said)}. Write each code as its tree does, or delete the row."
        )


class Correspondence:
    def __init__(self, file: Path, options: ReadOptions) -> None:
        """Any header is read as a row, since only the two trees can tell a heading from a code."""
        chosen = ReadOptions(options.encoding, options.separator, options.sheet, header_row=0)
        first = read_top(file, chosen, True, limits.ROWS)
        self._name, self._sheets = file.name, [first]
        for sheet in [] if options.sheet else first.sheets:
            if sheet != first.options.sheet:
                self._sheets.append(read_top(file, replace(chosen, sheet=sheet), True, limits.ROWS))

    def successors(self, ours: Taxonomy, revised: Taxonomy, listener: Listener) -> dict[LabelPath, Paths]:
        name, old, new = self._name, by_code(ours), by_code(revised)
        pairs = _pairs(name, self._sheets, old, new, listener)
        changed = any(a != b for a, b in pairs.values())
        if changed and (ours, ours.codes) == (revised, revised.codes) and not nameless(ours):
            raise UserError(
                f"The tree is the revised one already, and {name} would move its texts again. Leave it out."
            )
        _check(name, pairs, old, new)
        if foreign := [f"{a!r} (row {n})" for n, (a, _) in pairs.items() if a not in old]:
            listener.warn(
                f"{name}: left out {count(len(foreign), 'row')} with codes of neither tree: {some(foreign)}."
            )
        found: dict[LabelPath, dict[LabelPath, None]] = {}
        for before, after in pairs.values():
            for path in old.get(before, ()) if after else ():
                found.setdefault(path, {})[path if path in new[after] else new[after][0]] = None
        return {path: tuple(heirs) for path, heirs in found.items()}
