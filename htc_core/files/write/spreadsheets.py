"""Writing CSV and xlsx. Cells keep their types, and a text stays text even if it begins like a formula."""

import csv
import datetime
import io
import json
import re
import tempfile
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from htc_core.domain.errors import UserError
from htc_core.files.source.sheet_cells import ERROR_VALUE

XLSX_ROWS = 1_048_576
XLSX_CELL_CHARACTERS = 32_767
_XLSX_DIGITS = 10**15  # a longer whole number would be rounded

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_SIGNED_NUMBER = re.compile(r"[+-]\d+([.,]\d+)?")
_WEB = re.compile(r"(https?|ftps?)://|mailto:")
_DURATION = re.compile(r"(-?)(\d+):(\d\d):([\d.]+)")


_MOST_LINKS, _LONGEST_LINK = 65_530, 2_079  # that a sheet can hold


class Formatted(NamedTuple):
    """A sheet's cell, as JSON holds it, with what restores it."""

    value: Any
    number_format: str  # and then, on a line of its own, the address that the cell links to


class CsvStyle(NamedTuple):
    """Excel in French or German expects semicolons, and a comma in each decimal number."""

    separator: str = ","
    decimal: str = "."


PLAIN_CSV = CsvStyle()


def flat(cell: Any) -> Any:
    return json.dumps(cell, ensure_ascii=False) if isinstance(cell, list | dict) else cell


def _needs_guard(text: str) -> bool:
    """So does a text that only looks guarded, or `unguarded` would take its own apostrophe off."""
    bare = text.lstrip("'")
    return bool(_FORMULA.match(bare)) and not _SIGNED_NUMBER.fullmatch(bare)


def unguarded(cell: Any) -> Any:
    """The cell that `write_csv` was given."""
    return cell[1:] if isinstance(cell, str) and cell.startswith("'") and _needs_guard(cell) else cell


def write_csv(rows: Iterable[list[Any]], path: Path, style: CsvStyle = PLAIN_CSV) -> None:
    """With the byte-order mark by which Excel knows UTF-8, and an apostrophe before any formula."""

    def guarded(cell: Any) -> Any:
        cell = cell.value if isinstance(cell, Formatted) else cell
        if isinstance(cell, float):
            return repr(cell).replace(".", style.decimal)
        return f"'{cell}" if isinstance(cell, str) and _needs_guard(cell) else flat(cell)

    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=style.separator).writerows(map(guarded, row) for row in rows)


class _NeverClosed(io.BytesIO):
    """After a fault XlsxWriter drops its zip unfinished, which writes its end once it is collected."""

    def close(self) -> None:
        pass


LayOut = Callable[[Any, Any], None]  # is given XlsxWriter's workbook and sheet, once the rows are written


def write_xlsx(rows: Iterable[list[Any]], path: Path, lay_out: LayOut = lambda *_: None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        _pack(rows, packed := _NeverClosed(), folder, lay_out)
    path.write_bytes(packed.getbuffer())


def _pack(rows: Iterable[list[Any]], file: io.BytesIO, folder: str, lay_out: LayOut) -> None:
    import xlsxwriter

    class Sheet(xlsxwriter.worksheet.Worksheet):
        def _xml_formula_element(self, formula: str, result: str, attributes: Any) -> None:
            """XlsxWriter has an error value only as a formula's result, and we write no other formula."""
            self._xml_start_tag("c", attributes)
            self._xml_data_element("v", result)
            self._xml_end_tag("c")

    with xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder}) as workbook:
        sheet = workbook.add_worksheet(worksheet_class=Sheet)
        sheet.freeze_panes(1, 0)
        bold = workbook.add_format({"bold": True})
        style = cache(lambda number_format: workbook.add_format({"num_format": number_format}))
        for number, row in enumerate(rows):
            if number == XLSX_ROWS:
                raise UserError(f"An xlsx sheet holds at most {XLSX_ROWS:,} rows. Choose CSV or JSON Lines.")
            if number == 0:
                sheet.set_column(0, len(row) - 1, 22)
            for column, cell in enumerate(map(flat, row)):
                if isinstance(cell, Formatted):
                    _write_formatted(sheet, number, column, cell, style)
                else:
                    _write_cell(sheet, number, column, cell, None if number else bold)
        lay_out(workbook, sheet)


def _write_formatted(sheet: Any, row: int, column: int, cell: Formatted, style: Callable[[str], Any]) -> None:
    number_format, _, link = cell.number_format.partition("\n")
    if link and len(link) <= _LONGEST_LINK and sheet.hlink_count < _MOST_LINKS:
        sheet.write_url(row, column, link if _WEB.match(link) else f"external:{link}")
    if number_format == ERROR_VALUE:
        sheet.write_formula(row, column, cell.value, None, cell.value)
    elif number_format:
        _write_cell(sheet, row, column, _value(cell.value), style(number_format))
    else:
        _write_cell(sheet, row, column, cell.value, sheet.default_url_format)


def _value(cell: Any) -> Any:
    """The number, duration or date that a formatted cell spells."""
    if not isinstance(cell, str):
        return cell
    if match := _DURATION.fullmatch(cell):
        days = (int(match[2]) * 3600 + int(match[3]) * 60 + float(match[4])) / 86_400
        return -days if match[1] else days
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        moment = datetime.datetime.fromisoformat(cell)
    return cell if moment.tzinfo or moment.year < 1900 else moment  # which a sheet cannot hold


def _write_cell(sheet: Any, row: int, column: int, cell: Any, style: Any) -> None:
    if cell is None or cell == "":
        return
    if isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    elif isinstance(cell, datetime.datetime):
        sheet.write_datetime(row, column, cell, style)
    elif isinstance(cell, float) or (isinstance(cell, int) and (abs(cell) < _XLSX_DIGITS or style)):
        sheet.write_number(row, column, cell, style)
    elif len(text := str(cell)) > XLSX_CELL_CHARACTERS:
        raise UserError(
            f"Row {row + 1} has a cell of more than {XLSX_CELL_CHARACTERS:,} characters, "
            "which xlsx cannot hold. "
            "Choose CSV or JSON Lines."
        )
    elif text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(row, column, text, style)
