"""Writing files so that a reader, or a crash, never finds half of one."""

import errno
import glob
import json
import os
import re
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from htc_core.domain.errors import UserError, WriteError, first_line
from htc_core.storage import system

PARTIAL = ".partial"
STALE_SECONDS = 3600  # after which a partial file's writer is taken for dead

_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# Some readers take the first three for line ends, and a terminal obeys the others.
_UNSAFE = re.compile(r"[\u2028\u2029\x85\x7f-\x9f]")


def is_disk_full(error: BaseException) -> bool:
    """Libraries such as safetensors report it in errors of their own."""
    return any(getattr(error, "errno", None) == code or os.strerror(code) in str(error) for code in _FULL)


@contextmanager
def writing(what: object) -> Iterator[None]:
    """Turn a failure to write `what` into a message."""
    try:
        yield
    except (UserError, BrokenPipeError):
        raise
    except Exception as error:
        if not (full := is_disk_full(error)) and not isinstance(error, OSError):
            raise
        remedy = "The disk is full: free some space" if full else "Check its folder's permissions"
        if system.NAME == "win32" and not full:
            remedy += ", and close any program that has it open"
        cause = getattr(error, "strerror", None) or first_line(error)
        raise WriteError(f"{what} cannot be written ({cause}). {remedy}.") from error


def sync(path: Path) -> None:
    with path.open("r+b") as file:
        system.flush(file.fileno())


def remove(path: Path) -> None:
    """A file, a link or a folder, if it is there."""
    if path.is_dir() and not path.is_symlink():
        system.patiently(shutil.rmtree, path)
    else:
        system.patiently(lambda: path.unlink(missing_ok=True))


def move(source: Path, target: Path) -> Path:
    """In one step, in place of any file that is there."""
    return system.patiently(source.replace, target)


def remove_whole(folder: Path) -> None:
    """It loses its name first, so that a file that cannot go leaves no half of the folder in view."""
    hidden = move(folder, _temporary(folder))
    with suppress(OSError):
        remove(hidden)


def read_bytes(path: Path) -> bytes:
    """Of a file that another process may be replacing."""
    return system.patiently(path.read_bytes)


def _temporary(path: Path) -> Path:
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}{PARTIAL}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary name to write to, which takes `path`'s place if all goes well."""
    temporary = _temporary(path)
    with writing(path):
        try:
            yield temporary
            sync(temporary)
            move(temporary, path)
        finally:
            temporary.unlink(missing_ok=True)


def clear_partials(path: Path) -> None:
    """What writers of this file left when they were killed."""
    for partial in path.parent.glob(f".{glob.escape(path.name)}.*{PARTIAL}"):
        with suppress(OSError):
            if time.time() - partial.stat().st_mtime > STALE_SECONDS:
                partial.unlink()


def json_line(value: Any) -> str:
    line = json.dumps(value, ensure_ascii=False, allow_nan=False)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def write_lines(path: Path, values: Iterable[Any]) -> None:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        file.writelines(map(json_line, values))


def read_lines(path: Path) -> list[Any]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]
