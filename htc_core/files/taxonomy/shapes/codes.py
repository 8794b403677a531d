"""Codes that hold their parents': 111 under 11, 1.10 under 1, IAB1-2 under IAB1, 101500 under 100000."""

import re
from collections.abc import Sequence
from itertools import pairwise

from htc_core.files.choices import Grade
from htc_core.files.taxonomy.entries import Graph, ParsedTree, ShapeFit, entries, names_are_descriptions
from htc_core.files.taxonomy.file import TaxonomyFile

WORDS = "codes that begin with their parents' codes"
_LAST_PART = re.compile(r"[.\-_/: ][^.\-_/: ]*$")
_LONGEST = 300  # characters
Parents = dict[str, str]


def fit(source: TaxonomyFile) -> ShapeFit | None:
    levels = source.columns.levels
    has_paths = source.has("path") or any(" > " in name for name in source.values("name"))
    if has_paths or (levels and levels[1:] != [source.columns.roles.get("name")]):
        return None
    codes = [entry.code for entry in entries(source) if entry.code]
    parents = _parents(codes)
    tops = [code for code in codes if code not in parents]
    if not parents:
        return None
    shapes = set(map(len, tops))
    used = len(set(parents.values()).intersection(tops))
    sure = used >= len(tops) / 2 or (len(shapes) == 1 and used > 1)
    likely = len(parents) >= len(codes) / 3
    grade = Grade.HEADING if sure and likely else Grade.FITS
    return ShapeFit(grade, "the codes begin alike", -bool(levels) if likely else 9)


def read(source: TaxonomyFile) -> ParsedTree:
    found, graph = entries(source), Graph(source.name, rename_twins=names_are_descriptions(source))
    parents, keys = _parents([entry.code for entry in found]), {entry.code: entry.key for entry in found}
    for entry in found:
        graph.add(entry, [keys[parents[entry.code]]] if entry.code in parents else [])
    return graph.unfold()


def _parents(codes: Sequence[str]) -> Parents:
    if not codes or max(map(len, codes)) > _LONGEST:
        return {}
    floats = all(code.endswith(".0") for code in codes)  # as pandas saves them
    bare = {code[:-2] if floats else code.rstrip("."): code for code in codes}
    found = _parents_of_bare(list(bare))
    found = _under_letters(list(bare), found) | found
    return {bare[child]: bare[parent] for child, parent in found.items()}


def _parents_of_bare(codes: list[str]) -> Parents:
    parted = _by_parts(codes)
    if any("://" in code for code in codes) or _count_up(codes):
        return parted
    if parted:
        return parted | _within_parts(codes, parted)
    padded = len(set(map(len, codes))) == 1 and len(codes[0]) > 2
    stems = _spans(codes) | {_stem(code) if padded else code: code for code in codes}
    found = {stems[child]: stems[parent] for child, parent in _by_prefix(list(stems)).items()}
    return {child: parent for child, parent in found.items() if child != parent}


def _spans(codes: list[str]) -> dict[str, str]:
    """In NAICS, 31-33 stands for 31, 32 and 33."""
    spans = [match for code in codes if (match := re.fullmatch(r"(\d\d)-(\d\d)", code))]
    return {f"{number:02}": span[0] for span in spans for number in range(int(span[1]), int(span[2]) + 1)}


def _by_parts(codes: list[str]) -> Parents:
    known, parents = set(codes), {}
    for code in codes:
        above = code
        while (shorter := _LAST_PART.sub("", above)) != above:
            if (above := shorter) in known:
                parents[code] = above
                break
    return parents


def _by_prefix(codes: list[str]) -> Parents:
    known = set(codes)
    found = {
        code: next((code[:n] for n in range(len(code) - 1, 0, -1) if code[:n] in known), "") for code in codes
    }
    return {code: parent for code, parent in found.items() if parent}


def _within_parts(codes: list[str], parted: Parents) -> Parents:
    """In NACE, 01.11 lies under 01.1. In an outline, which counts 1.9, 1.10, 1.11, they are siblings."""
    prefixed = _by_prefix(codes).items()
    found = {code: above for code, above in prefixed if code in parted and parted[code] == parted.get(above)}
    groups = [code for code in parted if code not in found]
    counted = any(code[len(parted[code]) + 1 :] == "10" for code in found)
    return found if len(set(found.values())) >= 0.8 * len(groups) or not counted else {}


def _count_up(codes: list[str]) -> bool:
    """1, 2, 3 and so on up to 10 and beyond are a list's numbers."""
    parts = [re.fullmatch(r"(\D*)([1-9]\d{0,8}|0)", code) for code in codes]
    if not all(parts) or len({part[1] for part in parts if part}) > 1:
        return False
    numbers = {int(part[2]) for part in parts if part}
    dense = len(numbers) > 0.8 * (max(numbers) - min(numbers) + 1)
    return dense and len(numbers) >= 10 and (min(numbers) > 1 or 10 in numbers)


def _stem(code: str) -> str:
    """Without the zeros that fill it up. Long numbers give each level two digits."""
    pairs = code.isdigit() and len(code) >= 6 and len(code) % 2 == 0
    return re.sub("(00)+$" if pairs else "0+$", "", code) or "0"


def _under_letters(codes: list[str], parents: Parents) -> Parents:
    """ISIC and NACE list each section's letter, and then its numbers."""
    tops = [code for code in codes if code not in parents]
    letters = [code.isalpha() for code in tops]
    has_empty_section = any(a and b for a, b in pairwise([*letters, True]))
    if not letters[0] or has_empty_section:
        return {}
    found = {}
    for code in tops:
        if code.isalpha():
            section = code
        else:
            found[code] = section
    return found
