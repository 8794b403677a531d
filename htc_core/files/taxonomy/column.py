"""What a column of a taxonomy file holds: codes, names or notes."""

import re
from collections.abc import Sequence
from functools import cached_property

from htc_core.files.columns import known_names
from htc_core.files.columns.profiles import Profile
from htc_core.files.taxonomy.code_tree import parents_of

# The documented headings and JSON keys, likeliest first. Any other heading is left to its column's cells.
HEADINGS = {
    "id": ("id", "uniqueid", "code", "key", "labelid", "categoryid", "notation", "identifier"),
    "uri": ("uri", "concepturi", "iri"),
    "parent": ("parent", "parentid", "parentcode", "parentname", "parents", "broader"),
    "name": ("name", "child", "label", "title", "category", "preflabel", "preferredlabel", "term", "concept"),
    "description": ("description", "definition", "desc", "scopenote", "notes", "note", "explanation"),
    "synonyms": ("synonyms", "synonym", "altlabels", "altlabel", "aliases", "alternativenames"),
    "path": ("path", "labelpath", "fullpath", "fullname", "breadcrumb", "categorypath", "hierarchy"),
    "depth": ("level", "depth", "lvl"),
    "same": ("sameas",),
}
_CODE = re.compile(r"<?[a-z]+:\S+|\S{0,12}\d[!-~]*|\d[\d .-]*|(\w+ )?([A-Z]|[IVX]+)|[A-Z]{2}|TOTAL|ALL|ROOT")
_IN_LANGUAGE = re.compile(r"(?:(.*?)[ _@:.(\[-]+)??(?!id|no|nr)([a-z]{2}(?:[-_][a-z]{2})?)[)\]]?")


def role_of(heading: str) -> str | None:
    return next((role for role, names in HEADINGS.items() if known_names.plain(heading) in names), None)


def are_codes(values: Sequence[str]) -> bool:
    sample = values[:: 1 + len(values) // 500]
    return bool(values) and sum(bool(_CODE.fullmatch(value[:300])) for value in sample) >= 0.9 * len(sample)


class Column(Profile):
    def __init__(self, place: int, heading: str, cells: list[str]) -> None:
        super().__init__(heading, cells)
        self.place, self.role = place, role_of(heading)
        match = _IN_LANGUAGE.fullmatch(heading[:200].lower())
        self.stem, self.language = (match[1] or "", match[2].replace("_", "-")) if match else (heading, "")

    @cached_property
    def is_codes(self) -> bool:
        return are_codes(self.values) and known_names.plain(self.name) != "name"

    @cached_property
    def is_prose(self) -> bool:
        stops = sum(value.endswith((".", "。", "?", "!")) for value in self.values)
        return self.words > 20 or (stops > len(self.values) / 2 and self.words >= 2)

    @property
    def is_full(self) -> bool:
        return len(self.values) >= 0.9 * len(self.cells)

    @property
    def is_key(self) -> bool:
        """Whether it tells the rows apart. A label with two parents may have two rows."""
        return self.is_full and self.distinct > 0.8 * len(self.values)

    @cached_property
    def numbers(self) -> list[int]:
        """Empty unless each cell is a whole number, written without a leading zero."""
        plain = all(re.fullmatch(r"0|[1-9][0-9]{0,8}", text) for text in self.texts)
        return list(map(int, self.texts)) if plain else []

    @cached_property
    def parents(self) -> dict[str, str]:
        """Those that its codes imply, if they make a tree."""
        found = parents_of(self.values) if self.is_codes and self.is_key else {}
        return found if len(found) >= len(self.values) / 3 else {}

    def describes(self, names: "Column") -> bool:
        """Whether it reads like notes on those names, and not like their translation."""
        return self.words >= max(3, 2 * names.words) or (self.is_prose and not names.is_prose)
