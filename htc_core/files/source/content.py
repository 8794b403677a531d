"""A file's bytes, unpacked, and its characters."""

import gzip
import io
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any, cast

from htc_core.domain.errors import UserError, first_line
from htc_core.domain.messages import read_option
from htc_core.domain.read_options import ReadOptions
from htc_core.files import limits
from htc_core.files.choices import Choices, Grade, Guess
from htc_core.files.source.named_splits import Role
from htc_core.files.source.spool import write_whole

ZIP_START = b"PK\x03\x04"
_BLOCK = 200_000  # bytes that chardet sees, and characters from which the layout is guessed
_ENCODINGS = (  # those in which people still save tables
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *(f"cp{number}" for number in (*range(1250, 1259), 850, 866, 874, 932, 949)),
    *("mac-roman", "iso8859-2", "iso8859-5", "koi8-r", "koi8-u", "gb18030", "big5hkscs", "euc_jis_2004"),
)
_BOM = rb"(\xef\xbb\xbf)?\s*"
_UNREAD = {  # in which classifications are also published, by how a file begins
    _BOM + rb"%PDF-\d": ("a PDF file", "Use the publisher's Excel or CSV file, or copy the table into one."),
    _BOM + rb"(<[?!].*)?<(!DOCTYPE )?ClaML\b": (
        "a ClaML file",
        "Use the publisher's table of codes and names, as CSV or Excel.",
    ),
    _BOM + rb"(format-version: *\d|([\w!-][^\n]*\n\s*){0,30}\[Term\]\s+id:)": (
        "an OBO file",
        "Export its terms as SKOS, or as a table with the columns id, parent and name.",
    ),
}
_FOREIGN_WORD = re.compile(r'[^\s,;"]{0,20}[^\x00-\x7f][^\s,;"]{0,20}')


@dataclass(frozen=True)
class Wanted:
    """What the reader of a file is after."""

    options: ReadOptions = field(default_factory=ReadOptions)
    remembered: ReadOptions = field(default_factory=ReadOptions)  # how a run's own data was read
    role: Role | None = "train"  # the split, of a file that has several; None for texts to classify


@dataclass
class File:
    path: Path
    content: IO[bytes]  # empty for a folder
    wanted: Wanted
    choices: Choices
    ending: str

    @property
    def name(self) -> str:
        return self.choices.file

    @property
    def options(self) -> ReadOptions:
        return self.wanted.options

    def part(self, start: int = 0, size: int = -1) -> bytes:
        """All of it, unless told otherwise. A negative `start` counts from the end."""
        self.content.seek(start if start >= 0 else max(0, self.content.seek(0, io.SEEK_END) + start))
        return self.content.read(size)

    def holds(self, byte: bytes) -> bool:
        self.content.seek(0)
        return any(byte in block for block in iter(partial(self.content.read, _BLOCK), b""))

    @cached_property
    def encoding(self) -> str:
        return choose_encoding(self.content, self.options.encoding, self.choices)

    def lines(self, newline: str = "", longest: int = limits.FILE_BYTES) -> Iterator[str]:
        """With their endings, and no byte-order mark or DOS padding. Passes may not overlap."""
        with self._text(newline) as text:
            line = text.readline(longest + 2).lstrip("\ufeff")
            while len(line) <= longest and (following := text.readline(longest + 1)):
                yield line
                line = following
            limits.enforce(self.name, len(line), longest, "characters in one line", "Check its line ends.")
            if line := line.rstrip("\x00\x1a"):
                yield line

    @cached_property
    def start(self) -> str:
        with self._text("") as text:
            start = text.read(_BLOCK).lstrip("\ufeff").rstrip("\x00\x1a")
        if "\x00" in start[:4096]:
            line = start.count("\n", 0, start.index("\x00")) + 1
            raise UserError(
                f"{self.name}, line {line}: there is a NUL character, so this is not a text file. "
                "Remove it, or use CSV, TSV, Excel, JSON, JSON Lines or Parquet."
            )
        return start

    @contextmanager
    def _text(self, newline: str) -> Iterator[IO[str]]:
        encoding = self.encoding
        with open(self.content.fileno(), encoding=encoding, newline=newline, closefd=False) as text:
            text.seek(0)
            try:
                yield text
            except UnicodeError as error:
                read = cast(io.BufferedReader, text.buffer).tell()
                wrong = read - len(error.object) + error.start if isinstance(error, UnicodeDecodeError) else 0
                line = self.part(0, max(0, wrong)).count(b"\n") + 1
                raise UserError(
                    f"{self.name}, line {line}: this is not valid {encoding}. "
                    f"Save the file as UTF-8, or set {read_option('encoding')}."
                ) from None


