"""A list that lives in a temporary file, so that a long table takes no more memory than a short one."""

import io
import itertools
import pickle
import tempfile
import weakref
from collections.abc import Iterator
from typing import IO, Any

from htc_core.domain.errors import UserError, first_line

_BLOCK = 256  # items
_IN_MEMORY = 250_000  # bytes


class Spool:
    """Append, then read as often as needed. The file has no name, and only this object writes to it."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY, buffering=0)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._ends = [0]
        self._latest: list[Any] = []

    def append(self, item: Any) -> None:
        self._latest.append(item)
        if len(self._latest) < _BLOCK:
            return
        self._file.seek(0, io.SEEK_END)
        write_whole(self._file, pickle.dumps(self._latest))
        self._ends.append(self._file.tell())
        self._latest = []

    @property
    def size(self) -> int:
        """In bytes, but for the last few items."""
        return self._ends[-1]

    def __iter__(self) -> Iterator[Any]:
        for start, end in itertools.pairwise(self._ends):
            self._file.seek(start)
            yield from pickle.loads(self._file.read(end - start))
        yield from self._latest


def write_whole(file: IO[bytes], content: bytes) -> None:
    """To a working copy. It has no buffer, and so may take only a part at a time."""
    rest = memoryview(content)
    try:
        while rest:
            rest = rest[file.write(rest) :]
    except OSError as error:
        raise UserError(
            f"A working copy cannot be written in {tempfile.gettempdir()} ({first_line(error)}). "
            "Free some space there, or set TMPDIR to another folder."
        ) from None
