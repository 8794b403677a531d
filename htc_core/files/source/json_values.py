"""JSON text to values. Numbers stay as they were written, so that 1.10 and 1.1 are two codes."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from htc_core.domain.errors import UserError, clipped
from htc_core.files import limits
from htc_core.files.source.content import File
from htc_core.files.source.table import EXAMPLE_ROW

_SPACE = re.compile(r"[\s\ufeff]*")


class Number(str):
    """A JSON number, as it was written."""

    __slots__ = ()


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        raise KeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return result


_DECODER = json.JSONDecoder(
    parse_int=Number, parse_float=Number, parse_constant=lambda _: None, object_pairs_hook=_object
)


def looks_like_json(file: File) -> bool:
    start = "".join(file.start[:1000].split())
    named = file.ending in (".json", ".jsonl", ".ndjson")
    return named or start.startswith(('{"', '[{"', '[["'))


def read_values(file: File) -> tuple[bool, Iterator[tuple[int, Any]]]:
    """Whether the file is one list, and its items with their places, or else its values with their lines.

    JSON Lines are read a line at a time, and a list an item at a time.
    """
    first = list(islice(filter(str.strip, file.start.split("\n")), 2))
    long_line = len(first) == 1 and file.ending != ".json" and first[0].lstrip().startswith("{")
    if long_line or (len(first) == 2 and _is_whole(first[0])):
        lines = enumerate(file.lines("\n"), 1)
        return False, chain.from_iterable(_in_turn(file.name, text, number) for number, text in lines)
    text = "".join(file.lines("\n"))
    if text.startswith("[", _past_space(text, 0)):
        return True, _items(file.name, text)
    return False, _in_turn(file.name, text, 1)


def _is_whole(line: str) -> bool:
    try:
        json.JSONDecoder(parse_int=str).raw_decode(line.strip())
    except (ValueError, RecursionError):
        return False
    return True


def _past_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _in_turn(name: str, text: str, first_line: int) -> Iterator[tuple[int, Any]]:
    if len(text) > limits.JSON_OBJECTS:
        limits.enforce(name, text.count("{"), limits.JSON_OBJECTS, "objects in one", "Save it as JSON Lines.")
    line, counted, position = first_line, 0, 0
    while (start := _past_space(text, position)) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        value, position = _value(name, text, start, first_line)
        yield line, value


def _items(name: str, text: str) -> Iterator[tuple[int, Any]]:
    position, number = _past_space(text, text.index("[") + 1), 0
    while not text.startswith("]", position):
        if number and not text.startswith(",", position):
            raise _invalid(name, _line(text, position), "Expecting ',' or ']'")
        value, end = _value(name, text, _past_space(text, position + bool(number)), 1)
        position, number = _past_space(text, end), number + 1
        yield number, value
    if (rest := _past_space(text, position + 1)) < len(text):
        raise _invalid(name, _line(text, rest), "Extra data")


def _value(name: str, text: str, start: int, first_line: int) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(text, start)
        brackets = text.count("[", start, end) + text.count("{", start, end)
        nesting = _nesting(value) if brackets > limits.JSON_NESTING else 0
    except RecursionError:
        nesting = limits.JSON_NESTING + 1
    except KeyError as key:
        line = _line(text, start, first_line)
        raise UserError(
            f"{name}, row {line}: the key {clipped(str(key))} appears twice. Keep one of them."
        ) from None
    except json.JSONDecodeError as error:
        wrong = _line(text, error.pos, first_line)
        # That a line is cut short is only found out on the next.
        cut_short = error.colno == 1 and wrong == _line(text, start, first_line) + 1
        raise _invalid(name, wrong - cut_short, error.msg) from None
    if nesting > limits.JSON_NESTING:
        place = f"{name}, row {_line(text, start, first_line)}"
        limits.enforce(place, nesting, limits.JSON_NESTING, "levels of nesting", "Flatten it.")
    return value, end


def _line(text: str, position: int, first_line: int = 1) -> int:
    return first_line + text.count("\n", 0, position)


def _invalid(name: str, line: int, cause: str) -> UserError:
    return UserError(
        f"{name}, row {line}: this is not valid JSON ({cause}). Each row should look like {EXAMPLE_ROW}."
    )


def _nesting(value: Any) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if isinstance(item, list | dict)]:
        depth += 1
        level = [child for item in level for child in (item.values() if isinstance(item, dict) else item)]
    return depth
