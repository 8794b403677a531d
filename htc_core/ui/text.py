"""Keeping users' text as text, wherever it is shown."""

import html
import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def literal(text: str) -> str:
    """For anything that Streamlit reads as Markdown. A backslash alone would not stop arrows and links."""
    return _PUNCTUATION.sub(lambda match: f"\u2060\\{match[0]}", " ".join(text.split()))


def chart_text(text: str) -> str:
    """For Plotly's labels and hover texts, which are a kind of HTML, and where $...$ may be TeX."""
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%", "&#37;")


def shorten(text: str, length: int) -> str:
    """On one line, and cut with an ellipsis."""
    line = " ".join(text[: 4 * length].split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"
