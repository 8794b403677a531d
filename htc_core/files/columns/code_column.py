"""A column that holds a known taxonomy's codes, whatever it is called."""

import re

from htc_core.domain.errors import clipped
from htc_core.domain.messages import read_option
from htc_core.domain.taxonomy import Taxonomy
from htc_core.files.choices import Grade, Guess
from htc_core.files.columns import known_names
from htc_core.files.columns.profiles import Profile
from htc_core.files.labels.name_index import NameIndex
from htc_core.files.source.table import Table

_MOSTLY = 0.9  # of its filled cells. The others are then reported as unknown labels.
_BY_CHANCE = 0.001
_BETWEEN_NAMES = re.compile(r"""[;|,/>\n\[\]'"]""")  # in a list or a path
_CODE_WORDS = {"code", "codes"}


def code_column(table: Table, columns: list[Profile], known: Taxonomy) -> tuple[str, ...]:
    """None where ratings or row numbers could be taken for codes, or several columns hold some."""
    codes, holding = set(known.codes.values()), dict[str, set[str]]()
    for column in columns:
        cells = [cell.strip() for cell in column.texts if cell.strip()]
        if cells and sum(cell in codes for cell in cells) >= _MOSTLY * len(cells):
            holding[column.name] = codes.intersection(cells)
    sure = [
        name
        for name, found in holding.items()
        if _CODE_WORDS.intersection(known_names.words(name)) or _chance(found, codes) < _BY_CHANCE
    ]
    if len(sure) == 1:
        return (sure[0],)
    for name in sure or [name for name in holding if not known_names.is_id_heading(name)]:
        table.warnings.append(
            f"{table.name}: the column {name!r} could hold codes of the tree, and was not read as labels. "
            f"If it does, use {read_option('label_columns', (name,))}."
        )
    return ()


def codes_beside(
    names: Guess[tuple[str, ...]], columns: dict[str, Profile], others: list[Profile], index: NameIndex
) -> list[Guess[tuple[str, ...]]]:
    """A column of codes that says what those names say. It decides, as names get reworded and repeat.

    Where a row's name is that of another label, the two are rivals.
    """
    codes = set(index.taxonomy.codes.values())
    worded = [columns[name] for name in names.value if not codes.issuperset(columns[name].values)]
    if len(worded) != 1 or worded[0].has_lists:
        return []
    unknown = {name for name in worded[0].values if not index.find(name)}
    pieces = [[piece for piece in _BETWEEN_NAMES.split(name) if piece.strip()] for name in unknown]
    if any(several and all(map(index.find, several)) for several in pieces):
        return []
    for column in others:
        pairs = {(code, name) for code, name in zip(column.texts, worded[0].texts, strict=True) if name}
        found = {code for code, _ in pairs}
        if not found <= codes:
            continue
        named = [(code, paths) for code, name in pairs if (paths := index.find(name))]
        agree = [not set(index.find(code)).isdisjoint(paths) for code, paths in named]
        translated = not agree and len(pairs) == len(found) and _chance(found, codes) < _BY_CHANCE
        if translated or sum(agree) > len(agree) / 2:
            options, reason = {"label_columns": (column.name,)}, "it holds the taxonomy's codes"
            grade, rank = (Grade.PROVEN, 0) if all(agree) else (names.grade, names.grade == Grade.HEADING)
            return [Guess((column.name,), grade, repr(clipped(column.name, 60)), reason, options, rank)]
    return []


def _chance(found: set[str], codes: set[str]) -> float:
    """That as many different numbers of their size would all be codes."""
    if not all(code.isdecimal() and not code.startswith("0") and len(code) < 10 for code in found):
        return 0
    largest = max(map(int, found))
    smaller = sum(code.isdecimal() and len(code) < 10 and int(code) <= largest for code in codes)
    return min(1, smaller / largest) ** len(found)
