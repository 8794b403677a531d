"""A label cell, however a tool wrote it, as a text or a list of texts and paths."""

import ast
import json
import re
import warnings
from typing import Any

from htc_core.domain.errors import UserError
from htc_core.domain.taxonomy import LabelPath
from htc_core.files.source.json_values import Number
from htc_core.files.source.table import cell_text

LabelCell = str | tuple[str | LabelPath, ...]
_WRAPPERS = ("choices", "taxonomy", "cats")  # Label Studio's and spaCy's
_NAME_KEYS = ("path", "name", "label")
_URIS = re.compile(r"(?:<[a-z]+:[^<>\s]+>\s*)+")
_BARE_LIST = re.compile(r"\[[^\[\]]*\]|\{[^{}:]*\}")
_TRUE, _FALSE = ("1", "1.0", "true", "yes", "y", "x", "✓"), ("0", "0.0", "false", "no", "n", "")
_SPANS = "these labels mark spans of the text. Export labels of whole texts."
_NOT_NAMES = 'labels must be names, or lists of names such as [["Parent", "Child"]].'


class LabelError(UserError):
    """A row's labels cannot be read. The reader adds the file and the row."""


class Several(tuple[Any, ...]):
    """Labels that their format shows to be a set, and so not the names of one path."""

    __slots__ = ()


def ticked(value: Any) -> bool | None:
    """Of a cell that says yes or no; None for any other."""
    word = cell_text(value).strip().casefold()
    return True if word in _TRUE else False if word in _FALSE else None


def are_slips(odd: int, cells: int) -> bool:
    return odd <= min(cells // 5, 2 + cells // 200)


def label_cell(value: Any) -> LabelCell:
    """Lists that were saved as text, as pandas saves them, are lists again."""
    if isinstance(value, str):
        value = _parsed(value.strip()) if value.lstrip().startswith(("[", "(", "{", "<")) else value
    if isinstance(value, dict):
        return Several(_items(_from_object(value)))
    if not isinstance(value, list | tuple):
        return cell_text(value)
    if isinstance(value, Several) or any(isinstance(item, dict) for item in value):
        return Several(_items(value))
    return tuple(_items(value))


def _items(values: Any) -> list[str | LabelPath]:
    items: list[str | LabelPath] = []
    for item in values:
        if isinstance(item, dict):
            items += _items(_from_object(item, listed=True))
        elif isinstance(item, list | tuple):
            has_offsets = len(item) == 3 and all(isinstance(end, Number | int) for end in item[:2])
            if has_offsets and type(item[2]) is str:
                raise LabelError(_SPANS)
            items.append(tuple(map(_name, item)))
        else:
            items.append(cell_text(item))
    return items


def _from_object(value: dict[str, Any], listed: bool = False) -> list[Any]:
    """A wrapper around labels, one label with facts about it, or a score for each label."""
    for key in _WRAPPERS:
        if isinstance(inner := value.get(key), list | dict):
            return inner if isinstance(inner, list) else _from_object(inner)
    if "start" in value or "start_offset" in value:
        raise LabelError(_SPANS)
    for key in _NAME_KEYS:
        if (listed and key in value) or type(value.get(key)) in (str, list):
            return [value[key]]
    scores = {name: _score(score) for name, score in value.items()}
    if listed or None in scores.values():
        raise LabelError(_NOT_NAMES)
    return [name for name, score in scores.items() if score and score >= 0.5]


def _score(value: Any) -> float | None:
    try:
        return float(value or 0)
    except (TypeError, ValueError):
        return None


def _name(value: Any) -> str:
    if isinstance(value, dict | list | tuple):
        raise LabelError(_NOT_NAMES)
    return cell_text(value)


def _parsed(text: str) -> Any:
    if text.startswith("<"):
        return Several(re.findall(r"<([^<>]+)>", text)) if _URIS.fullmatch(text) else text
    if not text.endswith(("]", ")", "}")):
        return text
    try:
        return json.loads(text, parse_int=Number, parse_float=Number)
    except (ValueError, RecursionError):
        pass
    try:
        # NumPy prints ['a' 'b'], which Python would read as the one name 'ab'.
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(re.sub(r"""(['"\]])\s+(?=['"\[])""", r"\1, ", text))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return _bare_list(text)
    if isinstance(value, set):
        return Several(sorted(value, key=str))
    return value if isinstance(value, list | tuple | dict) else text


def _bare_list(text: str) -> Any:
    """[Billing, Late] with no quotes, NumPy's [0 1 0], or PostgreSQL's {a,b}."""
    if not _BARE_LIST.fullmatch(text):
        return text
    inside = text[1:-1]
    numbers = re.fullmatch(r"[\d.\s]+", inside)
    return [name.strip() for name in (inside.split() if numbers else re.split("[,;]", inside))]
