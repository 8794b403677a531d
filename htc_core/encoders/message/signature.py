"""Finding a letter's signature: the closing, the sender's details, and what a mail program or a firm adds."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from htc_core.encoders.message.greeting import Greeting, words
from htc_core.encoders.message.phrases import (
    DEVICE,
    LEGAL,
    NOTICE,
    REGARDS,
    SENT_FROM,
    THANKS,
    WORD_END,
    WORD_START,
)

_LONGEST = 3000  # characters of a signature, or of a footer
_LONGEST_IN_LINE = 600  # of one that shares its line with a message that has no greeting
_MOST_TRIED = 50  # places at which a signature might start

_CLOSING = re.compile(rf"(?:(?P<regards>{REGARDS})|{THANKS}){WORD_END}", re.IGNORECASE)
_SIGN = re.compile(rf"[\s.,!?。，！？](?=(?i:{_CLOSING.pattern}|{SENT_FROM}))")
_GAP = re.compile(r"[\s,.!:;，。！、،/&–—-]*")
_AND = re.compile(r"(?:[\s,.!:;，。！、،/&–—-]|\b(?:and|et|und|y|e|en|i|och|og|и|dan)\b){0,20}")
_SENDER = re.compile(r"(?:@[\w.-]+|\+\d[\d ().-]{6,})\Z")
_CONTACT = re.compile(
    r"\w@[\w-]+\.\w|www\.|https?://|\+\d[\d ().-]{6}|(?<![\d-])(?!\d{4}-\d\d-)(?:\d[ ().-]{0,2}){8}"
)
_RULE = re.compile(r"^[^\S\n]*(?:--|—|[-_=*]{3,})[^\S\n]*\n", re.MULTILINE)
_SENT_FROM = rf"{SENT_FROM}[^\n.,]{{0,25}}?{DEVICE}(?: [\w+]+){{0,3}}(?:[.,] [^\n]{{0,30}}(?:typos|brevity))?"
_DEVICE_LINE = re.compile(rf"{WORD_START}{_SENT_FROM}[\s.]*\Z", re.IGNORECASE)
_NOTICE = re.compile(rf"[\s*_=-]*{NOTICE}", re.IGNORECASE)
_LEGAL = re.compile(LEGAL, re.IGNORECASE)
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n\s*")
# One item of a signature: a name, a title, a firm, an address or a number
_ITEM = re.compile(
    rf"[^\n].*?(?:(?<=\w{{4}})[.!?](?=\s)|[。！？]|(?=[,|•·，\n])"
    rf"|(?= (?-i:(?=[A-Z]))(?:{NOTICE}|{SENT_FROM}) )|\Z)",
    re.IGNORECASE,
)
_BETWEEN_ITEMS = re.compile(r"[\s,|•·，]*")
# A postscript, or an earlier mail, which may well be what the letter is about
_MORE = re.compile(
    r"[\s-]*(?:p\.? ?p?\.? ?[sd]\b|n\.?b\b|>|(?:from|von|de|subject|edit|update) ?:|(?:begin )?forwarded"
    r"|original message|.*(?:wrote|écrit|schrieb|escribió).{0,60}:)",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<!\.\w)[.!]\Z")  # and not that of "S.p.A."
_DASHED_NAME = re.compile(r"(?<![:\r])\r?\n[-–—~] ?(?P<name>\w+(?: \w+)?)\Z")
_PERSONAL = re.compile(r"[?？]|\b(?:I|[Mm]y|[Aa]lso|[Bb]ut|[Bb]tw|[Jj]e|[Ii]ch)\b(?!\.)")
# In any language: a few words and a comma, at the start of a line or of a sentence
_CLOSING_SHAPE = re.compile(
    r"(?:\n|[.!?] )[^\S\n]*(?P<closing>[^\W\d][^\s\d,.:]*(?: [^\s\d,.:]+){0,3}[,،，])\s"
)


class Signature(NamedTuple):
    start: int
    end: int
    by_shape: bool = False  # it has no phrase that is listed


def may_be_signed(line: str) -> bool:
    """A quick test, which nearly every plain text fails."""
    return bool(_SIGN.search(line, max(0, len(line) - _LONGEST_IN_LINE))) or _ends_with_sender(line)


def _ends_with_sender(line: str) -> bool:
    return bool(_SENDER.search(line[-60:]))


def footer_start(text: str) -> int:
    """Where "Sent from my phone" and legal notices begin, if the text ends with any. Else its length."""
    end, earliest = len(text), max(0, len(text) - _LONGEST)
    while True:
        end = len(text[:end].rstrip())
        device = _DEVICE_LINE.search(text, max(0, end - 120), end)
        last = max((blank.end() for blank in _BLANK_LINE.finditer(text, earliest, end)), default=0)
        if device and device.start() and not device[0][0].islower():
            end = device.start()
        elif last and _is_notice(text[last:end]):
            end = last
        else:
            return end


def _is_notice(paragraph: str) -> bool:
    cues = {cue.lower() for cue in _LEGAL.findall(paragraph)}
    return bool(_NOTICE.match(paragraph)) and len(cues) >= 2 and not _PERSONAL.search(paragraph)


def signatures(text: str, greeting: Greeting | None) -> Iterator[Signature]:
    """Ways to read the end of a text as a signature, those with the best evidence first."""
    body = greeting.end if greeting else 0
    greeted = greeting is not None and greeting.evidence != "shape"
    earliest = max(0, body - 1) if greeting or "\n" in text else max(0, len(text) - _LONGEST_IN_LINE)
    for before in islice(_SIGN.finditer(text, earliest), _MOST_TRIED):
        closing = _CLOSING.match(text, before.end())
        if closing and (end := _after_closing(text, closing, greeted)):
            yield Signature(closing.start(), end)
    if "\n" in text:
        for rule in islice(_RULE.finditer(text, body), _MOST_TRIED):
            end = _details_end(text, rule.end())
            usual = rule[0].strip() == "--" or _CONTACT.search(text, rule.end(), end)
            if usual and _is_name(_item(text, rule.end())) and end > rule.end():
                yield Signature(rule.start(), end)
    dashed = _DASHED_NAME.search(text, max(body, len(text) - 40)) if greeted else None
    if (
        dashed and _is_name(dashed["name"]) and text.count(dashed[0].lstrip("\r")[:2]) == 1
    ):  # and so is not a list's item
        yield Signature(dashed.start(), len(text))
    if greeting or "\n" in text or _ends_with_sender(text):
        yield from _by_shape(text, body, greeting is not None)


def _after_closing(text: str, closing: re.Match[str], greeted: bool) -> int | None:
    """Where the signature ends, if this phrase starts one."""
    before = text[max(0, closing.start() - 40) : closing.start()].rstrip(" \t\xa0")
    formal, last = bool(closing["regards"]), closing
    for _ in range(4):  # as in "Thank you. Kind regards,"
        if following := _CLOSING.match(text, _skip(_AND, text, last.end())):
            formal, last = formal or bool(following["regards"]), following
    at = _skip(_GAP, text, last.end())
    gap, name = text[last.end() : at], _item(text, at)
    starts_line, ends_line = before.endswith("\n"), "\n" in gap or not name
    starts_sentence, capital = before.endswith((*".!?。！？\n-–—",)), not closing[0][0].islower()
    if not name:
        stands_apart = starts_line or (capital and (formal or (greeted and starts_sentence)))
        return at if stands_apart and (starts_sentence or greeted) else None
    end = _details_end(text, at)
    if starts_line and ends_line:
        if formal:
            return end
        signed = end > at and len(words(name)) <= 4 and (_is_name(name) or len(words(name)) == 1)
        closed_later = _CLOSING.match(text, _skip(_GAP, text, at + len(name)))
        return end if signed and not closed_later else None
    marked = ends_line or (gap[:1] in ",.!，。！،" and gap not in ("", ".")) or gap in (" - ", " – ", " — ")
    if capital:
        fits = (formal and (marked or starts_sentence or greeted)) or (
            marked and (starts_sentence or greeted)
        )
        worded = len(closing[0]) > 5 and closing[0][1:].islower() and not before.endswith(",")
        unmistakable = worded and "," in gap and len(words(name)) > 1
        borne_out = greeted and (starts_sentence or bool(_CONTACT.search(text, at, end)))
        fits = (fits or unmistakable or borne_out) and _is_name(name)
    elif marked and greeted and (starts_sentence or before.endswith(",")) and _is_name(name):
        fits = len(words(name)) <= 3 or bool(_CONTACT.search(text, at, end))
    else:
        fits = "," in gap and (formal or (greeted and starts_sentence)) and len(words(name)) <= 2
    finished = end == len(text) or "\n" in text[at:end] or _MORE.match(text, end)
    return end if fits and finished else None


def _by_shape(text: str, body: int, greeted: bool) -> Iterator[Signature]:
    """A closing in any language and a name under it, or a name and contact details in a paragraph."""
    earliest = max(body, len(text) - _LONGEST)
    closings = [(found.start("closing"), found.end()) for found in _CLOSING_SHAPE.finditer(text, earliest)]
    paragraphs = [(blank.end(), blank.end()) for blank in _BLANK_LINE.finditer(text, earliest)]
    for start, at in islice(sorted(closings + paragraphs, key=lambda pair: (pair[0], -pair[1])), _MOST_TRIED):
        at, before = _skip(_GAP, text, at), text[max(0, start - 40) : start]
        if at == start and (line := _item(text, at)) and not _is_name(line) and len(words(line)) <= 4:
            at = _skip(_GAP, text, at + len(line))  # a closing without a comma
        name = _item(text, at)
        if (
            not _is_name(name)
            or sum(word[0].isalpha() for word in words(name)) > 4
            or before.rstrip().endswith((",", ":"))
        ):
            continue
        end = _details_end(text, at)
        contact = _CONTACT.search(text, at, end)
        own_line = before.rstrip(" ").endswith("\n") and "\n" in text[start:at]
        apart = own_line and "," in text[start:at] and _BLANK_LINE.search(text, 0, start)
        if contact and at == start:
            # A paragraph that the next one signs is the message, however much it looks like a name.
            unbroken = not _BLANK_LINE.search(text, start, contact.start())
            fits = unbroken and (greeted or before.rstrip().endswith((*".!?。",)))
        elif contact:
            fits = not _BLANK_LINE.search(text, at, contact.start()) and (
                (own_line and (greeted or bool(apart))) or (len(words(name)) > 1 and "\n" not in text)
            )
        else:
            full_name = len(words(name)) in (2, 3) and not text.endswith(".")
            closes = "," in text[start:at] and text[start + 1 : at].islower()
            fits = greeted and end == len(text) and bool(apart or (closes and (own_line or full_name)))
        if fits:
            yield Signature(start, end, by_shape=True)


def _details_end(text: str, start: int) -> int:
    """Past the sender's details and any notices. It stops at prose, which may be an afterthought."""
    at = start
    while at < min(len(text), start + _LONGEST) and not _MORE.match(text, at, at + 200):
        item = _item(text, at)
        if _is_detail(item) and not _NOTICE.match(item):
            at += len(item)
        elif _is_small_print(text[start:at], paragraph := _paragraph(text, at)):
            at += len(paragraph)
        elif _is_detail(item) or _DEVICE_LINE.match(item):
            at += len(item)
        else:
            break
        at = _skip(_BETWEEN_ITEMS, text, at)
    return at


