"""Which marks in a label cell separate a path's names, which separate labels, and which do neither."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from htc_core.domain.errors import some
from htc_core.domain.read_options import ReadOptions
from htc_core.files.columns.known_names import are_numbered_levels, is_path_heading, is_tags_heading
from htc_core.files.labels.name_variants import spelling_key

ARROWS = (" > ", "::", "→", "»", "›", "->", ">>", "=>", "##", "--")  # hardly ever part of a name
OTHER_PATH_SEPARATORS = (">", " / ", "/", "\\", "|", ";", ":", "#", " - ")
LIST_SEPARATORS = ("\n", ";", "|", ",", "#")
_INITIALS = re.compile(r"(?<![^\W_])[A-Z]{1,4}/[A-Z]{1,4}(?![^\W_])")  # such as CI/CD


class Separators(NamedTuple):
    path: str
    labels: str
    reason: str


class _Guess(NamedTuple):
    separator: str
    reason: str


def arrow_in(text: str) -> str:
    """The first arrow that it holds, if any. The later ones in `ARROWS` may be markup or a dash."""
    return next((arrow for arrow in ARROWS[:6] if arrow in text), "")


def fits_one_tree(lists: Iterable[Sequence[str]]) -> bool:
    """Lists can be paths unless a name that starts one of them lies deeper in another branch."""
    keyed = [[spelling_key(name) for name in names if name.strip()] for names in lists]
    roots = {names[0] for names in keyed if names}
    return not any(name in roots and name != names[0] for names in keyed for name in names[1:])


def is_plainly_a_tree(lists: Iterable[Sequence[str]]) -> bool:
    """Several labels branch, and most of the deeper names have one parent, which tags seldom do."""
    parents: dict[str, set[str]] = {}
    for names in lists:
        keys = [spelling_key(name) for name in names if name.strip()]
        for parent, child in pairwise(keys):
            parents.setdefault(child, set()).add(parent)
    families = Counter(next(iter(above)) for above in parents.values() if len(above) == 1)
    return sum(children > 1 for children in families.values()) > 1 and families.total() >= 0.75 * len(parents)


def split_list(text: str, separator: str, path_separator: str) -> list[str]:
    """The # between labels is not the ## within a path."""
    if path_separator != separator * 2:
        return text.split(separator)
    mark = re.escape(separator)
    return re.split(f"(?<!{mark}){mark}(?!{mark})", text)


def guess_marks(
    texts: Counter[str], rows: list[list[str]], columns: tuple[str, ...], options: ReadOptions, listed: bool
) -> list[Separators]:
    """The likeliest first. There are several only where the cells leave doubt."""
    alone = len(columns) == 1
    if options.path_separator is not None:
        paths = [_Guess(options.path_separator, "that was asked for")]
    else:
        possible = OTHER_PATH_SEPARATORS if alone and options.layout in (None, "paths", "flat") else ()
        weak = [
            mark
            for mark in possible
            if mark != options.list_separator and not (listed and mark in LIST_SEPARATORS)
        ]
        paths = path_separators(texts, weak, columns[0])
        if not alone and paths[0].separator:
            levels = are_numbered_levels(columns)
            paths = paths[:1] if _columns_hold_paths(rows, paths[0].separator, levels) else [_Guess("", "")]
    found = []
    for path, reason in paths:
        if options.list_separator is not None or listed:
            lists = [_Guess(options.list_separator or "", "")]
        elif not path and (rival := next((one for one, _ in paths if one in LIST_SEPARATORS), None)):
            lists = [_Guess(rival, ""), _Guess("", "")]
        else:
            lists = _list_separators(texts, path, alone)
        found += [
            Separators(path, one, why if len(lists) > 1 and len(paths) == 1 else reason or why)
            for one, why in lists
        ]
    return found


def _columns_hold_paths(rows: list[list[str]], separator: str, levels: bool) -> bool:
    """Whether later columns hold whole paths too, and not names that happen to contain the separator."""
    later = [(cells[0], cell) for cells in rows for cell in cells[1:] if cell.strip()]
    if levels:  # as in "Billing", "Billing > Refund"
        return bool(later) and all(cell.startswith(first + separator) for first, cell in later)
    roots = {cell.split(separator)[0] for cells in rows for cell in cells[:1]}
    paths = [cell for _, cell in later if separator in cell and cell.split(separator)[0] in roots]
    return len(paths) > len(later) / 2


