"""Codes that hold their parents': 111 under 11, 1.10 under 1, IAB1-2 under IAB1, 101500 under 100000."""

import re
from collections.abc import Sequence
from itertools import pairwise

_LAST_PART = re.compile(r"[.\-_/: ][^.\-_/: ]*$")
_ENDINGS = (re.compile(r"\.0$"), re.compile(r"(?<=\d{5})-\d$"))  # as pandas saves numbers; a check digit
_SPACED = re.compile(r"\d{4}( \d\d)+")  # a tariff's
_RANGE = re.compile(r"[A-Z]\d\d[-–][A-Z]\d\d")
_LONGEST = 300  # characters
Parents = dict[str, str]


def parents_of(codes: Sequence[str]) -> Parents:
    """Each code's parent, where it has one.

    >>> parents_of(["03000000-1", "03100000-2", "03110000-5"])
    {'03100000-2': '03000000-1', '03110000-5': '03100000-2'}
    """
    if not codes or max(map(len, codes)) > _LONGEST:
        return {}
    bare = {code.replace(" ", "") if _SPACED.fullmatch(code) else code.rstrip("."): code for code in codes}
    for ending in _ENDINGS:
        if all(map(ending.search, codes)) and len(cut := {ending.sub("", c): c for c in codes}) == len(bare):
            bare = cut
    found = _parents_of_bare(list(bare))
    found = _under_letters(list(bare), found) | found
    return {bare[child]: bare[parent] for child, parent in found.items()}


def _parents_of_bare(codes: list[str]) -> Parents:
    parted = _by_parts(codes)
    if any("://" in code for code in codes) or _count_up(codes):
        return parted
    if any(map(_RANGE.fullmatch, codes)):
        plain = [code for code in codes if not _RANGE.fullmatch(code)]
        return _under_ranges(codes) | _by_prefix(plain)
    if parted:
        return parted | _within_parts(codes, parted)
    stems = _spans(codes) | _stems(codes)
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


def _stems(codes: list[str]) -> dict[str, str]:
    """Each code by what is left without the zeros that fill it up.

    A long number gives each level two digits, as UNSPSC does, or one after the first two, as CPV does.
    """
    width = max(map(len, codes))
    is_long = width >= 6 and all(code.isdigit() and len(code) >= width - 1 for code in codes)
    if not (is_long or (width > 2 and all(len(code) == width for code in codes))):
        return {code: code for code in codes}
    filled = {code.zfill(width): code for code in codes}  # a spreadsheet drops a leading zero
    singles = {code.rstrip("0") or "0": given for code, given in filled.items()}
    if not is_long or width % 2:
        return singles
    deeper = [stem for stem in singles if len(stem) > 2]
    if sum(stem[:-1] in singles or stem[:-1].rstrip("0") == stem[0] for stem in deeper) < 0.85 * len(deeper):
        return {re.sub("(00)+$", "", code) or "0": given for code, given in filled.items()}
    if sum(len(stem) == 1 for stem in singles) > 1 and all(stem[0] in singles for stem in singles):
        return singles
    return {stem.ljust(2, "0"): given for stem, given in singles.items()}


def _under_ranges(codes: list[str]) -> Parents:
    """In ICD, A01 lies under A00-A09, and that under A00-B99."""
    ranges = sorted((code for code in codes if _RANGE.fullmatch(code)), key=lambda code: code[4:])
    ranges.sort(key=lambda code: code[:3], reverse=True)  # the narrowest first
    found = {}
    for code in codes:
        last = code[4:] if _RANGE.fullmatch(code) else code[:3]
        if around := next((r for r in ranges if r != code and r[:3] <= code[:3] and last <= r[4:]), None):
            found[code] = around
    return found


def _under_letters(codes: list[str], parents: Parents) -> Parents:
    """ISIC and NACE list each section's letter, and then its numbers."""
    tops = [code for code in codes if code not in parents]
    letters = [not any(map(str.isdigit, code)) for code in tops]
    has_empty_section = any(a and b for a, b in pairwise([*letters, True]))
    if not letters[0] or has_empty_section:
        return {}
    found = {}
    for code, is_section in zip(tops, letters, strict=True):
        if is_section:
            section = code
        else:
            found[code] = section
    return found