def _paragraph(text: str, at: int) -> str:
    blank = _BLANK_LINE.search(text, at, at + _LONGEST)
    return text[at : blank.start() if blank else at + _LONGEST]


def _is_small_print(details: str, paragraph: str) -> bool:
    """By its words. In any language, so is a long paragraph under a phone number."""
    placed = details.rstrip(" ").endswith("\n") and len(words(paragraph)) >= 15 and _CONTACT.search(details)
    return bool(placed or _LEGAL.search(paragraph)) and not _PERSONAL.search(paragraph)


def _is_detail(item: str) -> bool:
    parts = words(item)
    lower = sum(part[0].islower() and not _CONTACT.search(part) for part in parts)
    if _PERSONAL.search(item.partition("http")[0]) or item.endswith(("。", "！")):
        return False
    if _SENTENCE_END.search(item) and len(parts) > 2 and not parts[-1][0].isupper() and lower:
        return lower <= 1 and bool(_CONTACT.search(item))
    if len(parts) > 7:
        return lower <= len(parts) / 3 and item != item.lower()
    return not item[:1].islower() or lower <= 2


def _is_name(item: str) -> bool:
    parts = words(item)
    lower = sum(part[0].islower() and not _CONTACT.search(part) for part in parts)
    starts_well = bool(parts) and parts[0][0].isalpha() and not parts[0][0].islower()
    return starts_well and (lower == 0 or lower <= (len(parts) - 1) / 2) and _is_detail(item)


def _item(text: str, at: int) -> str:
    return found[0].rstrip() if (found := _ITEM.match(text, at, at + 400)) else ""


def _skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    return found.end() if (found := pattern.match(text, at)) else at