def path_separators(texts: Counter[str], weak: Sequence[str], heading: str = "") -> list[_Guess]:
    """A mark separates a path's names where labels share what stands before it."""
    for separator in [*sorted(ARROWS, key=len, reverse=True), *weak]:
        having = [text for text in texts if separator in text and "://" not in text]
        if not having:
            continue
        common = sum(texts[text] for text in having) >= texts.total() / 2
        heads = Counter(text.removeprefix(separator).split(separator)[0].strip() for text in having)
        shared = [head for head, times in heads.items() if times > 1 or head in texts]
        if separator not in ARROWS:
            if found := _weak_separator(texts, having, separator, common, shared, heading):
                return found
        elif common or shared:
            # People type "A>B" and "A > B" in the same column.
            tight = any(text.split(">")[0].strip() in heads for text in texts.keys() - having if ">" in text)
            return [_Guess(">" if separator == " > " and tight else separator, f"labels hold {separator!r}")]
    return [_Guess("", "")]


def _weak_separator(
    texts: Counter[str], having: list[str], separator: str, common: bool, shared: list[str], heading: str
) -> list[_Guess]:
    """One that names hold too, as CI/CD does, or that as often stands between labels."""
    pieces = [text.split(separator) for text in texts]
    may_list = separator in LIST_SEPARATORS
    inside = any(separator in text.strip(separator) for text in having)
    if not inside or (may_list and not fits_one_tree(pieces)):
        return []
    reason = f"labels share what stands before {separator!r}" if shared else f"each label has {separator!r}"
    path = _Guess(separator, reason)
    if separator == " - ":
        return [_Guess("", "names often hold a dash"), path] if common and shared else []
    if not common:
        name = _Guess("", f"most labels have no {separator!r}")
        return [name, path] if shared and not may_list else []
    initials = [text for text in having if separator == "/" and _INITIALS.search(text)]
    if not shared:
        name = _Guess("", f"no two labels share what stands before {separator!r}")
        if is_path_heading(heading) and not initials:
            return [path]
        return [path, name] if len(having) == len(texts) and not initials else [name, path]
    if may_list and not is_path_heading(heading):
        ragged = len(set(map(len, pieces))) > 1
        if is_tags_heading(heading) or (separator == "#" and ragged):
            return [_Guess("", f"{separator!r} is usual between labels"), path]
        return [path] if is_plainly_a_tree(pieces) else [path, _Guess("", "")]
    supported = sum(text.removeprefix(separator).split(separator)[0].strip() in shared for text in having)
    coded = len(initials) > len(having) / 2 and len(shared) > 1
    if supported > len(having) / 2 and (coded or not initials):
        return [path]
    name = _Guess("", f"many labels have no {separator!r}")
    return [path, name] if supported > len(having) / 2 or len(having) > 0.8 * len(texts) else [name, path]


def _list_separators(texts: Counter[str], path_separator: str, alone: bool) -> list[_Guess]:
    """A mark separates labels if what follows it looks like the start of a label."""

    def top(piece: str) -> str:
        return spelling_key(piece.split(path_separator)[0] if path_separator else piece)

    rivals = []
    for separator in (mark for mark in LIST_SEPARATORS if mark != path_separator):
        pieces = [split_list(text, separator, path_separator) for text in texts]
        if not (later := [piece for one in pieces for piece in one[1:] if piece.strip()]):
            continue
        tops = {top(one[0]) for one in pieces}
        if path_separator:  # some files list each ancestor too, as in "B,B##x"
            tops |= {top(a) for one in pieces for a, b in pairwise(one) if b.startswith(a + path_separator)}
        starts = {piece for piece in later if top(piece) in tops}
        if separator != "," and path_separator:  # a comma inside a name is often followed by more path
            starts |= {piece for piece in later if path_separator in piece}
        split = _Guess(separator, f"what follows {separator!r} is a label elsewhere")
        if sum(piece in starts for piece in later) >= len(later) / 2:
            if not (odd := sorted({repr(piece.strip()) for piece in later if piece not in starts})):
                return [split]
            return [_Guess(separator, f"{split.reason}, except for {some(odd, 3)}"), _Guess("", "")]
        if alone and not path_separator and _mostly_stand_alone(pieces):
            return [_Guess(separator, f"what precedes {separator!r} is a label by itself"), _Guess("", "")]
        recurs = alone and not path_separator and len(set(later)) < len(later)
        if starts or recurs:
            rivals.append(split)
    if alone and not path_separator and not rivals and _are_words_of_their_own(texts):
        rivals = [_Guess(" ", "")]
    marks = " and ".join(repr(rival.separator) for rival in rivals)
    return [_Guess("", f"{marks} may be part of a name" if rivals else ""), *rivals]


def _mostly_stand_alone(pieces: list[list[str]]) -> bool:
    single = {spelling_key(one[0]) for one in pieces if len(one) == 1}
    heads = [spelling_key(one[0]) for one in pieces if len(one) > 1]
    return len(heads) > 1 and sum(head in single for head in heads) > len(heads) / 2


def _are_words_of_their_own(texts: Counter[str]) -> bool:
    """As in "cs.LG cs.AI", where each word is a label too."""
    several = [words for text in texts if len(words := text.split()) > 1]
    return sum(all(word in texts for word in words) for words in several) > len(several) / 2
