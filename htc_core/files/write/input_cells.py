"""The user's own cells on their way out: as JSON can hold them, with the format that restores them."""

import datetime
import decimal
import math
import re
from typing import Any

from htc_core.domain.documents import whole_characters
from htc_core.files.columns import known_names
from htc_core.files.source.json_values import Number
from htc_core.files.source.sheet_cells import ShownCell, time_format, time_text
from htc_core.files.source.table import Table, cell_text
from htc_core.files.write.spreadsheets import PLAIN_CSV, CsvStyle

_AMOUNT = re.compile(r"-?(0|[1-9][0-9]{0,14})([.,][0-9]{1,20})?")
_FIGURE = re.compile(r"-?[0-9][0-9. \xa0\u202f]*(,[0-9]+)?( ?\D{1,3})?")  # such as 1.234,50 €
_CODE_WORDS = frozenset(
    ("zip", "zipcode", "postcode", "postal", "plz", "code", "phone", "tel", "sku", "isbn", "ean")
)
_TIMES = (datetime.date, datetime.time, datetime.timedelta)


def csv_style(table: Table) -> CsvStyle:
    """That of the file itself. Between commas, "1,5" is as likely to be a list as a number."""
    separator = table.options.separator
    if not table.format.startswith(("CSV", "TSV")) or separator in (None, "", ","):
        return PLAIN_CSV
    decimal = "."
    for cells in table.sample.values():
        figures = [_FIGURE.fullmatch(cell) for cell in cells if cell]
        fractions = [match[1] for match in figures if match and match[1]]
        if all(figures) and any(separator == ";" or len(fraction) != 4 for fraction in fractions):
            decimal = ","
    return CsvStyle("," if separator == "\t" else str(separator), decimal)


def amount_columns(table: Table) -> set[int]:
    """CSV has no types. A column holds numbers only if all its cells do, so a sum leaves none out."""
    if not table.format.startswith(("CSV", "TSV")):
        return set()
    texts = table.options.text_columns or ()
    places = {
        p
        for p, name in enumerate(table.columns)
        if name not in texts and _CODE_WORDS.isdisjoint(known_names.words(name))
    }
    foreign = "," if csv_style(table).decimal == "." else "."

    def is_amount(cell: str) -> bool:
        return not cell or (foreign not in cell and bool(_AMOUNT.fullmatch(cell)))

    for row in table.rows():
        if not (places := {place for place in places if is_amount(row[place])}):
            break
    return places


def input_cells(
    names: list[str], cells: list[Any], amounts: set[int]
) -> tuple[dict[str, Any], dict[str, str]]:
    """A row's values by column, and the formats of those that need one."""
    columns, formats = {}, {}
    for place, (name, cell) in enumerate(zip(names, cells, strict=True)):
        columns[name], formats[name] = input_cell(cell, place in amounts)
    return columns, {name: found for name, found in formats.items() if found}


def input_cell(cell: Any, is_amount: bool = False) -> tuple[Any, str]:
    """Its value, and its format (see `Formatted`) if the value alone would not give the cell back."""
    if isinstance(cell, ShownCell):
        link = f"\n{cell.link}" if cell.link else ""
        if isinstance(cell.value, _TIMES):
            return str(cell), cell.number_format + link
        as_code = cell.number_format and re.fullmatch(r"[0-9.]+", cell) and cell != str(cell.value)
        exact = as_code and cell.count(".") < 2 and float(cell) == cell.value
        big = isinstance(cell.value, int) and abs(cell.value) >= 10**15
        return str(cell) if exact else cell.value, (cell.number_format or "General" * big) + link
    if isinstance(cell, _TIMES):
        return time_text(cell), "" if getattr(cell, "tzinfo", None) else time_format(cell)
    value = _plain(cell)
    if isinstance(value, str) and (is_amount or isinstance(cell, Number | decimal.Decimal)):
        if match := _AMOUNT.fullmatch(value):
            return value, "0." + "0" * (len(match[2]) - 1) if match[2] and value.endswith("0") else "General"
        if "e" in value.lower() and math.isfinite(float(value)):
            return value, "General"
    return value, ""


def _plain(value: Any) -> Any:
    """A number that would not be written back the same stays text."""
    if isinstance(value, Number):
        number = int(value) if value.lstrip("-").isdecimal() and len(value) < 100 else float(value)
        return number if repr(number) == value else str(value)
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return whole_characters(cell_text(value))
