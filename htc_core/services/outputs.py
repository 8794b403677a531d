"""Where a result may be written. It takes the place of an earlier result, and never of a person's work."""

import json
import re
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from htc_core.collection.store import Store
from htc_core.domain.errors import UserError
from htc_core.files import limits, our_output
from htc_core.files.read import read_cells
from htc_core.files.source.content import ZIP_START
from htc_core.services.collections import returned_rows
from htc_core.storage import atomic

_START = 2**22  # bytes, within which a file has its headings
_REPORT_OR_COLLECTION = re.compile(
    rb'<!doctype html><html lang="en"><meta charset="utf-8"><meta http-equiv="Content-Security-Policy"'
    rb"|(?s:SQLite format 3.*earlier_rows)"
)
_COMES_BACK = re.compile(r"as_(exported|sent)\b")
# The headings of every other table that we write. Ours come last, so a column that was added shows.
_RESULTS = {
    "predict": r".*predicted_paths.* (familiarity|source|candidate_\d+_probability)(_new)*",
    "predict, as JSON Lines": r"text paths .*needs_review .*columns",
    "explain": r"text source (paths )?labels",
    "counts": r"(by group )?label (code )?level count .*basis",
    "a tree": r"level_1( level_\d+)*( code)?( description)?( synonyms)?",
    "review": r"text labels (code )?decision before",
    "an export without digests": r".*id .*labels (\w*codes )?\w*state( held_out revision columns.*)?",
}
_NOT_OURS = "It is not a result as HTC Lens wrote it. Give the output another name, or delete that file"
_NOT_TAKEN_BACK = (
    "It holds answers or columns that have not been taken back. Take the file back into its collection, "
    "give the output another name, or delete that file"
)


def check_output(out: Path, source: object = None, store: Store | None = None) -> None:
    """Before the work, so that none is wasted. The result is made from a `source` file or from a `store`."""
    if out.is_dir() or not out.parent.is_dir():
        raise UserError(f"{out} cannot be written. Give a file's name in a folder that exists.")
    if store and out.resolve().parent == store.file.parent.resolve():
        raise UserError(f"{out} lies among the collections' own files. Choose another folder.")
    if out.is_file():
        if isinstance(source, str | Path) and Path(source).exists() and out.samefile(source):
            raise UserError(f"{out} is the input file. Give the output another name.")
        with atomic.writing(out):
            if reason := _reason_to_keep(out, store):
                raise UserError(f"{out} exists, and was left as it is. {reason}.")
    atomic.clear_partials(out)


def _reason_to_keep(file: Path, store: Store | None) -> str | None:
    with file.open("rb") as opened:
        start = opened.read(_START)
    if not start.strip() or _REPORT_OR_COLLECTION.match(start):
        return None
    headings = " ".join(_headings_as_written(file, start))
    if not _COMES_BACK.search(headings) and any(re.fullmatch(one, headings) for one in _RESULTS.values()):
        return None
    if not (start.startswith(ZIP_START) or _COMES_BACK.search(start.decode(errors="ignore"))):
        return _NOT_OURS
    try:
        table = read_cells(file)
    except UserError:
        return None if _COMES_BACK.search(headings) and start.count(b"\n") == 1 else _NOT_OURS
    if not (our_output.sheet_columns(table) or our_output.export_columns(table)):
        return _NOT_OURS
    return None if returned_rows.is_taken_back(file, table, store) else _NOT_TAKEN_BACK


def _headings_as_written(file: Path, start: bytes) -> list[str]:
    """Their words, without reading the whole file. There are none where another program has saved it."""
    with suppress(ValueError, KeyError, RuntimeError, zipfile.BadZipFile, zlib.error):
        if start.startswith(b"\xef\xbb\xbf"):
            return re.findall(r"\w+", start.partition(b"\r\n")[0].decode())
        if start.startswith(b"{"):
            with file.open("rb") as lines:
                return list(json.loads(lines.readline(limits.LINE_CHARACTERS)))
        with zipfile.ZipFile(file) as book, book.open("xl/worksheets/sheet1.xml") as sheet:
            created, modified = re.findall(rb"W3CDTF[^>]*>([^<]*)", book.read("docProps/core.xml"))
            if created == modified:
                return re.findall(r"<t\b[^>]*>([^<]*)", sheet.read(_START).partition(b"</row>")[0].decode())
    return []
