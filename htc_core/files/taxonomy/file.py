"""A taxonomy file as its shapes see it: as text, as lines, as JSON, or as rows with roles."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from htc_core.domain.errors import UserError, some
from htc_core.files.choices import SAMPLE_LINES, Grade, Guess
from htc_core.files.labels.cells import label_cell
from htc_core.files.labels.name_variants import tidy
from htc_core.files.source.content import File
from htc_core.files.source.table import cell_text

NumberedRows = list[tuple[int, list[Any]]]
BULLET = re.compile(r"^(?:[\s│]|[|`+\\]?-+(?=\s)|[*+•·◦#]+(?=\s)|[├└]─*|\|(?=\s))*")
NO_PARENT = ("0", "-1", "-", "null", "none", "root", "nan", "n/a", "na", "\\n", "total", "all")
ROLE_OPTIONS = {
    "id": "taxonomy_code_column",
    "name": "taxonomy_name_column",
    "parent": "taxonomy_parent_column",
    "description": "taxonomy_description_column",
}


@dataclass(frozen=True)
class TaxonomyColumns:
    """By their places."""

    roles: dict[str, int] = field(default_factory=dict)  # "key" is what parents refer to, if not the code
    levels: list[int] = field(default_factory=list)  # top first
    level_facts: dict[tuple[int, str], int] = field(default_factory=dict)  # a level's own id or description
    levels_are_names: bool = True  # and not codes


@dataclass
class TaxonomyFile:
    file: File
    is_rdf: bool = False
    nested: Any = None  # JSON that is no list of rows
    lines: list[tuple[int, str]] = field(default_factory=list)  # still indented, if there are no columns
    rows: NumberedRows = field(default_factory=list)  # without the header, comments and blank rows
    headings: list[str] = field(default_factory=list)  # "column 1" and so on, where a table has none
    header_row: int | None = None  # 0 if a table has none; None for lines and JSON
    columns: TaxonomyColumns = field(default_factory=TaxonomyColumns)
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)
    by_commas: bool = False  # and not by tabs, as lists of children are
    language: str | None = None  # of the names, once it is chosen
    languages: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def unused(self) -> list[str]:
        used = {*self.columns.roles.values(), *self.columns.levels, *self.columns.level_facts.values()}
        return [heading for place, heading in enumerate(self.headings) if place not in used]

    def has(self, *roles: str) -> bool:
        """Whether a column has any of these roles."""
        return any(role in self.columns.roles for role in roles)

    def cell(self, row: list[Any], role: str) -> Any:
        return at(row, self.columns.roles.get(role))

    def column(self, place: int | None) -> list[str]:
        """A text for each row."""
        return [clean(at(row, place)) for _, row in self.rows]

    def values(self, role: str) -> list[str]:
        return list(filter(None, self.column(self.columns.roles.get(role))))

    def choose_language(self, names: dict[str, list[str]]) -> str:
        """Given each label's name in each language, or "". English wins if it is nearly the most complete."""
        counts = Counter({tag: sum(map(bool, names[tag])) for tag in names})
        self.languages = [tag for tag, _ in counts.most_common()]
        asked, earlier = (self.file.options.language or "").lower(), self.file.wanted.remembered.language
        akin = [tag for tag in self.languages if tag.split("-")[0] == asked.split("-")[0]]
        if asked and not akin:
            raise UserError(f"{self.name} has no names in {asked!r}. Choose from {some(self.languages, 30)}.")
        if asked or earlier in names:
            self.language = (asked if asked in names else akin[0]) if asked else str(earlier)
            return self.language
        candidates = []
        for tag, times in counts.most_common():
            grade = Grade.FITS if times >= 0.8 * max(counts.values()) else Grade.FALLBACK
            reason = f"it names {times:,} of {len(names[tag]):,} labels"
            candidates.append(Guess(tag, grade, repr(tag), reason, {"language": tag}, -tag.startswith("en")))
        question = "Which language should the names be in?"
        self.language = self.file.choices.choose(question, candidates, lambda tag: names[tag][:SAMPLE_LINES])
        return self.language


def at(row: list[Any], place: int | None) -> Any:
    return row[place] if place is not None and place < len(row) else ""


def clean(cell: Any) -> str:
    text = cell_text(cell)
    return str((text if text.isascii() else tidy(text)).strip())


def listed(cell: Any, separators: str = "|;\n") -> list[str]:
    """The items of a cell that may hold several."""
    found = label_cell(cell)
    items = re.split(f"[{separators}]", found) if isinstance(found, str) else found
    return [text for item in items if (text := clean(item))]
