"""Keeping users' text as text, wherever it is shown."""

import html
import re
from collections.abc import Iterable

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def literal(text: str) -> str:
    """For anything that Streamlit reads as Markdown. A backslash alone would not stop arrows and links."""
    return _PUNCTUATION.sub(lambda match: f"\u2060\\{match[0]}", " ".join(text.split()))


def chart_text(text: str) -> str:
    """For Plotly's labels and hover texts, which are a kind of HTML, and where $...$ may be TeX."""
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%", "&#37;")


def isolated(text: str) -> str:
    """For HTML, where a text that runs from right to left must not reorder what stands around it."""
    return f"<bdi>{html.escape(text)}</bdi>"


def in_a_list(items: Iterable[str]) -> str:
    """As in "a, b and c"."""
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


def shorten(text: str, length: int) -> str:
    """On one line, and cut with an ellipsis."""
    line = " ".join(text[: 4 * length].split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"
