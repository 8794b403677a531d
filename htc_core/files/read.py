"""A user's files to documents and taxonomies. The rest of the package reads files only through this."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from htc_core.domain.documents import Dataset
from htc_core.domain.errors import UserError, clipped, count, some
from htc_core.domain.messages import argument, read_option
from htc_core.domain.read_options import TAXONOMY_OPTIONS, ReadOptions
from htc_core.domain.taxonomy import Taxonomy, show_path
from htc_core.files import limits, our_output, tools
from htc_core.files.columns.profiles import profiles
from htc_core.files.columns.text_columns import choose_text_columns
from htc_core.files.documents import LabelNeed, documents_of, texts_of, warnings_of
from htc_core.files.formats import Source, read_table
from htc_core.files.source import named_splits
from htc_core.files.source.content import Wanted, opened
from htc_core.files.source.table import Table
from htc_core.files.taxonomy.file import at, clean
from htc_core.files.taxonomy.shapes import loaded, read_tree

TaxonomySource = str | Path | Taxonomy | None


def read_dataset(
    path: Source | None = None,
    taxonomy: TaxonomySource = None,
    options: ReadOptions | None = None,
    remembered: ReadOptions | None = None,
) -> Dataset:
    """Labelled documents from a table, an annotation tool's export, or a folder for each class.

    With no `path`, it holds the taxonomy alone.
    """
    if path is None:
        if taxonomy is None:
            raise UserError(
                "There is nothing to read. "
                f"Give a file of labelled texts, a tree with {argument('taxonomy')}, or both."
            )
        if isinstance(taxonomy, Taxonomy):
            return Dataset("taxonomy", [], taxonomy, taxonomy, options=options or ReadOptions())
        return read_tree(Path(taxonomy), options or ReadOptions(), remembered)
    return read_splits(path, taxonomy, options, remembered, held_out=())["train"]


def read_splits(
    source: Source,
    taxonomy: TaxonomySource,
    options: ReadOptions | None,
    remembered: ReadOptions | None,
    held_out: tuple[named_splits.Role, ...],
) -> dict[named_splits.Role, Dataset]:
    """The documents to train on, and those of the `held_out` splits that the same file has."""
    wanted = _wanted(options, remembered, "train")
    tree = read_tree(Path(taxonomy), wanted.options, remembered) if isinstance(taxonomy, str | Path) else None
    given = tree.taxonomy if tree else taxonomy if isinstance(taxonomy, Taxonomy) else None
    table = _table(source, wanted)
    roles = named_splits.by_role(table.sheets)
    others = {
        role: roles[role] for role in held_out if role in roles and table.options.sheet == roles["train"]
    }
    _warn_of_unread(table, wanted, list(others.values()))
    data = documents_of(table, given, "required", wanted.remembered)
    data = data if given is None else _under(given, data)
    if tree:
        data = replace(
            data,
            options=replace(data.options, **{name: getattr(tree.options, name) for name in TAXONOMY_OPTIONS}),
            reading=data.reading + tree.reading,
            warnings=tree.warnings + data.warnings,
            doubts=tree.doubts + data.doubts,
            choices=tree.choices + data.choices,
            languages=tree.languages,
        )
    found: dict[named_splits.Role, Dataset] = {"train": data}
    for role, name in others.items():
        split = _table(source, Wanted(replace(wanted.options, sheet=name), data.options))
        split.choices.file = f"{table.name} ({name})"
        found[role] = documents_of(split, data.taxonomy, "required", data.options)
    return found


def _under(given: Taxonomy, data: Dataset) -> Dataset:
    """A path may add to the taxonomy. A bare name cannot, as nothing says where it belongs."""
    notices = []
    if new := [path for path in data.taxonomy if path not in given]:
        if data.options.layout not in ("levels", "paths") and given.depth > 1:
            row = next(
                (r for r, d in zip(data.rows, data.documents, strict=True) if new[0] in d.labels), None
            )
            if row is not None:
                raise UserError(
                    f"{data.name}, row {row}: {clipped(new[0][-1])!r} is not in the taxonomy. Add it there, "
                    "or mend the cell."
                )
        names = some([show_path(path) for path in new])
        notices.append(f"{data.name}: added {count(len(new), 'label')} that the taxonomy lacks: {names}.")
    return replace(
        data, taxonomy=given.extended(data.taxonomy), given_taxonomy=given, warnings=notices + data.warnings
    )


def read_like(
    source: Source,
    known: Taxonomy,
    options: ReadOptions | None = None,
    remembered: ReadOptions | None = None,
    role: named_splits.Role = "test",
) -> Dataset:
    """A dev or test file, whose labels are read and spelled so as to match the `known` ones."""
    return _read(source, known, "required", _wanted(options, remembered, role))


def read_texts(
    source: Source,
    known: Taxonomy | None = None,
    options: ReadOptions | None = None,
    remembered: ReadOptions | None = None,
) -> Dataset:
    """A document for every row, blank ones too. Labels are read only where `known` ones are given."""
    return _read(source, known, "optional" if known else "ignored", _wanted(options, remembered, None))


def read_rows(
    source: Source, known: Taxonomy | None, options: ReadOptions, remembered: ReadOptions
) -> tuple[Table, Dataset]:
    """`read_texts`, with the rows that the documents came from. An export's labels are left unread."""
    wanted = _wanted(options, remembered, None)
    table = _warn_of_unread(_table(source, wanted), wanted)
    if our_output.export_columns(table) and not options.label_columns:
        known = None
    table = tools.unpacked(table) if known else table
    return table, documents_of(table, known, "optional" if known else "ignored", remembered)


