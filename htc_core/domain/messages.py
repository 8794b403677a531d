"""Messages that refer to an option, which each front end writes in its own way.

A reference is a piece of the message's text, so it outlasts formatting and storage in a job's status.

>>> message = f"Use {setting('preset', 'quick')}."
>>> for_terminal(message), for_python(message)
('Use --preset quick.', "Use Settings(preset='quick').")
"""

import json
import re
import shlex
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from htc_core.domain.read_options import flag_values

# Unicode keeps these two characters for a program's own use, and repr() escapes them in users' text.
_START, _END = "\ufdd0", "\ufdd1"
_REFERENCE = re.compile(f"{_START}([^{_START}]*?){_END}")
_MOST_VALUES = 6

Argument = Literal[
    "taxonomy",
    "dev",
    "test",
    "pool",
    "unlabelled",
    "from_run",
    "out",
    "overwrite",
    "new_labels",
    "index",
    "fill",
    "replace",
    "run",
    "date_order",
]
Action = Literal["train", "resume", "doctor"]


class Reference(NamedTuple):
    kind: Literal["Settings", "ReadOptions", "argument", "action"]
    values: dict[str, Any]  # by name. None names an option without giving it a value.

    def __str__(self) -> str:
        return f"{_START}{json.dumps(self)}{_END}"


def setting(name: str, value: object = None) -> str:
    return str(Reference("Settings", {name: value}))


def read_option(name: str, value: object = None) -> str:
    return str(Reference("ReadOptions", {name: value}))


def argument(name: Argument, value: bool | None = None) -> str:
    """Of a use case, such as the file of a split."""
    return str(Reference("argument", {name: value}))


def action(name: Action, target: object = None) -> str:
    """A command, which is a function in Python and a button on a page."""
    return str(Reference("action", {name: target and str(target)}))


def rendered(message: str, write: Callable[[Reference], str]) -> str:
    def written(match: re.Match[str]) -> str:
        try:
            return write(Reference(*json.loads(match[1])))
        except (ValueError, TypeError, AttributeError):  # a user's text, which only looks like a reference
            return match[0]

    return _REFERENCE.sub(written, message)


def _as_flags(reference: Reference) -> str:
    if reference.kind == "action":
        ((name, target),) = reference.values.items()
        return f"htc {name} {shlex.quote(target)}" if target else f"htc {name}"
    flags = [
        flag if value is None or value is True else f"{flag} {shlex.quote(str(value))}"
        for flag, value in flag_values(reference.values)
    ]
    return " ".join(flags[:_MOST_VALUES]) + (" and so on" if len(flags) > _MOST_VALUES else "")


def _as_python(reference: Reference) -> str:
    kind, values = reference
    name, value = next(iter(values.items()))
    if kind == "action":
        return f"htc_core.{name}({'' if value is None else repr(value)})"
    if kind == "argument":
        return f"{name}={'' if value is None else value}"
    if value is None:
        return f"{kind}.{name}"
    return f"{kind}({', '.join(f'{name}={_python_value(value)}' for name, value in values.items())})"


def _python_value(value: object) -> str:
    if not isinstance(value, list):
        return repr(value)
    return repr(tuple(value) if len(value) <= _MOST_VALUES else (*value[:_MOST_VALUES], ...))


def for_terminal(message: str) -> str:
    return rendered(message, _as_flags)


def for_python(message: str) -> str:
    return rendered(message, _as_python)
