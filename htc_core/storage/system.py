"""What Windows and macOS ask of a program that writes files."""

import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

Result = TypeVar("Result")

NAME: str = sys.platform
PATIENCE_SECONDS = 10.0
_F_FULLFSYNC = 51  # which `fcntl` names only on macOS
_DEVICE = re.compile(r"(CON|PRN|AUX|NUL|(COM|LPT)[0-9¹²³]) *(\..*)?", re.IGNORECASE)


def patiently(action: Callable[..., Result], *arguments: object) -> Result:
    """Windows refuses to move or delete a file while any program reads it, and to read one that is moving."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return action(*arguments)
        except PermissionError:
            if NAME != "win32" or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def flush(descriptor: int) -> None:
    """To the disk itself. On macOS, `fsync` stops at the disk's cache."""
    os.fsync(descriptor)
    if sys.platform != "win32" and NAME == "darwin":
        import fcntl

        with suppress(OSError):  # a network drive does not offer it
            fcntl.fcntl(descriptor, _F_FULLFSYNC)


def is_device_name(name: str) -> bool:
    """On Windows, such as CON or nul.csv. No file there can have it."""
    return bool(_DEVICE.fullmatch(name))
