"""The text that a browser would show of some HTML."""

import html
import re
from html.entities import html5
from html.parser import HTMLParser

import numpy as np

from htc_core.encoders.message.excerpt import Excerpt


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_PARAGRAPHS = _names("p h1 h2 h3 h4 h5 h6 blockquote hr table ul ol dl pre")
_LINES = _names("""
    br div li dd dt tr td th caption tbody thead tfoot center address section article header footer main
    nav aside figure figcaption form option button label html head body""")
_UNSHOWN = _names("script style title template xml")
_INLINE = _names("""
    a abbr b big cite code col colgroup em font i img input ins del link mark meta nobr q s small span
    strike strong sub sup time tt u wbr base""")
_ELEMENTS = _PARAGRAPHS | _LINES | _UNSHOWN | _INLINE
_NAMES = "|".join(sorted(_ELEMENTS))

# What plain text does not have by chance, as it may have "a <b and c> d" or "the <div> element".
_PROOF = re.compile(
    rf"""</(?:{_NAMES})\s*>|<br\s*/?>|<!doctype\s+html"""
    rf"""|<(?:{_NAMES})\s+[\w:-]+=["']|\A\s*<(?:html|body|div|p)>""",
    re.IGNORECASE,
)
_END_TAG = re.compile(r"</([^\s<>]+)")
_ENTITY = re.compile(r"&(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{2,32};)")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def visible_text(text: str) -> Excerpt | None:
    """None where the text has neither HTML's tags nor its entities. A block starts a new line."""
    tagged = "<" in text and _PROOF.search(text)
    if not (tagged or ("&" in text and any(map(_character, _ENTITY.finditer(text))))):
        return None
    page = _Page(text)
    if tagged:
        # On one line, the parser's column is a position. A browser takes "<![" for a comment too.
        page.feed(text.replace("\n", " ").replace("<![", "<!_"))
    return page.excerpt()


def _character(entity: re.Match[str]) -> str:
    return html.unescape(entity[0])[:1] if entity[1][0] == "#" or entity[1] in html5 else ""


class _Page(HTMLParser):
    """Each event ends the stretch of text before it, as the parser tells only where an event starts."""

    def __init__(self, source: str) -> None:
        super().__init__()
        self._source = source
        self._closed = {name.lower() for name in _END_TAG.findall(source)}
        self._pieces: list[str] = []
        self._origins: list[tuple[int, int]] = []
        self._text_from: int | None = None
        self._hiding, self._depth = "", 0  # the element that is not shown, and how many such are open
        self._newlines = 0  # since the last word

    def excerpt(self) -> Excerpt:
        """What the parser has left waiting, such as a comment that never ends, counts as text."""
        self.handle_data("")
        self._end_text(len(self._source))
        return Excerpt("".join(self._pieces), np.array(self._origins, np.int32).reshape(-1, 2))

    def handle_data(self, data: str) -> None:
        if self._text_from is None and not self._depth:
            self._text_from = self.getpos()[1]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if not (tag in _ELEMENTS or tag in self._closed or any(value for _, value in attrs)):
            self.handle_data("")  # such as <ann@example.org>
            return
        self._tag(tag)
        given = dict(attrs)
        hides = tag in _UNSHOWN or "hidden" in given or _HIDING_STYLE.search(given.get("style") or "")
        if hides and not self._depth and (tag in self._closed or tag in self.CDATA_CONTENT_ELEMENTS):
            self._hiding, self._depth = tag, 1
        elif self._depth and tag == self._hiding:
            self._depth += 1

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._tag(tag)

    def handle_endtag(self, tag: str) -> None:
        self._tag(tag)
        if self._depth and tag == self._hiding:
            self._depth -= 1

    def handle_comment(self, data: str) -> None:
        self._end_text(self.getpos()[1])

    def handle_decl(self, decl: str) -> None:
        self.handle_comment(decl)

    def handle_pi(self, data: str) -> None:
        self.handle_comment(data)

    def _tag(self, tag: str) -> None:
        at = self.getpos()[1]
        self._end_text(at)
        wanted = self._newlines + 1 if tag == "br" else 2 if tag in _PARAGRAPHS else tag in _LINES
        while self._newlines < wanted and not self._depth:
            self._add("\n", at, at + 1)
            self._newlines += 1

    def _end_text(self, end: int) -> None:
        start, self._text_from = self._text_from, None
        if start is None or (self._newlines and self._source[start:end].isspace()):
            return
        if self._source[start:end].strip():
            self._newlines = 0
        for entity in _ENTITY.finditer(self._source, start, end):
            if character := _character(entity):
                self._copy(start, entity.start())
                self._add(character, *entity.span())
                start = entity.end()
        self._copy(start, end)

    def _copy(self, start: int, end: int) -> None:
        self._pieces.append(self._source[start:end])
        self._origins += zip(range(start, end), range(start + 1, end + 1), strict=True)

    def _add(self, character: str, start: int, end: int) -> None:
        self._pieces.append(" " if character == "\xa0" else character)
        self._origins.append((start, end))
