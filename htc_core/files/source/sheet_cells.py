"""A sheet's numbers, dates and booleans: as the sheet shows them, and with their own values."""

import datetime
import re
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import Any

ERROR_VALUE = "error"  # in place of a number format
_DECORATION = re.compile(r"\[[^\]]*\]|[_*].")  # colours, conditions and padding
_TOKEN = re.compile(r'"[^"]*"|\\.|.')


class ShownCell(str):
    """A cell's text, which remembers the value, the number format and the link behind it."""

    __slots__ = ("link", "number_format", "value")
    value: Any
    number_format: str
    link: str

    def __reduce__(self) -> tuple[Any, ...]:
        return _shown, (str(self), self.value, self.number_format, self.link)


def _shown(text: str, value: Any, number_format: str, link: str = "") -> ShownCell:
    cell = ShownCell(text)
    cell.value, cell.number_format, cell.link = value, number_format, link
    return cell


def error_value(name: str) -> str:
    """Such as #N/A, which is neither a text nor a label, and so reads as an empty cell."""
    return _shown("", name, ERROR_VALUE)


def linked(cell: str, link: str) -> str:
    if isinstance(cell, ShownCell):
        return _shown(str(cell), cell.value, cell.number_format, link)
    return _shown(cell, cell, "", link) if cell else cell


def shown(value: Any, number_format: str = "") -> str:
    """Codes keep the zeros that their format gives them. Dates are written as in ISO 8601."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return _shown(str(value), value, "")
    if isinstance(value, int | float):
        value = int(value) if float(value).is_integer() and abs(value) < 1e18 else value
        code = _as_code(value, number_format) if "0" in number_format else None
        plain = str(value) if isinstance(value, int) else f"{value:.15g}"
        return _shown(code or plain, value, number_format)
    return _shown(time_text(value), value, number_format or time_format(value))


def time_text(value: datetime.date | datetime.time | datetime.timedelta) -> str:
    if not isinstance(value, datetime.timedelta):
        return value.isoformat()
    minutes, seconds = divmod(abs(value.total_seconds()), 60)
    text = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return f"-{text}" if value.days < 0 else text


def time_format(value: Any) -> str:
    if isinstance(value, datetime.date):
        return "yyyy-mm-dd hh:mm:ss" if isinstance(value, datetime.datetime) else "yyyy-mm-dd"
    return "[h]:mm:ss" if isinstance(value, datetime.timedelta) else "hh:mm:ss"


@lru_cache(maxsize=256)
def _tokens(number_format: str) -> tuple[list[str], list[str]] | None:
    """Before and after the point; None for a format of amounts, such as percentages and thousands."""
    tokens = _TOKEN.findall(_DECORATION.sub("", number_format.split(";")[0]))
    if not set(tokens).isdisjoint("%,?Ee@"):
        return None
    point = tokens.index(".") if "." in tokens else len(tokens)
    return tokens[:point], tokens[point:]


def _as_code(value: float, number_format: str) -> str | None:
    """7 as 007 under the format 000, and 1.1 as 1.10 under 0.00."""
    if not (found := _tokens(number_format)) or not 0 <= value < 1e15:
        return None
    before, after = found
    places = min(12, after.count("0") + after.count("#"))
    rounded = Decimal(repr(value)).quantize(Decimal(10) ** -places, ROUND_HALF_UP)
    whole, _, fraction = f"{rounded:f}".partition(".")
    digits, decimals = list(whole.lstrip("0")), list(fraction.rstrip("0"))[::-1]
    first = next((place for place, token in enumerate(before) if token in ("0", "#")), 0)

    def filled(token: str, source: list[str]) -> str:
        if token in ("0", "#"):
            return source.pop() if source else token.strip("#")
        return token.strip('"').removeprefix("\\")

    left = [filled(token, digits) for token in reversed(before)][::-1]
    left.insert(first, "".join(digits))
    return "".join([*left, *(filled(token, decimals) for token in after)]).strip()
