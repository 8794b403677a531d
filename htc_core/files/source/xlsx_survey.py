"""What calamine does not tell of an xlsx sheet: its number formats, and its size before it is loaded."""

import re
import zipfile
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from xml.etree import ElementTree

from htc_core.files import limits

_BUILT_IN = {"1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00", "9": "0%", "10": "0.00%", "11": "0.00E+00"}
_CELL = re.compile(
    rb"""<(?:\w+:)?c(?:\s+(?:r=["']([A-Z]{1,3})(\d{1,9})["']|s=["'](\d{1,9})["']|t=["'](\w+)["']"""
    rb"""|[\w:]+=["'][^"'<]*["']))*+\s*>(?:\s*<(?:\w+:)?v>(\d{1,9})<)?"""
)
_STRING_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si\s*/>")


class NumberFormats:
    """For each column, the rows at which the format of its numbers changes."""

    def __init__(self) -> None:
        self._columns: dict[int, tuple[list[int], list[str]]] = {}

    def note(self, row: int, column: int, number_format: str) -> None:
        rows, formats = self._columns.setdefault(column, ([-1], [""]))
        if number_format != formats[-1]:
            rows.append(row)
            formats.append(number_format)

    def at(self, row: int, column: int) -> str:
        rows, formats = self._columns.get(column, ([-1], [""]))
        return formats[bisect_right(rows, row) - 1]


class Survey:
    def __init__(self, name: str, archive: zipfile.ZipFile) -> None:
        self._name, self._archive = name, archive
        self._members = {member.lower(): member for member in archive.namelist()}
        self._surveyed: dict[str, NumberFormats] = {}

    def sheet(self, title: str) -> NumberFormats:
        """Refuses a sheet that would fill memory: it is loaded as a rectangle, with a text in each cell."""
        if title in self._surveyed:
            return self._surveyed[title]
        formats, styles, strings = NumberFormats(), self._styles, self._string_sizes
        styled, longest = any(styles), max(strings, default=0)
        size = height = width = 0
        for piece in self._pieces(self._sheets.get(title, ""), b"row>"):
            cells = _CELL.findall(piece)
            width = max([width, *(_column(letters) + 1 for letters in {cell[0] for cell in cells})])
            height = max([height, *map(int, filter(None, {cell[1] for cell in cells}))])
            shared = [int(index or len(strings)) for _, _, _, kind, index in cells if kind == b"s"]
            size += sum(strings[index] if index < len(strings) else longest for index in shared)
            for letters, row, style, kind, _ in cells if styled else ():
                if row and kind in (b"", b"n", b"d") and int(style or 0) < len(styles):
                    formats.note(int(row) - 1, _column(letters), styles[int(style or 0)])
            limits.enforce_size(self._name, size)
            cells_spanned, remedy = (height - 1) * width, "Delete what lies outside the table."
            limits.enforce(self._name, cells_spanned, limits.SHEET_CELLS, "cells", remedy)
        self._surveyed[title] = formats
        return formats

    def _pieces(self, member: str, ending: bytes) -> Iterator[bytes]:
        """Cut after `ending`, so that no element that it closes lies in two."""
        if member not in self._members:
            return
        with self._archive.open(self._members[member]) as stream:
            pending: list[bytes] = []
            while block := stream.read(limits.MEGABYTE):
                whole, found, rest = block.rpartition(ending)
                if found:
                    yield b"".join([*pending, whole, found])
                    pending = []
                pending.append(rest)
            yield b"".join(pending)

    def _elements(self, member: str, path: str) -> list[ElementTree.Element]:
        if member not in self._members:
            return []
        limits.enforce_size(self._name, self._archive.getinfo(self._members[member]).file_size, 50_000_000)
        return ElementTree.fromstring(self._archive.read(self._members[member])).findall(path)

    @cached_property
    def _sheets(self) -> dict[str | None, str]:
        """Each sheet's place in the archive."""
        targets = {
            link.get("Id"): "xl/" + link.get("Target", "").lower().lstrip("/").removeprefix("xl/")
            for link in self._elements("xl/_rels/workbook.xml.rels", "*")
        }
        return {
            sheet.get("name"): targets.get(value, "")
            for sheet in self._elements("xl/workbook.xml", "{*}sheets/*")
            for key, value in sheet.items()
            if key.endswith("}id")
        }

    @cached_property
    def _styles(self) -> list[str]:
        """The number format of each; none for General."""
        custom = self._elements("xl/styles.xml", "{*}numFmts/*")
        codes = _BUILT_IN | {entry.get("numFmtId", ""): entry.get("formatCode", "") for entry in custom}
        styles = self._elements("xl/styles.xml", "{*}cellXfs/*")
        found = [codes.get(style.get("numFmtId", ""), "") for style in styles]
        return ["" if code.lower() in ("general", "@") else code for code in found]

    @cached_property
    def _string_sizes(self) -> "array[int]":
        """Of the texts that cells share, in bytes."""
        sizes = array("I")
        for piece in self._pieces("xl/sharedstrings.xml", b"si>"):
            sizes.extend(map(len, _STRING_END.split(piece)[:-1]))
            limits.enforce(self._name, len(sizes), limits.SHEET_CELLS, "cells", "Keep only the rows needed.")
        return sizes


@cache
def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1
