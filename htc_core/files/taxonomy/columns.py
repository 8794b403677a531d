"""What each column of a taxonomy file holds: by its heading or, with no header, by its cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from statistics import fmean

from htc_core.files.columns import known_names
from htc_core.files.labels.separators import arrow_in

# Likeliest first.
_HEADINGS = {
    "id": ("id", "uniqueid", "code", "key", "labelid", "categoryid", "notation", "identifier"),
    "uri": ("uri", "concepturi", "iri"),
    "parent": ("parent", "parentid", "parentcode", "parentname", "parents", "broader"),
    "name": (
        "name",
        "child",
        "label",
        "title",
        "category",
        "preflabel",
        "preferredlabel",
        "term",
        "node",
        "concept",
        "bezeichnung",
        "nom",
        "libellé",
        "nombre",
    ),
    "description": (
        "description",
        "definition",
        "desc",
        "scopenote",
        "notes",
        "note",
        "explanation",
        "beschreibung",
        "descripción",
    ),
    "synonyms": ("synonyms", "synonym", "altlabels", "altlabel", "aliases", "alternativenames"),
    "path": ("path", "labelpath", "fullpath", "fullname", "breadcrumb", "categorypath", "hierarchy"),
    "depth": ("level", "depth", "lvl"),
    "same": ("sameas",),
}
_LAST_WORDS = {
    **dict.fromkeys(("id", "code", "key", "no", "number"), "id"),
    **dict.fromkeys(("name", "title"), "name"),
    **dict.fromkeys(("description", "definition", "desc"), "description"),
}
_CODE = re.compile(r"<?[a-z]+:\S+|[^\s]{0,12}\d\S*|[A-Z]{1,2}|TOTAL|ALL|ROOT")
_IN_LANGUAGE = re.compile(r"(\w+?)[ _@:.(-]+(?!id|no)([a-z]{2})\)?", re.IGNORECASE)
_MOST_GUESSED = 6  # columns


@dataclass
class TaxonomyColumns:
    roles: dict[str, int] = field(default_factory=dict)
    levels: list[int] = field(default_factory=list)  # top first; with one, that column is the name
    level_facts: dict[tuple[int, str], int] = field(default_factory=dict)  # a level's own id or description
    languages: dict[str, int] = field(default_factory=dict)  # where there is a column of names for each
    headings: list[str] = field(default_factory=list)  # none, where the roles are guessed

    def spare(self) -> list[int]:
        """The columns whose headings give them no role and make them no level."""
        return sorted(set(range(len(self.headings))) - {*self.roles.values(), *self.levels})


def role_of(heading: str) -> str | None:
    """By the whole heading."""
    return next((role for role, names in _HEADINGS.items() if known_names.plain(heading) in names), None)


def _hinted_role(heading: str) -> str | None:
    """As in "NAICS Code", "hscode" or "label_en"."""
    words = known_names.words(heading)
    if len(words) > 5:
        return None
    if "parent" in words or "broader" in words:
        return "parent"
    if match := _IN_LANGUAGE.fullmatch(heading):
        return role_of(match[1])
    return _LAST_WORDS.get(words[-1]) or ("id" if words[-1].endswith("code") else None)


def by_heading(row: Sequence[str], first: bool) -> TaxonomyColumns | None:
    """None unless the row is a header. Below the `first` row, it takes headings that are known whole."""
    filled = [cell for cell in row if cell.strip()]
    exact = [cell for cell in filled if role_of(cell) or known_names.is_label_heading(cell)]
    hinted = [
        cell for cell in filled if cell in exact or _hinted_role(cell) or known_names.hints_at_label(cell)
    ]
    if len(filled) == 1:
        known = role_of(filled[0]) in ("name", "path") or known_names.is_label_heading(filled[0])
        return _columns(row) if first and known else None
    kinds = {role_of(cell) or known_names.numbered(cell) for cell in exact}
    sure = len(kinds) > 1 and (first or len(exact) >= len(filled) / 3)
    likely = first and (len(hinted) == len(filled) or (exact and len(hinted) >= len(filled) / 2))
    return _columns(row) if filled and (sure or likely) else None


def _columns(row: Sequence[str]) -> TaxonomyColumns:
    found = TaxonomyColumns(headings=list(row))
    plain = [known_names.plain(cell) for cell in row]
    for role, names in _HEADINGS.items():
        if name := next((name for name in names if name in plain), None):
            found.roles[role] = plain.index(name)
    for place, cell in enumerate(row):
        if (match := _IN_LANGUAGE.fullmatch(cell)) and role_of(match[1]) == "name":
            found.languages[match[2].lower()] = place
    if not found.languages:
        _find_levels(row, found)
    taken = {*found.roles.values(), *found.levels, *found.level_facts.values()}
    for place, cell in enumerate(row):
        if place not in taken and (hinted := _hinted_role(cell)):
            found.roles.setdefault(hinted, place)
    if len(found.levels) == 1:
        found.roles.setdefault("name", found.levels.pop())
    rest = [place for place in range(len(row)) if place not in {*taken, *found.roles.values()}]
    if "parent" in found.roles and not {"id", "uri", "name"} & found.roles.keys() and len(rest) == 1:
        found.roles["name"] = rest[0]
    return found


def _find_levels(row: Sequence[str], found: TaxonomyColumns) -> None:
    """Such as "Level 1", "Subcategory", or "Family Code" with "Family Title"."""
    stems: dict[str, dict[str, int]] = {}
    for place, cell in enumerate(row):
        words = known_names.words(cell)
        role = _LAST_WORDS.get(words[-1]) if len(words) > 1 else None
        stem = " ".join(words[:-1] if role else words)
        is_parent = _hinted_role(cell) == "parent"
        if known_names.hints_at_label(stem) and not is_parent and role_of(stem) in (None, "name"):
            stems.setdefault(stem, {})[role or "name"] = place
    for places in stems.values():
        if "name" not in places and len(stems) > 1:  # "Segment Description" is then what it is called
            places["name"] = places.pop("description" if "description" in places else "id")
    order = [stem for stem in stems if "name" in stems[stem]]
    if all(numbers := [known_names.numbered(stem) for stem in order]):
        order = [stem for _, stem in sorted(zip(numbers, order, strict=True))]
    if len(order) > 1 and known_names.plain(order[0]).startswith("sub") and "sub" not in order[-1]:
        order.reverse()
    found.levels = [stems[stem]["name"] for stem in order]
    name = found.roles.get("name")
    if found.levels and name is not None and name not in found.levels and not all(numbers):
        found.levels.append(name)  # as in "category, name"
    if len(found.levels) > 1:
        facts = ((level, fact) for level, stem in enumerate(order) for fact in stems[stem].items())
        found.level_facts = {(level, role): place for level, (role, place) in facts if role != "name"}
        found.roles = {
            role: place for role, place in found.roles.items() if place not in found.level_facts.values()
        }


def checked(columns: TaxonomyColumns, rows: Sequence[Sequence[str]]) -> TaxonomyColumns:
    """Without a column whose heading only hints at a level or a name, if its cells belie that."""

    def distinct(place: int) -> int:
        return len({row[place] for row in rows if place < len(row)})

    def is_hint(place: int) -> bool:
        return not (role_of(columns.headings[place]) or known_names.is_label_heading(columns.headings[place]))

    roles, name = dict(columns.roles), columns.roles.get("name")
    if len(columns.levels) == 2 and name == columns.levels[1] and is_hint(top := columns.levels[0]):
        return replace(columns, levels=[]) if distinct(top) == 1 < len(rows) else columns
    if name is not None and "id" in roles and is_hint(name) and distinct(name) <= distinct(roles["id"]) / 2:
        del roles["name"]
    return replace(columns, roles=roles)


def are_codes(values: Sequence[str]) -> bool:
    return bool(values) and sum(bool(_CODE.fullmatch(value[:300])) for value in values) >= 0.9 * len(values)


def mean_words(values: Sequence[str]) -> float:
    return fmean(len(value.split()) for value in values) if values else 0.0


def are_sentences(values: Sequence[str]) -> bool:
    stops = sum(value.endswith((".", "。", "?", "!")) for value in values)
    return mean_words(values) >= 5 or (stops > len(values) / 2 and mean_words(values) >= 2)


def by_content(rows: Sequence[Sequence[str]]) -> TaxonomyColumns:
    """The columns that are left over are the levels, or a parent and its children."""
    width = max(map(len, rows), default=0)
    if width > _MOST_GUESSED:
        return TaxonomyColumns(levels=list(range(width)))
    cells = [list(filter(None, column)) for column in zip_longest(*rows)]
    found, free = TaxonomyColumns(), [place for place, values in enumerate(cells) if values]

    def take(role: str, places: list[int]) -> None:
        if places and len(free) > 1:
            found.roles[role] = places[0]
            free.remove(places[0])

    if not all(are_codes(cells[place]) for place in free):
        full = [place for place in free if len(cells[place]) == len(rows) and are_codes(cells[place])]
        take("id", [place for place in full if len(set(cells[place])) > 0.8 * len(rows)])
    if "id" in found.roles:
        ids = set(cells[found.roles["id"]])
        take("parent", [p for p in free if sum(v in ids or v == "0" for v in cells[p]) > 0.8 * len(cells[p])])
        if all("://" in one for one in ids):  # Annif's third column is a notation
            found.roles["uri"] = found.roles.pop("id")
            take("id", [place for place in free if are_codes(cells[place])])
    paths = next((place for place in free if any(map(arrow_in, cells[place]))), None)
    later = [place for place in free[:0:-1] if place != paths]
    take("description", [place for place in later if are_sentences(cells[place]) or paths == free[0]])
    if len(free) == 1:
        found.roles["path" if free[0] == paths else "name"] = free[0]
    else:
        found.levels = free
    return found
