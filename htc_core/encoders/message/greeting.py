"""Finding a letter's greeting."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from htc_core.encoders.message.phrases import ADDRESSEE, DEAR, HELLO, PLEASANTRY, UNSPACED, WORD_END

_FIRST_LINES = 4  # a subject may stand before the greeting
_MOST_WORDS = 7
_MARKS = ",!:;.，！：。、،"
_TITLE = r"(?:\b(?:mrs?|ms|dr|prof|sra?|mme|sig|m)\.)"
_NAME = rf"(?:{_TITLE}|[^{_MARKS}?\n–—-]|(?<=\w)-(?=\w)){{0,60}}"
_END = rf"(?P<mark>[{_MARKS}–—-]*)[^\S\n]*(?P<lines>\n\s*)?"
_OPENER = re.compile(rf"\s*¡?(?:(?P<hello>{HELLO})|(?P<dear>{DEAR})){WORD_END}", re.IGNORECASE)
_ADDRESS = re.compile(rf"(?P<name>{_NAME}){_END}", re.IGNORECASE)
_NO_ADDRESS = re.compile(rf"(?P<name>)[^\S\n]*{_END}")
_ANYONE = re.compile(rf"(?<!\w){ADDRESSEE}(?!\w)", re.IGNORECASE)
_PLEASANTRY = re.compile(rf"(?:{PLEASANTRY})(?:[.,!?]+|(?=\s*\n))\s*", re.IGNORECASE)
_SHORT_LINE = re.compile(
    rf"\s*(?P<name>{_NAME})(?:[,，،]|(?<=[様님好])[:：！!]?)[^\S\n]*\n\s*", re.IGNORECASE
)
_LINE = re.compile(r"\n\s*")
_CHARACTER_OR_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\s{UNSPACED}]+")


class Greeting(NamedTuple):
    start: int
    end: int
    # "sure" needs nothing else. "Hello Kitty, pink" has only the "words" of a greeting, and "Apples," on a
    # line has only its "shape": a signature has to bear those out.
    evidence: Literal["sure", "words", "shape"]


def greetings(text: str) -> Iterator[Greeting]:
    """Ways to read the start of a text as a greeting, the longest first."""
    if found := _salutations(text, 0):
        yield from found
    elif (line := _SHORT_LINE.match(text)) and 0 < len(words(line["name"])) <= 4:
        further = [greeting._replace(start=0) for greeting in _salutations(text, line.end())]
        yield from further or [Greeting(0, _past_pleasantry(text, line.end()), "shape")]
    else:
        later = (_salutations(text, line.end()) for line in islice(_LINE.finditer(text), _FIRST_LINES))
        yield from next((found for found in later if found and "\n" in text[slice(*found[0][:2])]), [])


def may_be_greeted(line: str) -> bool:
    return bool(_OPENER.match(line))


def words(text: str) -> list[str]:
    """In a script without spaces, two characters count as one."""
    return _CHARACTER_OR_WORD.findall(text)


def _salutations(text: str, start: int) -> list[Greeting]:
    """There may be several in a row, as in "Hello, dear team, I hope you are well." """
    found: list[Greeting] = []
    at, sure = start, False
    while len(found) < 6 and (opener := _OPENER.match(text, at)):
        bare = _NO_ADDRESS.match(text, opener.end())
        assert bare
        if opener["hello"]:
            found.append(Greeting(start, bare.end(), "sure" if sure or bare["lines"] else "words"))
        address = _address(text, opener, bare)
        if address is None and not opener["hello"]:
            break
        at = (address or bare).end()
        sure = sure or _is_sure(opener, address or bare)
        found.append(Greeting(start, _past_pleasantry(text, at), "sure" if sure else "words"))
    return found[::-1]


def _address(text: str, opener: re.Match[str], bare: re.Match[str]) -> re.Match[str] | None:
    """Whom it greets, and the mark that ends the greeting."""
    address = None if bare["lines"] else _ADDRESS.match(text, bare.end())
    if not (address and (address["mark"] or address["lines"])):
        return None
    name = words(address["name"])
    if not 0 < len(name) <= _MOST_WORDS:
        return None
    unnamed = words(_ANYONE.sub("", address["name"]))
    capitalised = all(not word[0].islower() or word in ("and", "or") for word in unnamed)
    if bare["mark"]:  # "Hello, Ann!" is a greeting only on a line of its own
        fits = not unnamed or (
            capitalised and len(name) <= 2 and address["lines"] and address["mark"] in ",!"
        )
        return address if fits and (address["mark"] or not unnamed) else None
    informal = len(name) == 1 and (address["lines"] or opener[0].islower())
    return address if capitalised or informal or (opener["dear"] and address["mark"] != ".") else None


def _is_sure(opener: re.Match[str], address: re.Match[str]) -> bool:
    anyone = _ANYONE.search(address["name"])
    if address["lines"]:
        return bool(address["mark"] or anyone or not address["name"])
    formal = not opener[0].islower() and address["mark"] in (",", "，", "،", "：")
    if not address["name"]:  # "Good morning," is in no product's name, though "Good Morning," may be
        return formal and " " in opener[0].strip() and opener[0].strip()[1:].islower()
    return bool(formal and anyone and len(words(_ANYONE.sub("", address["name"]))) <= 1)


def _past_pleasantry(text: str, at: int) -> int:
    return found.end() if (found := _PLEASANTRY.match(text, at)) else at
