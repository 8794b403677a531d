"""What a page under AppTest shows."""

import json
import re
from html import unescape


def _components(app):
    return [json.loads(element.proto.bytes or "{}") for element in app.get("bidi_component")]


def pickers(app):
    """What each field that finds a label shows, by its key."""
    return {data["key"]: data["chosen"] for data in _components(app) if "chosen" in data}


def html(app):
    components = (data["html"] for data in _components(app) if "html" in data)
    return "\n".join([*(element.proto.body for element in app.get("html")), *components])


def words(markup):
    return unescape(re.sub("<[^>]*>", "", markup))


def columns(app, number=0):
    """The cells of each column, by its heading."""
    markup = re.findall('<div class="htc-data.*?</table>', html(app), re.S)[number]
    rows = (re.findall("<t[hd] .*?</t[hd]>", row, re.S) for row in re.findall("<tr>.*?</tr>", markup, re.S))
    return {words(name).strip("↑↓ "): [*map(words, cells)] for name, *cells in zip(*rows, strict=True)}


def answer(app):
    """The sentence at the top of the page, with the notes under it."""
    return words(re.search('<div class="htc-answer".*?</div>', html(app))[0])


def marks(app):
    return [words(phrase) for phrase in re.findall("<mark.*?</mark>", html(app))]


def plain(elements):
    return "\n".join(element.value for element in elements).replace("\u2060\\", "")


def captions(app):
    return plain(app.caption)
