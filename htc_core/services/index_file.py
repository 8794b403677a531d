"""Reading a coding index: a table with a phrase and its code or label in each row."""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from statistics import fmean

from htc_core.collection.label_cells import LabelCells
from htc_core.collection.tree import StoredTree
from htc_core.datasets.coding_index import CodingIndex
from htc_core.datasets.near_copies import copy_key
from htc_core.domain.documents import whole_characters
from htc_core.domain.errors import UserError, clipped, count, some
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.taxonomy import LabelPath, Taxonomy
from htc_core.files.columns.profiles import Profile
from htc_core.files.read import Source, read_cells
from htc_core.files.source.table import Table, cell_text

_SAMPLED = 300


def read_index(
    source: Source, taxonomy: Taxonomy, options: ReadOptions
) -> tuple[CodingIndex, str, list[str]]:
    """The index, how it was read, and warnings. Each row that is left out is named in one."""
    cells, table = LabelCells(StoredTree.of(taxonomy)), read_cells(source, options)
    if len(table.columns) == 1 and options.separator is None:  # "phrase, code" passes for a line of prose
        table = read_cells(source, options := replace(options, separator=","))
    phrase_column, label_column = _columns(table, cells, options)
    if options.header_row is None and table.options.header_row and _is_entry(label_column, cells):
        table = read_cells(source, replace(options, header_row=0))
        phrase_column, label_column = _columns(table, cells, options)

    @cache
    def label_of(cell: str) -> LabelPath | None:
        try:
            return cells.find(cell)
        except UserError:
            return None

    phrases, unknown, blank = dict[str, str](), list[str](), list[int]()
    given = defaultdict[str, dict[LabelPath, int]](dict)  # each phrase's labels, with their first rows
    for number, record in table.records():
        phrase, cell = (
            whole_characters(cell_text(record[phrase_column])).strip(),
            _label(record[label_column]),
        )
        if not (key := copy_key(phrase)) or not cell:
            blank += [number] * bool(key or cell)
        elif label := label_of(cell):
            phrases.setdefault(key, phrase)
            given[key].setdefault(label, number)
        else:
            unknown.append(f"{clipped(cell, 40)!r} in row {number}")
    labels = {key: next(iter(found)) for key, found in given.items() if len(found) == 1}
    twice = [
        f"{clipped(phrases[key], 40)!r} has "
        + " and ".join(f"{taxonomy.codes.get(path, path[-1])} (row {row})" for path, row in found.items())
        for key, found in given.items()
        if len(found) > 1
    ]
    warnings = [
        f"{table.name}: left out {count(len(found), noun)} {fault}: {some(found, 10)}."
        for found, noun, fault in (
            (twice, "phrase", "with two codes or more"),
            (unknown, "row", "whose code or label is unknown, or fits several labels"),
            ([f"row {number}" for number in blank], "row", "with no phrase or no code"),
        )
        if found
    ]
    if not labels:
        raise UserError(" ".join([f"{table.name} has no phrase that can be used. Mend its rows.", *warnings]))
    reading = (
        f"Coding index: {count(len(labels), 'phrase')} in {phrase_column!r}, with labels in {label_column!r}"
    )
    return CodingIndex({key: phrases[key] for key in labels}, labels), reading, table.warnings + warnings


def _label(cell: object) -> str:
    """JSON may give a path as a list of names, or as the only one in a list of paths."""
    while isinstance(cell, list) and len(cell) == 1:
        (cell,) = cell
    return " > ".join(map(cell_text, cell)) if isinstance(cell, list) else cell_text(cell).strip()


def _is_entry(heading: str, cells: LabelCells) -> bool:
    return any(path[-1].casefold() not in ("label", "code", "category") for path in cells.matches(heading))


def _columns(table: Table, cells: LabelCells, options: ReadOptions) -> tuple[str, str]:
    """The labels are where the tree knows most cells, and the phrases in the most varied column of words."""
    for name in (*(options.text_columns or ()), *(options.label_columns or ())):
        if name not in table.columns:
            raise UserError(f"{table.name} has no column {name!r}. Choose from: {some(table.columns, 12)}.")
    codes = set(cells.tree.taxonomy.codes.values())

    def as_labels(name: str) -> tuple[float, float, float]:
        """Of columns that fit alike, the deeper one wins, and codes win over names."""
        column = table.sample[name]
        values = [*filter(None, map(_label, column[:: 1 + len(column) // _SAMPLED]))] or [""]
        found = [cells.matches(value) for value in values]
        depth = fmean(len(paths[-1]) if paths else 0 for paths in found)
        return (
            round(fmean(map(bool, found)) + 0.5 * fmean(v in codes for v in values), 1),
            depth,
            -len(set(values)),
        )

    others = [name for name in table.columns if name not in (options.text_columns or ())]
    labels = (options.label_columns or sorted(others, key=as_labels)[-1:] or ("",))[-1]
    words = [Profile(name, column) for name, column in table.sample.items() if name != labels]
    if not (labels and words and as_labels(labels)[0] > 0):
        raise UserError(
            f"{table.name} is no coding index for this tree. It needs a column of phrases, and one of the "
            "tree's codes or labels."
        )

    def as_phrases(column: Profile) -> tuple[bool, float]:
        worded = [value for value in set(column.values) if 2 * sum(map(str.isalpha, value)) > len(value)]
        names = sum(bool(cells.matches(value)) for value in worded)
        return column.name in (options.text_columns or ()), len(worded) - names / 2 + column.distinct / 100

    return max(words, key=as_phrases).name, labels