def read_cells(source: Source, options: ReadOptions | None = None) -> Table:
    """A table in which no column is chosen, such as a collection's export or a coding index."""
    return _table(source, _wanted(options, None, None))


def read_lines(source: Path) -> Iterator[tuple[str, str]]:
    """Those that are not blank, each after its place in the file, for messages."""
    with opened(source, Wanted()) as file:
        for number, line in enumerate(file.lines(longest=limits.LINE_CHARACTERS), 1):
            limits.enforce_shape(file.name, number)
            if line.strip():
                yield f"{file.name}, row {number}", line


def spool_texts(
    source: Source, options: ReadOptions | None = None, remembered: ReadOptions | None = None
) -> tuple[Table, Iterator[str]]:
    """A file's rows, kept on disk, and their texts. All are checked first, so no fault shows up late."""
    wanted = _wanted(options, remembered, None)
    table = _warn_of_unread(our_output.restored(read_table(source, wanted)), wanted)
    names = choose_text_columns(table, profiles(table), wanted.remembered)
    for _ in texts_of(table, names, table.warnings):
        pass
    table.options, table.warnings = replace(table.options, text_columns=names), warnings_of(table)
    return table, texts_of(table, names, [])


class FirstRows(NamedTuple):
    """A file's first rows, before any column is chosen."""

    options: ReadOptions
    sheets: list[str]
    columns: list[str]
    rows: dict[int, list[str]]  # by their numbers


def read_top(source: Source, options: ReadOptions, labelled: bool, rows: int) -> FirstRows:
    table = _table(source, _wanted(options, None, "train" if labelled else None))
    table = tools.unpacked(table) if labelled else table
    first = islice(zip(table.numbers, table.rows(), strict=True), rows)
    cells = {number: ["" if cell is None else str(cell) for cell in row] for number, row in first}
    return FirstRows(table.options, table.sheets, table.columns, cells)


def read_tree_top(path: Path, options: ReadOptions, rows: int) -> FirstRows:
    """It has no columns unless the taxonomy is a table."""
    with loaded(path, options) as source:
        places = range(len(source.headings))
        cells = {number: [clean(at(row, place)) for place in places] for number, row in source.rows[:rows]}
    found = ReadOptions(taxonomy_sheet=source.sheet, taxonomy_header_row=source.header_row)
    return FirstRows(found, source.sheets, source.headings, cells)


def _table(source: Source, wanted: Wanted) -> Table:
    return our_output.input_of(our_output.restored(read_table(source, wanted)))


def _wanted(
    options: ReadOptions | None, remembered: ReadOptions | None, role: named_splits.Role | None
) -> Wanted:
    return Wanted(options or ReadOptions(), remembered or ReadOptions(), role)


def _read(source: Source, known: Taxonomy | None, labels: LabelNeed, wanted: Wanted) -> Dataset:
    return documents_of(_warn_of_unread(_table(source, wanted), wanted), known, labels, wanted.remembered)


def _warn_of_unread(table: Table, wanted: Wanted, also_read: list[str] | None = None) -> Table:
    read = [table.options.sheet, *(also_read or ())]
    unread = [repr(name) for name in table.sheets if name not in read]
    in_doubt = any("sheet" in doubt.answers[0].options for doubt in table.choices.doubts)
    if unread and read[0] is not None and wanted.options.sheet is None and not in_doubt:
        table.warnings.append(
            f"{table.name}: only {some(list(map(repr, read)))} was read, not {some(unread)}. "
            f"Choose another with {read_option('sheet')}."
        )
    return table
