"""A file's bytes, unpacked, and its characters."""

import codecs
import gzip
import re
import zlib
from pathlib import Path

from htc_core.data import limits
from htc_core.errors import UserError, first_line

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_WESTERN = "cp1252"
_SYMBOL_IN_WORD = re.compile(r"[a-z][¡-¬®-³¶¸-¿×÷ƒ„†‡ˆ‰‹˜›ŽÀ-Þ]+[a-z]")  # the mark of a wrong code page


def read_bytes(path: Path) -> bytes:
    try:
        limits.enforce_size(path.name, path.stat().st_size)
        content = path.read_bytes()
        if content.startswith(b"\x1f\x8b"):
            size = 0
            with gzip.open(path) as stream:  # measured first, so that a huge file never fills memory
                while chunk := stream.read(limits.MEGABYTE):
                    size += len(chunk)
                    limits.enforce_size(path.name, size)
            content = gzip.decompress(content)
    except FileNotFoundError:
        raise UserError(f"There is no file {path}. Check the path.") from None
    except IsADirectoryError:
        raise UserError(f"{path} is a folder. Name a file in it.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise UserError(f"{path.name} is a damaged gzip file. Compress or download it again.") from None
    except OSError as error:
        raise UserError(f"{path} cannot be read ({first_line(error)}). Check its permissions.") from None
    if not content.strip():
        raise UserError(f"{path.name} is empty. Choose a file with a row for each document.")
    return content


def decode(name: str, content: bytes, encoding: str | None) -> tuple[str, str, list[str]]:
    """The text, its encoding, and a warning where that was a guess."""
    guessed = False
    if encoding is None:
        encoding = _certain_encoding(content)
        guessed = encoding is None
        encoding = encoding or _guess_encoding(content)
    try:
        text = content.decode(encoding).lstrip("\ufeff")
    except LookupError:
        raise UserError(f"{name}: there is no encoding {encoding!r}. Try utf-8 or cp1252.") from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise UserError(
            f"{name}, line {line}: this is not valid {encoding}. Save the file as UTF-8, or set --encoding."
        ) from None
    text = text.rstrip("\x00\x1a")  # padding, and the end-of-file mark of DOS programs
    if "\x00" in text[:4096]:
        line = text.count("\n", 0, text.index("\x00")) + 1
        raise UserError(
            f"{name}, line {line}: there is a NUL character, so this is not a text file. "
            "Remove it, or use CSV, TSV, xlsx, JSON, JSON Lines or Parquet."
        )
    if not guessed:
        return text, encoding, []
    sample = next((word for word in text[:200_000].split() if not word.isascii()), "")[:30]
    warning = f"{name} is not UTF-8 and was read as {encoding}. If {sample!r} looks wrong, set --encoding."
    return text, encoding, [warning]


def _certain_encoding(content: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if content.startswith(mark):
            return encoding
    start = content[:400]
    for half, encoding in ((start[1::2], "utf-16-le"), (start[::2], "utf-16-be")):
        if half.count(0) > len(start) / 5:
            return encoding
    try:
        content.decode()
    except UnicodeDecodeError:
        # Mostly valid UTF-8 is UTF-8 with damage, which any other encoding would garble throughout.
        lenient = content.decode(errors="replace")
        broken = lenient.count("\ufffd")
        sound = len(lenient) - len(lenient.encode("ascii", errors="ignore")) - broken
        return "utf-8" if sound >= broken else None
    return "utf-8"


def _guess_encoding(content: bytes) -> str:
    import chardet

    sample = b"\n".join([line for line in content.splitlines() if not line.isascii()][:2000])
    guess = chardet.detect(sample)
    # A few accents are too little evidence to tell the Latin code pages apart; take the commonest.
    accents = sum(byte > 127 for byte in sample)
    if not guess["encoding"] or (accents < 50 and accents < len(sample) / 5):
        try:
            western = content.decode(_WESTERN)
        except UnicodeDecodeError:
            return guess["encoding"] or "latin-1"
        if not guess["encoding"] or not _SYMBOL_IN_WORD.search(western):
            return _WESTERN
    return codecs.lookup(guess["encoding"]).name
