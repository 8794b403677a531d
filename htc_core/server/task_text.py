"""Finding the text in a Label Studio task."""

import re
from typing import Any

from htc_core.files import limits

_KEY = re.compile(r"\$(\w+(?:\.\w+|\[\d+\])*)")
_UNNAMED = "$undefined$"  # the key of a task that was imported from plain text
_MOST_KEYS = 20
_MOST_CHARACTERS = 1000


def _text(value: Any) -> str | None:
    return None if value is None or isinstance(value, list | dict) else str(value)


def _under(data: dict[str, Any], key: str) -> str | None:
    """A key may lead into the data, as `ticket.messages[0]` does."""
    if key in data:
        return _text(data[key])
    value: Any = data
    for step in re.split(r"[.[]", key.replace("]", "")):
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            return None
    return _text(value)


class TextSource:
    """A Text tag's `value`: one key, or several among other words, as in `$subject: $body`."""

    def __init__(self, value: str) -> None:
        what, remedy = "A Text tag's value", "Put the whole text under one key of the task."
        limits.enforce(what, len(value), _MOST_CHARACTERS, "characters", remedy)
        self.value, self._keys = value, _KEY.findall(value)
        limits.enforce(what, len(self._keys), _MOST_KEYS, "keys", remedy)

    def text_of(self, task: Any) -> str | None:
        """None where the task has a text under none of the keys."""
        data = task.get("data") if isinstance(task, dict) else None
        if not isinstance(data, dict):
            return None
        if (whole := _under(data, self.value.removeprefix("$"))) is not None:
            return whole
        parts = {key: text for key in self._keys if (text := _under(data, key)) is not None}
        if not parts:
            return _text(data.get(_UNNAMED))
        if not any(map(str.strip, parts.values())):  # the words between the keys are no text to classify
            return ""
        return _KEY.sub(lambda match: parts.get(match[1], ""), self.value)