def choose_encoding(content: IO[bytes], given: str | None, choices: Choices) -> str:
    """chardet's answer for the first stretch of the file that is not plain ASCII."""
    if given:
        try:
            b"text".decode(given, "ignore")  # refuses codecs that are not for text
        except (LookupError, UnicodeError):
            raise UserError(f"{choices.file}: there is no encoding {given!r}. Try utf-8 or cp1252.") from None
        return given
    content.seek(0)
    blocks = iter(partial(content.read, _BLOCK), b"")
    if not (sample := next((block for block in blocks if not block.isascii() or b"\x00" in block), None)):
        return "utf-8"
    import chardet

    name = chardet.detect(sample, compat_names=False, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
    if name.startswith("utf"):
        return name.removesuffix("-sig")
    words = list(dict.fromkeys(_FOREIGN_WORD.findall(sample.decode(name, "replace"))))
    reason = f"the file is not UTF-8, and it gives words such as {next(iter(words), '')!r}"
    guess = Guess(name, Grade.FALLBACK, name, reason, {"encoding": name})
    return choices.choose("Which encoding is it in?", [guess], lambda _: words)


@contextmanager
def opened(path: Path, wanted: Wanted, most_bytes: int | None = None) -> Iterator[File]:
    """A pipe, a gzip file or a zip of one file is unpacked into a working copy, which can be read again."""
    name = path.resolve().name if path.name in ("", "..") else path.name
    inner, choices = name.lower().removesuffix(".gz"), Choices(name, wanted.options.strict)
    with ExitStack() as stack:
        content: IO[bytes] = io.BytesIO()
        if not path.is_dir():
            with _faults_named(path):
                content, inner = _unpacked(path, inner, stack, most_bytes)
        file = File(path, content, wanted, choices, Path(inner).suffix)
        if not path.is_dir() and not (start := file.part(0, _BLOCK)).strip() and len(start) < _BLOCK:
            raise UserError(f"{name} is empty. Choose a file with a row for each document.")
        for sign, (kind, remedy) in _UNREAD.items():
            if re.match(sign, file.part(0, 2000), re.DOTALL):
                raise UserError(f"{name} is {kind}, which cannot be read. {remedy}")
        try:
            yield file
        except MemoryError:
            raise UserError(f"{name} does not fit in memory. Use a sample of its rows.") from None


def _unpacked(path: Path, inner: str, stack: ExitStack, most_bytes: int | None) -> tuple[IO[bytes], str]:
    limits.enforce_size(path.name, path.stat().st_size, most_bytes)
    if path.is_file():
        content: IO[bytes] = stack.enter_context(path.open("rb", buffering=0))
    else:
        content = _copy(path.name, stack.enter_context(path.open("rb")), stack, most_bytes)
    start = content.read(4)
    content.seek(0)
    if start.startswith(b"\x1f\x8b"):
        return _copy(path.name, gzip.GzipFile(fileobj=content, mode="rb"), stack, most_bytes), inner
    if start == ZIP_START and inner.endswith(".zip") and len(members := zipped_files(content)) == 1:
        with zipfile.ZipFile(content) as archive, archive.open(members[0]) as member:
            return _copy(path.name, member, stack, most_bytes), members[0].lower()
    return content, inner


def _copy(name: str, source: Any, stack: ExitStack, most_bytes: int | None) -> IO[bytes]:
    copy = stack.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
    while piece := source.read(limits.MEGABYTE):
        write_whole(copy, piece)
        limits.enforce_size(name, copy.tell(), most_bytes)
    copy.seek(0)
    return copy


def is_hidden(name: str) -> bool:
    """Of a path inside a folder or a zip: whether a system, and no person, put it there."""
    return any(part.startswith(".") or part in ("__MACOSX", "Thumbs.db") for part in name.split("/"))


def zipped_files(content: IO[bytes]) -> list[str]:
    """None for a damaged zip."""
    try:
        names = zipfile.ZipFile(content).namelist()
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError):
        return []
    return [name for name in names if not name.endswith("/") and not is_hidden(name)]


@contextmanager
def _faults_named(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise UserError(f"There is no file {path}. Check the path.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError):
        kind = "zip" if path.suffix.lower() == ".zip" else "gzip"
        raise UserError(f"{path.name} is a damaged {kind} file. Compress or download it again.") from None
    except OSError as error:
        raise UserError(f"{path} cannot be read ({first_line(error)}). Check its permissions.") from None
