"""What calamine does not tell of an xlsx sheet: its number formats, links and errors, and its size."""

import html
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
_TAG = rb"<(?:\w+:)?"
_ERROR = re.compile(
    _TAG + rb"""c\s([^<>]*\bt=["']e["'][^<>]*)>(?:<[^<>]*f\b[^<>]*>[^<]*){0,2}""" + _TAG + rb"v>(#[^<]*)<"
)
_LINK = re.compile(_TAG + rb"hyperlink\s([^<>]*)>")
_LINK_FORMULA = re.compile(
    _TAG + rb"c\s([^<>]*)>" + _TAG + rb"""f>HYPERLINK\((?:"|&quot;)([^"<]*?)(?:"|&quot;)[,)]"""
)
_ATTRIBUTE = re.compile(rb"""(\w+)=(["'])(.*?)\2""")
_PLACE = re.compile(r"([A-Z]{1,3})(\d{1,9})")
_STRING_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si\s*/>")


class SheetDetails:
    def __init__(self) -> None:
        self.links: dict[int, dict[int, str]] = {}  # by row and column
        self.errors: dict[int, dict[int, str]] = {}
        # For each column, the rows at which the format of its numbers changes.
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
        self._surveyed: dict[str, SheetDetails] = {}

    def sheet(self, title: str) -> SheetDetails:
        """Refuses a sheet that would fill memory: it is loaded as a rectangle, with a text in each cell."""
        if title in self._surveyed:
            return self._surveyed[title]
        details, styles, strings = SheetDetails(), self._styles, self._string_sizes
        styled, longest = any(styles), max(strings, default=0)
        size = height = width = 0
        member = self._sheets.get(title, "")
        folder, _, name = member.rpartition("/")
        targets = {
            one.get("Id"): one.get("Target") for one in self._elements(f"{folder}/_rels/{name}.rels", "*")
        }
        for piece in self._pieces(member, b"row>"):
            _note_links_and_errors(piece, targets, details)
            cells = _CELL.findall(piece)
            width = max([width, *(_column(letters) + 1 for letters in {cell[0] for cell in cells})])
            height = max([height, *map(int, filter(None, {cell[1] for cell in cells}))])
            shared = [int(index or len(strings)) for _, _, _, kind, index in cells if kind == b"s"]
            size += sum(strings[index] if index < len(strings) else longest for index in shared)
            for letters, row, style, kind, _ in cells if styled else ():
                if row and kind in (b"", b"n", b"d") and int(style or 0) < len(styles):
                    details.note(int(row) - 1, _column(letters), styles[int(style or 0)])
            limits.enforce_size(self._name, size)
            cells_spanned, remedy = (height - 1) * width, "Delete what lies outside the table."
            limits.enforce(self._name, cells_spanned, limits.SHEET_CELLS, "cells", remedy)
        self._surveyed[title] = details
        return details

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


def _note_links_and_errors(
    piece: bytes, targets: dict[str | None, str | None], details: SheetDetails
) -> None:
    """A link to a place in the workbook is left out, as the results have none of its other sheets."""

    def attributes(tag: bytes) -> dict[str, str]:
        return {name.decode(): _text(value) for name, _, value in _ATTRIBUTE.findall(tag)}

    def note(cells: dict[int, dict[int, str]], place: str, value: str) -> None:
        if match := _PLACE.match(place):
            cells.setdefault(int(match[2]) - 1, {})[_column(match[1].encode())] = value

    for tag, name in _ERROR.findall(piece) if b">#" in piece else ():
        note(details.errors, attributes(tag).get("r", ""), _text(name))
    for tag, link in _LINK_FORMULA.findall(piece) if b"HYPERLINK" in piece else ():
        if not link.startswith(b"#"):
            note(details.links, attributes(tag).get("r", ""), _text(link))
    for found in map(attributes, _LINK.findall(piece) if b"hyperlink" in piece else ()):
        if (target := targets.get(found.get("id"))) and not target.startswith("#"):
            anchor = f"#{found['location']}" if "location" in found else ""
            note(details.links, found.get("ref", ""), target + anchor)


def _text(xml: bytes) -> str:
    return html.unescape(xml.decode(errors="replace"))


@cache
def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1
