"""How a use case's warnings and stops reach a Python program."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from htc_core.domain.errors import Stopped, UserError, printable
from htc_core.domain.messages import for_python
from htc_core.domain.progress import Listener


@contextmanager
def unfinished_raises() -> Iterator[None]:
    try:
        yield
    except Stopped as stop:
        raise (KeyboardInterrupt if stop.by_signal else UserError)(str(stop)) from None


class _Warnings(Listener):
    def warn(self, *texts: str) -> None:
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals.get("__name__", "").startswith("htc_core."):
            frame, level = frame.f_back, level + 1  # up to the caller's own line
        for text in texts:
            warnings.warn(printable(for_python(text)), stacklevel=level)


WARN = _Warnings()
