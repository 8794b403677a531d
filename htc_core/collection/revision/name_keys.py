"""Whether two labels' names say the same. Each key forgives more than the one before it."""

import unicodedata
from functools import lru_cache

import regex

from htc_core.domain.taxonomy import LabelPath, Taxonomy
from htc_core.files.labels.name_variants import spelling_key

# Words, numbers, and signs that carry meaning, as in "C++", "< 5" or "-10".
_TOKEN = regex.compile(r"[\p{L}\p{M}]+|(?:(?<!\w)-)?\p{N}+(?:[.,]\p{N}+)*|[\p{S}#%*!]")
_ACCENT = regex.compile(r"(?<=\p{Latin})\p{M}+")
_RESPELLINGS = [
    (regex.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=\w{3})ies$", "y"),
        (r"(?<=ss|x|ch|sh)es$|(?<=\w\w[^s])s$", ""),
        (r"(?<=\w{3}[iy])z(?=e|ing|ation)", "s"),
        (r"(?<=\w{3})our", "or"),
        (r"(?<=\w\w[bt])re$", "er"),
        (r"(?<=\w{4})ll(?=ed|er|ing|or)", "l"),
    )
]
_CODE = regex.compile(r"\p{Lu}|\p{L}{0,3}[-_. ]?\d[\d\W_]*\p{L}?")
_CATCH_ALL = regex.compile(
    r"(others?|misc\w*|general|various|unknown|autres?|divers\w*|sonstig\w*|andere|otr[oa]s?|outr[oa]s?"
    r"|altr[aeio]|overige?|muut?|övrig\w*)( \w+)?"
)


def _words(name: str) -> list[str]:
    return _TOKEN.findall(spelling_key(name).replace("&", " and "))


def unpunctuated(name: str) -> str:
    """
    >>> unpunctuated("Food & Drink, n.e.c.") == unpunctuated("food and drink (n e c)")
    True
    """
    return " ".join(_words(name)) or name


@lru_cache(maxsize=2**16)
def respelled(name: str) -> str:
    """Also without accents, hyphens, plural endings, and what parts British from American spelling.

    No distance between names will do, as "cars" is as near to "carts" as to "car".

    >>> respelled("E-mail centres") == respelled("Email center"), respelled("Cars") == respelled("Carts")
    (True, False)
    """
    words = []
    for word in _words(_ACCENT.sub("", unicodedata.normalize("NFD", name))):
        for pattern, replacement in _RESPELLINGS:
            word = pattern.sub(replacement, word)
        words.append(word if word.isalpha() else f" {word} ")
    return "".join(words) or name


def is_catch_all(name: str) -> bool:
    """Such as "Other", which takes all its meaning from its parent."""
    return bool(_CATCH_ALL.fullmatch(unpunctuated(name)))


def nameless(taxonomy: Taxonomy) -> set[LabelPath]:
    """The labels that have only a code for a name. Among real names, "MP3" and "2024" are names too."""
    coded = {p for p in taxonomy if _CODE.fullmatch(p[-1]) and taxonomy.codes.get(p, p[-1]) == p[-1]}
    leaves = {path for path in taxonomy if not taxonomy.children(path)}
    return coded if 2 * len(coded & leaves) > len(leaves) else set()
