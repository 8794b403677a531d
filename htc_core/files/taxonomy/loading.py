"""A taxonomy file's bytes to lines, or to rows under headings."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile
from typing import Any

from htc_core.domain.errors import UserError, some
from htc_core.files import limits
from htc_core.files.choices import SAMPLE_LINES
from htc_core.files.columns.known_names import is_label_heading
from htc_core.files.formats import table_of
from htc_core.files.formats.delimited import SEPARATORS, read_rows, split_rows
from htc_core.files.labels.name_variants import code_and_name
from htc_core.files.labels.separators import arrow_in
from htc_core.files.source.content import ZIP_START, File
from htc_core.files.source.header_row import column_names
from htc_core.files.source.json_values import looks_like_json
from htc_core.files.source.table import cell_text, is_blank
from htc_core.files.taxonomy.column import are_codes, role_of
from htc_core.files.taxonomy.file import (
    BULLET,
    ROLE_OPTIONS,
    NumberedRows,
    TaxonomyColumns,
    TaxonomyFile,
    clean,
)
from htc_core.files.taxonomy.header import header_candidates
from htc_core.files.taxonomy.json_rows import from_json

_BINARY = (ZIP_START, b"\xd0\xcf\x11\xe0", b"PAR1")
_RDF = re.compile(
    r"\s*<(\?xml|!|[\w:]+[\s>])|(^|.*?\n)\s*(@prefix|@base|PREFIX \w*:|<\S+> <\S+> )", re.DOTALL
)
_FOOTNOTE = re.compile(r"\w+\s?:\s|©")
_DESCRIBED = re.compile(r"(.+?)(?:\s[-–—:]\s|:\s)\s*(\S+\s+\S+\s+\S.*)")


def load(file: File) -> TaxonomyFile:
    found = TaxonomyFile(file)
    if file.path.is_dir():
        raise UserError(f"{file.name} is a folder. Name the taxonomy file in it.")
    if file.part(0, 4) in _BINARY:
        plain = replace(file.options, header_row=0)
        table = table_of(replace(file, wanted=replace(file.wanted, options=plain)))
        rows = list(zip(table.numbers, table.rows(), strict=True))
        if table.format == "Parquet":
            return replace(found, rows=rows, headings=table.columns)
        return _from_rows(replace(found, sheet=table.options.sheet, sheets=table.sheets), rows, True)
    start = file.part(0, 20_000).decode("utf-8-sig", "replace")
    if file.ending in (".ttl", ".rdf", ".owl", ".nt") or _RDF.match(start):
        return replace(found, is_rdf=True)
    return from_json(found) if looks_like_json(file) else _from_text(found)


def _is_comment(line: str) -> bool:
    return line.startswith("#") and not line[1:2].strip()


def _from_text(found: TaxonomyFile) -> TaxonomyFile:
    lines = []
    for number, line in enumerate(found.file.lines(), 1):
        if line.strip():
            lines.append((number, line.rstrip()))
        limits.enforce_shape(found.name, len(lines))
    markdown = any(line.startswith("## ") for _, line in lines)
    lines = [(number, line) for number, line in lines if markdown or not _is_comment(line)]
    if separator := _separator([line for _, line in lines[:1000]]):
        rows = enumerate(read_rows(found.file, separator, found.warnings), 1)
        kept = [
            (number, row)
            for number, row in rows
            if row and not _is_comment(separator.join(row).replace("#\t", "#,"))
        ]
        return _from_rows(found, kept, separator != "\t")
    quoted = found.file.ending == ".csv"
    lines = [(number, _unquoted(line) if quoted else line) for number, line in lines]
    return _from_lines(found, [(number, line) for number, line in lines if line.strip()])


def _unquoted(line: str) -> str:
    return line[1:-1].replace('""', '"') if len(line) > 1 and line[0] == line[-1] == '"' else line


def _separator(lines: list[str]) -> str | None:
    """The one that gives the steadiest number of fields, unless the lines have it only as prose does."""
    steadiness = {"\t": 0.7} if any("\t" in line.strip() for line in lines) else {}
    for separator in SEPARATORS:
        every = split_rows("\n".join(lines), separator)
        rows = [row for row in every if len(row) > 1 and (separator != "\t" or any(row[:-1]))]
        whole = len(every)
        tight = sum(not all(cell.startswith(" ") for cell in row[1:]) for row in rows)
        is_headed = len(rows) == whole > 1 and not arrow_in(lines[0])
        if tight > 0.6 * whole or is_headed:
            steady = Counter(map(len, rows)).most_common(1)[0][1] / whole
            steadiness[separator] = max(steady, steadiness.get(separator, 0))
    return max(steadiness, key=steadiness.__getitem__, default=None)


def _from_rows(found: TaxonomyFile, rows: NumberedRows, by_commas: bool) -> TaxonomyFile:
    rows = [(number, row) for number, row in rows if not is_blank(row)]
    top = [(number, list(map(clean, row))) for number, row in rows[:SAMPLE_LINES]]

    def sample(header_row: int) -> list[str]:
        return [" | ".join(row) for number, row in top if number > header_row][:5]

    header_row = found.file.options.taxonomy_header_row
    if header_row is None:
        options = found.file.options
        asked = [getattr(options, name) for name in ROLE_OPTIONS.values()]
        asked += options.taxonomy_level_columns or ()
        candidates = header_candidates(top, not by_commas, {name.casefold() for name in asked if name})
        header_row = found.file.choices.choose("Has the taxonomy a header?", candidates, sample)
    header = dict(rows).get(header_row, [])
    if header_row and not header:
        raise UserError(f"{found.name} has no headings in row {header_row}. Choose another row.")
    body = [(number, row) for number, row in rows if number > header_row and row != header]
    body = _without_remarks(found, body)
    filled = [[place for place, cell in enumerate(row) if cell_text(cell).strip()] for _, row in body]
    if (not header and all(len(places) == 1 for places in filled)) or _are_indented_pairs(body, filled):
        lines = [(number, "\t".join(map(cell_text, row)).rstrip()) for number, row in body]
        return _from_lines(found, lines)
    for (number, _), places in zip(body, filled, strict=True):
        if header and places[-1] >= len(header):
            raise UserError(
                f"{found.name}, row {number}: more fields than columns. Put quotes around its cells."
            )
    width = len(header) or max((places[-1] + 1 for places in filled), default=0)
    limits.enforce_shape(found.name, len(body), width)
    headings = column_names(header, width)
    return replace(found, rows=body, headings=headings, header_row=header_row, by_commas=by_commas)


def _are_indented_pairs(rows: NumberedRows, filled: list[list[int]]) -> bool:
    """Each row has a code and then a name, which stand further right the deeper they are."""
    pairs = all(places == [places[0], places[0] + 1] for places in filled)
    firsts = [clean(row[places[0]]) for (_, row), places in zip(rows, filled, strict=True)]
    return pairs and len({places[0] for places in filled}) > 1 and are_codes(firsts)


def _without_remarks(found: TaxonomyFile, rows: NumberedRows) -> NumberedRows:
    """Around a table of codes, a row with one cell of words is a title or a footnote."""

    def remarks_among(outermost: Iterable[tuple[int, list[Any]]]) -> list[int]:
        cells = ((number, list(filter(None, map(clean, row)))) for number, row in outermost)
        return [n for n, _ in takewhile(lambda one: len(one[1]) == 1 and not are_codes(one[1]), cells)]

    sample = [list(filter(None, map(clean, row))) for _, row in rows[:SAMPLE_LINES]]
    coded = sum(len(cells) > 1 and any(are_codes([cell]) for cell in cells) for cells in sample)
    if coded < 0.7 * len(sample):
        return rows
    if remarks := sorted({*remarks_among(rows), *remarks_among(reversed(rows))}):
        found.warnings.append(f"{found.name}: left out row {some(remarks)}, as a remark with no code.")
    return [(number, row) for number, row in rows if number not in remarks]


def _has_code(line: str) -> bool:
    return are_codes(BULLET.sub("", line).split()[:1]) and len(line.split()) > 1


def _without_footnotes(found: TaxonomyFile, lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Under a list of codes, they have no code, and follow a blank line or begin as "Source:" does."""
    coded = [place for place, (_, line) in enumerate(lines) if _has_code(line)]
    if not coded or len(coded) < 0.7 * len(lines) or len(coded) <= coded[-1] - coded[0]:
        return lines
    body, notes = lines[: coded[-1] + 1], lines[coded[-1] + 1 :]
    if not notes or not (notes[0][0] > body[-1][0] + 1 or _FOOTNOTE.match(notes[0][1])):
        return lines
    found.warnings.append(
        f"{found.name}: left out row {some([n for n, _ in notes])}, as a remark with no code."
    )
    return body


