"""A table to documents. No row is dropped or changed without a warning."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from htc_core.domain.documents import Dataset, Document
from htc_core.domain.errors import UserError, count, some
from htc_core.domain.messages import read_option
from htc_core.domain.read_options import ReadOptions, word_for_separator
from htc_core.domain.taxonomy import LabelPath, Paths, Taxonomy, deepest, with_ancestors
from htc_core.files import limits, our_output, tools
from htc_core.files.columns.code_column import code_column
from htc_core.files.columns.label_columns import choose_label_columns
from htc_core.files.columns.profiles import profiles
from htc_core.files.columns.text_columns import ColumnNames, choose_text_columns
from htc_core.files.labels import layouts, repeated_texts
from htc_core.files.labels.cells import LabelError, Several, label_cell
from htc_core.files.labels.label_table import LabelRow, LabelTable, Layout
from htc_core.files.labels.name_index import NameIndex
from htc_core.files.labels.name_variants import merge_spellings, spelling_key
from htc_core.files.labels.separators import OTHER_PATH_SEPARATORS
from htc_core.files.source.table import Table, cell_text, is_blank

LabelNeed = Literal["required", "optional", "ignored"]
_TEXT_ONLY = frozenset([str])
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def documents_of(table: Table, known: Taxonomy | None, labels: LabelNeed, remembered: ReadOptions) -> Dataset:
    """One for every row, unless labels are required."""
    table = table if labels == "ignored" else tools.unpacked(table)
    answers, index = our_output.model_columns(table), NameIndex(known) if known else None
    columns = {name: column for name, column in profiles(table).items() if name not in answers}
    text_columns = choose_text_columns(table, columns, remembered, index)
    label_columns: ColumnNames = ()
    if labels != "ignored":
        if answers.intersection(remembered.label_columns or ()):
            remembered = replace(remembered, label_columns=None)
        if answers and not table.options.label_columns:
            table.warnings.append(our_output.left_out(table))
        # Beside a model's answers, there may be no labels at all, so none is guessed from its cells.
        guarded = our_output.left_out(table) in table.warnings
        label_columns = choose_label_columns(
            table, columns, text_columns, remembered, index, labels == "required" and not guarded
        )
        if known and not label_columns:
            label_columns = code_column(
                table, [columns[name] for name in columns if name not in text_columns], known
            )
        if labels == "required" and not label_columns:
            raise UserError(
                f"{our_output.left_out(table)} If a column has people's labels, choose it with "
                f"{read_option('label_columns')}."
            )
    table.options = replace(table.options, text_columns=text_columns, label_columns=label_columns)
    reading = [_describe_file(table), f"Text: {', '.join(text_columns)}"]
    paths: list[Paths] = [()] * len(table)
    if label_columns:
        paths, layout = _labels(table, label_columns, index, remembered)
        paths = our_output.without_filled(table, paths)
        reading.append(f"Labels: {some(label_columns, 20)} ({layouts.describe(layout)})")
    if unused := [column for column in table.columns if column not in {*text_columns, *label_columns}]:
        reading.append(f"Other columns: {some(unused, 12)}")
    documents = list(map(Document, texts_of(table, text_columns, table.warnings), paths))
    rows = list(table.numbers)
    if labels == "required":
        documents, rows = _labelled(table, documents, remembered, reading)
    taxonomy = Taxonomy(
        {path for labelled in {document.labels for document in documents} for path in labelled}
    )
    limits.enforce_labels(table.name, len(taxonomy))
    made, doubts = table.choices.made, table.choices.doubts
    return Dataset(
        table.name, documents, taxonomy, None, rows, table.options, reading, warnings_of(table), doubts, made
    )


def warnings_of(table: Table) -> list[str]:
    return [*map(str, table.choices.doubts), *table.warnings]


def _describe_file(table: Table) -> str:
    options = table.options
    facts = [table.format]
    if options.encoding:
        facts.append(options.encoding)
    if options.sheet is not None and table.sheets:
        facts.append(f"{'sheet' if table.format in ('xlsx', 'xls', 'ods') else 'split'} {options.sheet!r}")
    if table.format.startswith("CSV") and options.separator:
        facts.append(f"separated by {word_for_separator(options.separator)!r}")
    if options.header_row is not None:
        facts.append(f"header in row {options.header_row}" if options.header_row else "no header")
    if options.subheader_rows:
        facts.append(f"and {count(options.subheader_rows, 'row')} under it")
    return f"Format: {', '.join(facts)}"


def texts_of(table: Table, names: ColumnNames, warnings: list[str]) -> Iterator[str]:
    places, mended = [table.columns.index(name) for name in names], []
    for index, row in enumerate(table.rows()):
        text = row[places[0]]
        if len(places) > 1 or type(text) is not str:
            if any(isinstance(row[place], dict) for place in places):
                raise UserError(f"{table.place(index)}: the text is an object. Give it as a plain string.")
            parts = [str(cell_text(row[place])) for place in places]
            text = parts[0] if len(parts) == 1 else "\n\n".join(part for part in parts if part.strip())
        if len(text) > limits.CELL_CHARACTERS:
            limits.enforce_cell(table.place(index), len(text))
        if not text.isascii() and _HALF_CHARACTER.search(text):
            text = _HALF_CHARACTER.sub("\ufffd", text)
            mended.append(table.numbers[index])
        yield text
    if mended:
        warnings.append(
            f"{table.name}: half of an emoji or other character became \ufffd in row {some(mended)}."
        )


def _label_rows(table: Table, names: ColumnNames) -> tuple[list[LabelRow], bool]:
    """Each row's label cells, equal ones as one object; and whether the format makes sets of the lists."""
    places = [table.columns.index(name) for name in names]
    seen: dict[LabelRow | str, LabelRow] = {}
    rows, are_sets = list[LabelRow](), "Comments" in table.columns  # doccano's
    try:
        for row in table.rows():
            raw = tuple(map(row.__getitem__, places))
            key = raw if _TEXT_ONLY.issuperset(map(type, raw)) else repr(raw)
            if (cells := seen.get(key)) is None:
                cells = seen[key] = tuple(map(label_cell, raw))
                are_sets = are_sets or any(isinstance(cell, Several) for cell in cells)
            rows.append(cells)
    except LabelError as error:
        raise UserError(f"{table.place(len(rows))}: {error.message}") from None
    return rows, are_sets


