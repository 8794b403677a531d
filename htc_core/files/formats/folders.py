"""A folder for each class with a file for each text, on disk or in a zip. Folders may nest."""

import io
import os
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import IO

from htc_core.domain.errors import UserError, count, first_line, some
from htc_core.domain.messages import read_option
from htc_core.files import limits
from htc_core.files.choices import Choices
from htc_core.files.source import named_splits
from htc_core.files.source.content import ZIP_START, File, choose_encoding, is_hidden, zipped_files
from htc_core.files.source.table import Table

TURN = 1
_TEXT_ENDINGS = ("", ".txt", ".text", ".md", ".rst", ".eml", ".htm", ".html", ".log")
Opener = Callable[[str], IO[bytes]]


def recognises(file: File) -> bool:
    return file.path.is_dir() or file.part(0, 4) == ZIP_START


def read(file: File) -> Table:
    names, open_one = _on_disk(file.path) if file.path.is_dir() else _in_zip(file)
    table = Table("folders", file.options, file.choices, ["file", "text", "labels"])
    texts = [name for name in sorted(names) if _is_text(name)]
    if not any("/" in name or file.wanted.role is None for name in texts):
        raise UserError(
            f"{file.name} has no folders of .txt files. Give a folder for each class with a file for each "
            "text, or name one file in it."
        )
    if others := [name for name in sorted(names) if not _is_text(name)]:
        table.warnings.append(
            f"{file.name}: left out {count(len(others), 'file')} of no text: {some(others)}."
        )
    tops = list(dict.fromkeys(name.split("/")[0] for name in texts if "/" in name))
    if split := bool(named_splits.by_role(tops)):
        chosen = named_splits.choose_part(file.name, tops, file.options.sheet, file.wanted.role)
        table.sheets, table.options = tops, replace(table.options, sheet=chosen)
        texts = [name for name in texts if chosen is None or name.startswith(f"{chosen}/")]
    size = 0
    for number, name in enumerate(texts, 1):
        text = _text(file, name, open_one)
        limits.enforce_size(file.name, size := size + len(text))
        table.add(number, [name, text, [name.split("/")[split:-1]]])
    return table


def _is_text(name: str) -> bool:
    ending = PurePosixPath(name).suffix.lower()
    return ending in _TEXT_ENDINGS or ending[1:].isdigit()


def _on_disk(folder: Path) -> tuple[list[str], Opener]:
    names: list[str] = []
    for place, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not is_hidden(name)]
        found = (Path(place, name) for name in files if not is_hidden(name))
        names += [path.relative_to(folder).as_posix() for path in found if path.is_file()]
        limits.enforce_shape(folder.name, len(names))
    return names, lambda name: (folder / name).open("rb")


def _in_zip(file: File) -> tuple[list[str], Opener]:
    """Zipping a folder puts that folder around everything."""
    names = zipped_files(file.content)
    archive, tops = zipfile.ZipFile(file.content), {name.partition("/")[:2] for name in names}
    around = "".join(tops.pop()) if len(tops) == 1 else ""
    return [name.removeprefix(around) for name in names], lambda name: archive.open(around + name)


def _text(file: File, name: str, open_one: Opener) -> str:
    """The first file that is not UTF-8 raises the doubt for all."""
    place = f"{file.name}/{name}"
    choices = Choices(place) if file.choices.doubts else file.choices
    try:
        with open_one(name) as source:
            content = source.read(4 * limits.CELL_CHARACTERS + 4)
        limits.enforce_cell(place, len(content) // 4)
        text = content.decode(choose_encoding(io.BytesIO(content), file.options.encoding, choices))
    except UnicodeError as error:
        raise UserError(
            f"{place} is not text ({first_line(error)}). Remove it, or set {read_option('encoding')}."
        ) from None
    except (OSError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise UserError(f"{place} cannot be read ({first_line(error)}). Replace or remove it.") from None
    return text.lstrip("\ufeff").replace("\r\n", "\n").strip()