def _title_lines(lines: list[str]) -> int:
    """How many lines head the list: a known heading, or the few without a code where all others have one."""
    if not lines:
        return 0
    coded = list(map(_has_code, lines))
    if 0 < (titles := coded.count(False)) <= min(3, len(lines) // 5) and not any(coded[:titles]):
        return titles
    is_known = role_of(lines[0]) in ("name", "path") or is_label_heading(lines[0])
    return int(is_known and not any(line[0].isspace() for line in lines))


def _from_lines(found: TaxonomyFile, lines: list[tuple[int, str]]) -> TaxonomyFile:
    """Each line is also a row: a code where all have one, a name, and a description where many have one."""
    lines = _without_footnotes(found, lines)
    if (header_row := found.file.options.taxonomy_header_row) is None:
        lines = lines[_title_lines([line for _, line in lines]) :]
    lines = [(number, line) for number, line in lines if number > (header_row or 0)]
    texts = [BULLET.sub("", line).removesuffix(":") for _, line in lines]
    coded = list(filter(None, map(code_and_name, texts)))
    codes = [code for code, _ in coded]
    dashed = all(re.match(r"\d+ - ", text) for text in texts)
    numbered = dashed or (len(codes) == len(texts) > 1 and are_codes(codes))
    names = [name for _, name in coded] if numbered else texts
    described = [_DESCRIBED.fullmatch(name[:10_000]) for name in names]
    described = [None if match and arrow_in(match[2]) else match for match in described]
    if sum(map(bool, described)) < len(names) / 3:
        described = [None] * len(names)
    leaves = [name.rpartition(" > ")[2] for name in names]
    if not numbered or len(set(codes)) < len(set(zip(codes, leaves, strict=True))):
        codes = [""] * len(names)  # numbers that start again in each branch
    rows = [
        (number, [code, *(match.groups() if match else (name, ""))])
        for (number, _), code, name, match in zip(lines, codes, names, described, strict=True)
    ]
    roles = {"name": 1, "description": 2} | ({"id": 0} if any(codes) else {})
    return replace(found, lines=lines, rows=rows, columns=TaxonomyColumns(roles))