def _labels(
    table: Table, names: ColumnNames, index: NameIndex | None, remembered: ReadOptions
) -> tuple[list[Paths], Layout]:
    """Each row's paths. Rows with equal label cells are parsed once."""
    rows, are_sets = _label_rows(table, names)
    cells = LabelTable(Counter(rows), names, table.options, index, are_sets)
    layout = layouts.choose_layout(cells, remembered, table.choices)
    if layout.kind == "levels" and (mark := cells.marks[0].labels) and _lists_names(cells, mark):
        table.warnings.append(
            f"{table.name}: some level cells hold several names with {mark!r} between them, "
            "and each such cell is read as one name. For several labels, give whole paths in one column."
        )
    parsed, counts = {}, Counter[LabelPath]()
    for row, times in cells.rows.items():
        try:
            parsed[row] = layouts.parse(layout, row, cells)
            if index:
                parsed[row] = list(map(index.without_codes, parsed[row]))
            if any(_HALF_CHARACTER.search(name) for path in parsed[row] for name in path):
                raise LabelError("a label holds half of a character. Type it again.")
        except layouts.TooLarge as large:
            limits.enforce_path(table.place(rows.index(row)), large.path)
        except LabelError as error:
            raise UserError(f"{table.place(rows.index(row))}: {error.message}") from None
        counts.update(dict.fromkeys(parsed[row], times))
        limits.enforce_labels(table.name, len(counts))
    if layout.path_separator in OTHER_PATH_SEPARATORS and not (index or table.options.path_separator):
        _warn_of_odd_depths(table, list(counts), layout.path_separator)
    spelled = _spelled(table, counts, index.taxonomy if index else None)
    final = {row: tuple(deepest(map(spelled.__getitem__, paths))) for row, paths in parsed.items()}
    table.options = replace(table.options, **layout.options)
    return [final[row] for row in rows], layout


