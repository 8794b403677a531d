"""Workbooks that are zip files: xlsx, and also xlsb and ods, whose number formats are not read."""

import zipfile
import zlib
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import ParseError

from htc_core.domain.errors import UserError, first_line
from htc_core.files import limits
from htc_core.files.source.content import ZIP_START, File, zipped_files
from htc_core.files.source.sheet_cells import error_value, linked, shown
from htc_core.files.source.sheets import merged_down, read_sheet
from htc_core.files.source.table import Table
from htc_core.files.source.xlsx_survey import SheetDetails, Survey

TURN = 0


def recognises(file: File) -> bool:
    if file.part(0, 4) != ZIP_START:
        return False
    names = zipped_files(file.content)
    return not names or "[Content_Types].xml" in names or "content.xml" in names


def read(file: File) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        archive = zipfile.ZipFile(file.content)
        limits.enforce_size(file.name, sum(entry.file_size for entry in archive.infolist()))
        survey = Survey(file.name, archive)
        file.content.seek(0)
        book = CalamineWorkbook.from_filelike(file.content)

        def load(title: str) -> tuple[int, Iterator[list[str]]]:
            details = survey.sheet(title)
            sheet = book.get_sheet_by_name(title)
            merged = [(top, bottom, left) for (top, left), (bottom, _) in sheet.merged_cell_ranges or ()]
            return sheet.height, merged_down(_rows(sheet, details), merged)

        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        kind = "ods" if file.ending == ".ods" else "xlsx"
        return read_sheet(file, kind, [sheet.name for sheet in sheets], visible, load)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, ParseError, RuntimeError) as error:
        raise UserError(
            f"{file.name} is not a readable workbook ({first_line(error)}). Save it again as xlsx or CSV."
        ) from None


def _rows(sheet: Any, details: SheetDetails) -> Iterator[list[str]]:
    if sheet.start is None:
        return
    left = sheet.start[1]  # calamine gives the empty rows above the cells, but not the columns before them
    for number, cells in enumerate(sheet.iter_rows()):
        row = [""] * left + [
            cell if isinstance(cell, str) else shown(cell, details.at(number, column))
            for column, cell in enumerate(cells, left)
        ]
        for column, name in details.errors.get(number, {}).items():
            row[column : column + 1] = [error_value(name)]
        for column, link in details.links.get(number, {}).items():
            row[column : column + 1] = [linked(cell, link) for cell in row[column : column + 1]]
        yield row
