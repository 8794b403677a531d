"""Errors that a user can mend. They are shown as one message, never as a traceback."""

import re
from collections.abc import Sequence

from htc_core.domain.messages import for_python

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class _WithMessage(Exception):
    """Python callers see `str(error)`. Any other front end writes the options in `message` in its own way."""

    def __init__(self, message: str = "") -> None:
        super().__init__(for_python(message))
        self.message = message


class UserError(_WithMessage, ValueError):
    """Bad input. The message names the cause and the remedy."""


class EncoderError(UserError):
    """The text encoder could not be fetched or opened."""


class WriteError(UserError, OSError):
    """A file could not be written."""


class Stopped(_WithMessage):
    """The user asked the work to stop."""

    by_signal = False  # such as Ctrl-C, and not a page's button


def first_line(error: BaseException) -> str:
    """A library's error, cut to what fits inside one of our messages."""
    lines = (error.message if isinstance(error, UserError) else str(error)).strip().splitlines()
    return lines[0].rstrip(".") if lines else type(error).__name__


def clipped(text: str, most: int = 120) -> str:
    """A user's text, short enough for a message."""
    return text if len(text) <= most else f"{text[: most - 1]}…"


def some(items: Sequence[object], most: int = 5) -> str:
    """The first few items, for a message: "2, 7, 9 and 14 more"."""
    listed = ", ".join(clipped(str(item)) for item in items[:most])
    return f"{listed} and {len(items) - most:,} more" if len(items) > most else listed


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """Without any character that a terminal would obey."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