def _lists_names(cells: LabelTable, mark: str) -> bool:
    """Whether what follows the mark begins a cell of the same level. A parent may just name its children."""
    for level in zip(*cells.text_rows, strict=False):
        pieces = [[spelling_key(piece) for piece in cell.split(mark)] for cell in set(level) if cell.strip()]
        firsts = {names[0] for names in pieces}
        if any(name in firsts for names in pieces for name in names[1:]):
            return True
    return False


def _warn_of_odd_depths(table: Table, paths: list[LabelPath], separator: str) -> None:
    """Where nearly all paths are equally deep, a deeper one may have the separator in a name."""
    inner = with_ancestors(path[:-1] for path in paths)
    usual, times = Counter(map(len, paths)).most_common(1)[0] if paths else (0, 0)
    branches = Counter(label[:-1] for label in inner.union(paths))
    odd = [repr(separator.join(path)) for path in paths if len(path) > usual and branches[path[:-1]] == 1]
    if odd and times >= 0.7 * len(paths):
        table.warnings.append(
            f"{table.name}: {count(len(odd), 'path')} deeper than the usual {usual} levels: {some(odd, 3)}. "
            f"If {separator!r} is part of a name there, put ' > ' between the levels."
        )
        return
    # Where many names hold it, no depth is usual, and the pieces of a name form a chain that never branches.
    links = sorted(label for label in inner.difference(paths) if branches[label] == 1)
    if len(links) >= max(5, 0.3 * len(inner)) and len(set(map(len, paths))) > 3:
        chains = [repr(separator.join(label) + separator) for label in links]
        table.warnings.append(
            f"{table.name}: {count(len(links), 'label')} with one child and no documents: {some(chains, 3)}. "
            f"If {separator!r} is part of a name there, put ' > ' between the levels."
        )


def _spelled(table: Table, counts: Counter[LabelPath], known: Taxonomy | None) -> dict[LabelPath, LabelPath]:
    spelled, merges = ({}, []) if table.options.keep_spellings else merge_spellings(counts, known)
    if merges:
        table.warnings.append(
            f"{table.name}: labels that differ only in case or spaces were merged, "
            f"reading {some(merges, 10)}. {read_option('keep_spellings', True)} keeps them apart."
        )
    return {path: tuple(map(str, spelled.get(path, path))) for path in counts}


def _labelled(
    table: Table, documents: list[Document], remembered: ReadOptions, reading: list[str]
) -> tuple[list[Document], list[int]]:
    """Only the rows that have both a text and a label, and their numbers."""
    kept = [index for index, document in enumerate(documents) if document.labels and document.text.strip()]
    if not kept:
        raise UserError(f"{table.name} has no row with both a text and a label. Check the columns chosen.")
    if len(kept) < len(documents):
        _name_skipped(table, documents)
        documents = [documents[index] for index in kept]
    if merged := repeated_texts.merged(table, documents, kept, remembered):
        reading.append(
            f"Rows: a row for each label, so {len(kept):,} rows make {count(len(merged), 'document')}"
        )
        table.options = replace(table.options, repeated_texts="merge")
        documents, kept = list(merged.values()), [kept[index] for index in merged]
    return documents, [table.numbers[index] for index in kept]


def _name_skipped(table: Table, documents: list[Document]) -> None:
    skipped = {"text": list[int](), "label": list[int]()}
    for number, document, row in zip(table.numbers, documents, table.rows(), strict=True):
        if not (document.labels and document.text.strip()) and not is_blank(row):
            skipped["label" if document.text.strip() else "text"].append(number)
    table.warnings += [
        f"{table.name}: left out {count(len(rows), 'row')} with no {missing}: row {some(rows)}."
        for missing, rows in skipped.items()
        if rows
    ]
