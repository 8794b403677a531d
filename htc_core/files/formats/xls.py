"""Workbooks of Excel 97 to 2003."""

import datetime
import io
import struct
from collections.abc import Iterator
from typing import Any

from htc_core.domain.errors import UserError, first_line
from htc_core.files import limits
from htc_core.files.source.content import File
from htc_core.files.source.sheet_cells import error_value, linked, shown
from htc_core.files.source.sheets import merged_down, read_sheet
from htc_core.files.source.table import Table

TURN = 0


def recognises(file: File) -> bool:
    return file.part(0, 4) == b"\xd0\xcf\x11\xe0"


def read(file: File) -> Table:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=file.part(), formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except (
        xlrd.XLRDError,
        xlrd.compdoc.CompDocError,
        struct.error,
        LookupError,
        AssertionError,
        ValueError,
    ) as error:
        raise UserError(
            f"{file.name} is not a readable workbook, or has a password ({first_line(error)}). "
            "Save it as plain xlsx or CSV."
        ) from None

    def load(title: str) -> tuple[int, Iterator[list[str]]]:
        sheet = book.sheet_by_name(title)
        merged = [(top, end - 1, left) for top, end, left, _ in sheet.merged_cells]
        return sheet.nrows, merged_down(_rows(file.name, book, sheet), merged)

    visible = [sheet.name for sheet in book.sheets() if not sheet.visibility]
    return read_sheet(file, "xls", book.sheet_names(), visible, load)


def _rows(name: str, book: Any, sheet: Any) -> Iterator[list[str]]:
    size = 0
    for number, cells in enumerate(sheet.get_rows()):
        row = [_cell(book, cell) for cell in cells]
        for column, cell in enumerate(row) if sheet.hyperlink_map else ():
            if (link := sheet.hyperlink_map.get((number, column))) and link.type == "url":
                row[column] = linked(cell, link.url_or_path + (f"#{link.textmark}" if link.textmark else ""))
        limits.enforce_size(name, size := size + sum(map(len, row)))
        yield row


def _cell(book: Any, cell: Any) -> str:
    import xlrd

    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return shown(bool(cell.value))
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return error_value(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    if cell.ctype not in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        return cell.value if cell.ctype == xlrd.XL_CELL_TEXT else ""
    found = book.format_map.get(book.xf_list[cell.xf_index].format_key)
    number_format = found.format_str if found and found.format_str not in (None, "General", "@") else ""
    if cell.ctype == xlrd.XL_CELL_NUMBER or not 0 <= cell.value < 2_900_000:
        return shown(cell.value, number_format)
    if cell.value < 1 or "[h" in number_format:
        return shown(datetime.timedelta(days=cell.value), number_format)
    moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
    return shown(moment.date() if cell.value.is_integer() else moment, number_format)
