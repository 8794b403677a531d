"""A taxonomy file's bytes to lines, or to rows whose columns have roles."""

import re
from dataclasses import replace

from htc_core.domain.errors import UserError
from htc_core.files import limits
from htc_core.files.formats import table_of
from htc_core.files.formats.delimited import SEPARATORS, read_rows
from htc_core.files.labels.separators import arrow_in
from htc_core.files.source.content import ZIP_START, File
from htc_core.files.source.header_row import SEARCH_ROWS
from htc_core.files.source.json_values import looks_like_json
from htc_core.files.source.table import cell_text, is_blank
from htc_core.files.taxonomy.columns import TaxonomyColumns, are_codes, by_content, by_heading, checked
from htc_core.files.taxonomy.file import BULLET, NumberedRows, TaxonomyFile, clean
from htc_core.files.taxonomy.json_rows import from_json

_BINARY = (ZIP_START, b"\xd0\xcf\x11\xe0", b"PAR1")
_RDF = re.compile(
    r"\s*<(\?xml|!|[\w:]+[\s>])|(^|.*?\n)\s*(@prefix|@base|PREFIX \w*:|<\S+> <\S+> )", re.DOTALL
)
_CODE_FIRST = re.compile(r"(\S+?)(?:\s+[-–:]\s+|:\s+|\s+)([^\s>›»→].*)")
_DESCRIBED = re.compile(r"(.+?)(?:\s[-–—:]\s|:\s)\s*(\S+\s+\S+\s+\S.*)")


def load(file: File) -> TaxonomyFile:
    found = TaxonomyFile(file)
    if file.path.is_dir():
        raise UserError(f"{file.name} is a folder. Name the taxonomy file in it.")
    if file.part(0, 4) in _BINARY:
        plain = replace(file.options, header_row=0)
        table = table_of(replace(file, wanted=replace(file.wanted, options=plain)))
        rows = list(zip(table.numbers, table.rows(), strict=True))
        return _from_rows(found, [(0, table.columns), *rows] if table.format == "Parquet" else rows)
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
        return _from_rows(found, kept, by_commas=separator != "\t")
    if lines and by_heading([lines[0][1]], first=True) and not any(line[0].isspace() for _, line in lines):
        del lines[0]
    quoted = found.file.ending == ".csv"
    return _from_lines(found, [(number, _unquoted(line) if quoted else line) for number, line in lines])


def _unquoted(line: str) -> str:
    return line[1:-1].replace('""', '"') if len(line) > 1 and line[0] == line[-1] == '"' else line


def _separator(lines: list[str]) -> str | None:
    """The one that shows a header; else tabs; else one that most lines have, other than as prose has it."""
    for separator in SEPARATORS:
        rows = [[cell.strip('" ') for cell in line.split(separator)] for line in lines[:SEARCH_ROWS]]
        if len(rows) > 1 and (header := _header(rows)) and len(rows[header[0]]) > 1:
            return separator
    if any("\t" in line.strip() for line in lines):
        return "\t"
    paths = any(map(arrow_in, lines))
    for separator in (mark for mark in SEPARATORS if mark != "\t"):
        tight = sum(bool(re.search(rf"{re.escape(separator)}(?! )", line)) for line in lines)
        everywhere = len(lines) > 1 and all(separator in line for line in lines)
        if (tight > 0.6 * len(lines) or everywhere) and (
            not paths or are_codes([x.split(separator)[0] for x in lines])
        ):
            return separator
    return None


def _header(rows: list[list[str]]) -> tuple[int, TaxonomyColumns] | None:
    """The last of the rows that look like one, as a header may have titles above it."""
    widest = max((sum(map(bool, row)) for row in rows), default=0)
    first = next((place for place, row in enumerate(rows) if sum(map(bool, row)) >= min(2, widest)), 0)
    found = ((place, by_heading(row, first=place == first)) for place, row in enumerate(rows))
    sure = [(place, columns) for place, columns in found if columns]
    return max(sure, key=lambda one: len(one[1].roles) + len(one[1].levels), default=None)


def _from_rows(found: TaxonomyFile, rows: NumberedRows, by_commas: bool = False) -> TaxonomyFile:
    rows = [(number, row) for number, row in rows if not is_blank(row)]
    if header := _header([list(map(clean, row)) for _, row in rows[:SEARCH_ROWS]]):
        place, columns = header
        for number, row in rows[place + 1 :]:
            if not is_blank(row[len(columns.headings) :]):
                raise UserError(
                    f"{found.name}, row {number}: more fields than columns. Put quotes around its cells."
                )
        body = [(number, row) for number, row in rows[place + 1 :] if row != rows[place][1]]
        columns = checked(columns, [list(map(clean, row)) for _, row in body])
        return _in_one_language(replace(found, rows=body, columns=columns))
    texts = [list(map(clean, row)) for _, row in rows]
    if all(sum(map(bool, row)) == 1 for row in texts):  # an outline, in a sheet's columns or within one
        return _from_lines(found, [(number, "\t".join(map(cell_text, row)).rstrip()) for number, row in rows])
    return replace(found, rows=rows, columns=by_content(texts), by_commas=by_commas)


def _in_one_language(found: TaxonomyFile) -> TaxonomyFile:
    """Of columns such as "label_en" and "label_fi"."""
    if places := found.columns.languages:
        names = {tag: found.column(place) for tag, place in places.items()}
        tag = (found.choose_language(names) or "").split("-")[0]
        found.columns.roles["name"] = places[tag]
    return found


def _from_lines(found: TaxonomyFile, lines: list[tuple[int, str]]) -> TaxonomyFile:
    """Each line is also a row: a code where all have one, a name, and a description where many have one."""
    texts = [BULLET.sub("", line).removesuffix(":") for _, line in lines]
    coded = [_CODE_FIRST.fullmatch(text) for text in texts]
    codes = [match[1].rstrip(".)") for match in coded if match]
    dashed = all(re.match(r"\d+ - ", text) for text in texts)
    numbered = dashed or (len(codes) == len(texts) > 1 and are_codes(codes))
    names = [match[2] for match in coded if match] if numbered else texts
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
