"""Merging sibling labels that differ only in letter case or spaces."""

import re
import unicodedata
from collections import Counter

from htc_core.domain.taxonomy import LabelPath, Taxonomy, lineage

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\ufeff\u2060"))
_CODE_FIRST = re.compile(r"(\S+?)(?:\s+[-–:]\s+|:\s+|\s+)([^\s>›»→].*)")


def tidy(name: str) -> str:
    return unicodedata.normalize("NFC", name).translate(_INVISIBLE).replace("\xa0", " ").strip() or name


def spelling_key(name: str) -> str:
    return " ".join(tidy(name).casefold().split())


def code_and_name(cell: str) -> tuple[str, str] | None:
    """Its two parts, if its first word were a code.

    >>> code_and_name("01.1 - Live plants"), code_and_name("2) Animals"), code_and_name("Plants")
    (('01.1', 'Live plants'), ('2', 'Animals'), None)
    """
    match = _CODE_FIRST.fullmatch(cell)
    return (match[1].rstrip(".)"), match[2]) if match else None


def merge_spellings(
    paths: Counter[LabelPath], reference: Taxonomy | None
) -> tuple[dict[LabelPath, LabelPath], list[str]]:
    """Each path in its commonest spelling, or in the reference's; and a line for each merge."""
    spellings: dict[LabelPath, Counter[str]] = {}
    for path, times in paths.items():
        for key, name in zip(lineage([spelling_key(name) for name in path]), path, strict=True):
            spellings.setdefault(key, Counter())[name] += times
    fixed = {tuple(map(spelling_key, path)): path[-1] for path in reference or ()}

    chosen, merges = {}, []
    for key, names in spellings.items():
        tidied: Counter[str] = Counter()
        for name, times in names.items():
            tidied[tidy(name)] += times
        chosen[key] = fixed.get(key) or tidied.most_common(1)[0][0]
        if len(names) > 1 or chosen[key] not in tidied:
            merges += [f"{name!r} as {chosen[key]!r}" for name in names if name != chosen[key]]

    def respell(path: LabelPath) -> LabelPath:
        if reference and path in reference:
            return path
        return tuple(chosen[key] for key in lineage([spelling_key(name) for name in path]))

    result = {path: respell(path) for path in paths}
    return result, merges if any(path != spelled for path, spelled in result.items()) else []
