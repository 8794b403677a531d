"""Which column of a taxonomy file has which role. Flags decide first, then cells, and headings break ties."""

from dataclasses import replace
from itertools import pairwise

from htc_core.domain.errors import UserError, clipped, some
from htc_core.files import limits
from htc_core.files.choices import SAMPLE_LINES, Grade, Guess
from htc_core.files.columns import known_names
from htc_core.files.labels.separators import arrow_in
from htc_core.files.taxonomy.column import HEADINGS, Column, role_of
from htc_core.files.taxonomy.file import NO_PARENT, ROLE_OPTIONS, TaxonomyColumns, TaxonomyFile
from htc_core.files.taxonomy.level_columns import are_steps, find_levels, find_steps, level_facts

_MOST_COMPARED = 30  # columns
_WIDEST_DESCRIBED = 6  # columns. With no header, a wider table lists children.


def with_roles(source: TaxonomyFile) -> TaxonomyFile:
    return replace(source, columns=_Finder(source).find()) if source.rows and source.headings else source


class _Finder:
    """Each step takes columns out of `free`. A role that is None is known to have no column."""

    def __init__(self, source: TaxonomyFile) -> None:
        self.source = source
        self.all = [Column(place, name, source.column(place)) for place, name in enumerate(source.headings)]
        self.free = list(self.all)
        self.roles: dict[str, Column | None] = {}
        self.levels: list[Column] = []
        self.facts: dict[tuple[int, str], Column] = {}

    @property
    def codes(self) -> list[Column]:
        return [column for column in self.free if column.is_codes]

    @property
    def words(self) -> list[Column]:
        return [column for column in self.free if not column.is_codes]

    def find(self) -> TaxonomyColumns:
        self._take_asked()
        # Past the limit in every column, any reading is too large, and comparing them would take long.
        limits.enforce_labels(
            self.source.name, min((n for one in self.all if (n := one.distinct)), default=0)
        )
        self._take_plain()
        self.levels = self.levels or self._loose_levels()
        self.free = list(filter(_may_have_a_role, self.free))
        self.levels = self.levels or self._hierarchy()
        self.free = [column for column in self.free if column not in self.levels]
        are_named = bool(self.levels) and not all(column.is_codes for column in self.levels)
        if are_named and self.source.header_row != 0:
            self._take_facts()
        self._take_code()
        if not are_named:
            self._take_name()
        self._take_description()
        return TaxonomyColumns(
            {role: column.place for role, column in self.roles.items() if column},
            [column.place for column in self.levels],
            {fact: column.place for fact, column in self.facts.items()},
            are_named,
        )

    def _take(self, role: str, column: Column | None) -> None:
        if column and role not in self.roles:
            self.roles[role] = column
            self.free = [other for other in self.free if other is not column]

    def _named(self, heading: str) -> Column:
        found = [column for column in self.all if column.name.casefold() == heading.strip().casefold()]
        if not found:
            columns = some(self.source.headings, 12)
            raise UserError(f"{self.source.name} has no column {heading!r}. Choose from {columns}.")
        return next((column for column in found if column.name == heading), found[0])

    def _take_asked(self) -> None:
        options = self.source.file.options
        for role, option in ROLE_OPTIONS.items():
            if heading := getattr(options, option):
                self._take(role, self._named(heading))
            elif heading is not None:
                self.roles[role] = None
        self.levels = list(map(self._named, options.taxonomy_level_columns or ()))
        if self.levels:
            self.roles.setdefault("parent", None)
            self.free = [column for column in self.free if column not in self.levels]

    def _take_plain(self) -> None:
        """The roles that need no comparing of columns."""
        for role in ("parent", "path", "same", "synonyms", "uri", "description"):
            by_heading = {known_names.plain(column.name): column for column in reversed(self.free)}
            self._take(role, next(filter(None, map(by_heading.get, HEADINGS[role])), None))
        for column in [column for column in self.free if column.values]:
            if column.role == "parent" or "parent" in known_names.words(column.name):
                self._take("parent", column)
                self.free = [other for other in self.free if other is not column]
            elif column.is_key and all("://" in value for value in column.values):
                self._take("uri", column)
            elif sum(map(bool, map(arrow_in, column.values))) > len(column.cells) / 3:
                self._take("path", column)
            elif _is_depth(column):
                self._take("depth", column)
        self.free = [column for column in self.free if column.values]

    def _loose_levels(self) -> list[Column]:
        """With neither a header nor codes, the shapes tell a parent and its children from a row of levels."""
        if self.source.header_row != 0 or {"id", "name", "parent", "uri", "path"} & self.roles.keys():
            return []
        coded = self.words and (find_steps(self.codes) or any(column.is_key for column in self.codes))
        firsts = set(self.all[0].values)
        has_children = sum(not firsts.isdisjoint(column.values) for column in self.all[1:]) > 2
        if coded and any(column.is_full for column in self.words) and not has_children:
            return []
        notes = [column for column in self.free[:0:-1] if column.is_prose or column.words >= 5]
        self._take("description", notes[0] if notes and len(self.all) <= _WIDEST_DESCRIBED else None)
        self.roles = {"id": None, "description": None} | self.roles
        return list(self.free) if len(self.free) > 1 else []

    def _hierarchy(self) -> list[Column]:
        """The levels, unless a column names the parents or the codes show them."""
        if self.roles.get("parent") or self.roles.get("path"):
            return []
        pool = [*self.free, *filter(None, [self.roles.get("id"), self.roles.get("name")])]
        pool.sort(key=lambda column: column.place)
        names = [one for one in pool if not one.is_codes and not one.is_prose and one.role != "id"]
        steps, levels = (
            find_steps([one for one in pool if one.is_codes]),
            max(find_levels(names), find_steps(names), key=len),
        )
        if self.roles.get("name") not in (None, *levels[-1:]):
            levels = []
        if len(steps) > len(levels):
            return steps
        if levels and are_steps(levels):
            return levels
        implied = max((len(set(column.parents.values())) for column in pool), default=0)
        for column in sorted(self.free[:_MOST_COMPARED], key=lambda column: -column.distinct):
            if column.distinct >= 0.8 * implied and self._holds_parents(column):
                self._take("parent", column)
                return []
        by_codes = len(levels) < 3 and any(len(one.parents) > 0.6 * len(one.cells) for one in pool)
        if by_codes or self.roles.get("depth"):
            return []
        called_so = [one for one in self.codes if known_names.hints_at_label(one.name) and not implied]
        return levels or find_levels(called_so)

    def _referred_to(self, parents: Column) -> tuple[Column | None, float]:
        """The column in which most of those parents are found, in other rows; and the share that is."""
        cells = [(row, cell.removesuffix(".0")) for row, cell in enumerate(parents.texts) if cell]
        cells = cells[:: 1 + len(cells) // SAMPLE_LINES]

        def share(keys: Column) -> float:
            known = set(keys.values)
            others = [cell for row, cell in cells if cell != keys.texts[row]]
            others = [cell for cell in others if cell in known or cell.casefold() not in NO_PARENT]
            return sum(cell in known for cell in others) / len(others) if len(others) > len(cells) / 3 else 0

        keys = [column for column in self.all[:_MOST_COMPARED] if column.is_key and column is not parents]
        keys.sort(key=lambda column: (_counts_rows(column), not column.is_codes))
        return max(((column, share(column)) for column in keys), key=lambda pair: pair[1], default=(None, 0))

    def _holds_parents(self, column: Column) -> bool:
        has_families = not column.texts[0] or not column.is_key
        if not has_families or column.is_ticks or _is_scale(column):
            return False
        keys, share = self._referred_to(column)
        return keys is not None and share >= (0.8 if keys.is_codes else 0.3)  # named tops may have no row

    def _take_facts(self) -> None:
        """Columns that go with only the last level are the row's, and are found as in any other table."""
        facts = level_facts(self.levels, self.free)
        shared = {role for level, role in facts if level < len(self.levels) - 1}
        self.facts = {(level, role): column for (level, role), column in facts.items() if role in shared}
        self.free = [column for column in self.free if column not in self.facts.values()]
        if (len(self.levels) - 1, "id") in self.facts:
            self.roles.setdefault("id", None)

    def _choose(self, role: str, question: str, found: list[tuple[Column, Grade, str]]) -> Column | None:
        if role in self.roles or not found:
            return None
        candidates = [
            Guess(column, grade, repr(clipped(column.name, 60)), reason, {ROLE_OPTIONS[role]: column.name})
            for column, grade, reason in found
        ]
        return self.source.file.choices.choose(question, candidates, lambda one: one.texts[:SAMPLE_LINES])

    def _take_code(self) -> None:
        parents = self.roles.get("parent")
        keys, share = self._referred_to(parents) if parents else (None, 0)
        steps = [value for column in self.levels if column.is_codes for value in column.values]
        by_steps = bool(steps) and (self.levels[-1].distinct > 0.8 * len(self.levels[-1].values))
        found = []
        for column in () if by_steps else self.free:
            is_referred = column is keys and share > 0.5
            if not (column.is_codes or column.role == "id" or _are_tokens(column, self.words, is_referred)):
                continue
            if is_referred and not _counts_rows(column):
                found.append((column, Grade.PROVEN, "the parents are found in it"))
            elif column.parents:
                found.append((column, Grade.HEADING, "its codes make a tree"))
            elif column.role == "id" and (is_referred or not _counts_rows(column)):
                found.append((column, Grade.HEADING, "it is called so"))
            elif column.is_key:
                found.append((column, Grade.FITS, "each row has its own"))
        found.sort(key=lambda one: (one[0].role != "id", not one[0].is_codes))
        if len(found) > 1 or self.roles.get("uri"):  # a running number is the code only where nothing else is
            found = [one for one in found if one[0].role == "id" or not _counts_rows(one[0])]
        self._take("id", self._choose("id", "Which column holds the taxonomy's codes?", found))
        if keys and share > 0.5 and keys.is_codes and keys not in self.roles.values():
            self._take("key", keys)

    def _take_name(self) -> None:
        code, notes = self.roles.get("id") or self.roles.get("uri"), self.roles.get("description")
        is_coded = bool(self.levels) or bool(code and code.is_codes)
        varied = [one for one in self.words if one.distinct > len(one.cells) / 3 and one.words <= 40]
        varied = [one for one in varied if one.role == "name" or not self.roles.get("path")]
        full = [one for one in varied if one.is_full or _is_called_a_name(one)] or varied
        names = [one for one in full if _is_called_a_name(one) or not any(map(one.describes, full))]
        names = [one for one in names if one.distinct >= 0.7 * max(other.distinct for other in names)]
        # Tariff schedules and Eurostat's tables call their names descriptions.
        is_guessed = "name" not in self.roles and not self.source.file.options.taxonomy_description_column
        if notes and is_coded and is_guessed and notes.is_full and not notes.is_prose:
            rivals = [one for one in names if one.is_full and one.distinct >= 0.7 * notes.distinct]
            if all(one.describes(notes) for one in rivals) and not any(map(_is_called_a_name, names)):
                self._take("name", self.roles.pop("description"))
        graded = [(one, Grade.FITS, "it is the first with a name in each row") for one in names]
        graded = [(one, Grade.HEADING, "it is called so") for one in names if _is_called_a_name(one)] + graded
        if not graded and self.words and code and is_coded and not self.roles.get("path"):
            reason = "no column has a short name in each row"
            graded = [(one, Grade.FALLBACK, reason) for one in (code, *self.words)]
        if graded and "name" not in self.roles:
            first = graded[0][0]
            spoken = {one.language: one for one in self.words if one.language and one.stem == first.stem}
            if first.language and len(spoken) > 1:
                tag = self.source.choose_language({tag: column.texts for tag, column in spoken.items()})
                graded = [(spoken[tag], Grade.PROVEN, "it is in that language")]
            self._take("name", self._choose("name", "Which column holds the labels' names?", graded))

    def _take_description(self) -> None:
        names = self.roles.get("name") or (self.levels[-1] if self.levels else None)
        notes = [one for one in self.words if one.distinct > len(one.values) / 2]
        notes = [one for one in notes if not (names and one.language and one.stem == names.stem)]
        notes = [
            one
            for one in notes
            if role_of(one.stem) == "description" or (one.describes(names) if names else one.words > 1)
        ]
        language = names.language if names else ""
        notes.sort(key=lambda one: (one.language != language, role_of(one.stem) is None, -len(one.values)))
        self._take("description", next(iter(notes), None))


def _may_have_a_role(column: Column) -> bool:
    """Dates, flags and constants have none."""
    if column.role or known_names.is_label_heading(column.name):
        return column.role in (None, "id", "name")
    if column.distinct == 1 and len(column.values) == len(column.cells) > 2:
        return False
    is_remark = column.is_ticks or (known_names.is_about_the_row(column.name) and not column.is_key)
    return not column.is_date and (column.is_codes or not is_remark)


def _is_called_a_name(column: Column) -> bool:
    return "name" in (column.role, role_of(column.stem))


def _counts_rows(column: Column) -> bool:
    """Whether it is a running number, which may skip a few."""
    steps = [after - before for before, after in pairwise(column.numbers)]
    return bool(steps) and min(steps) > 0 and steps.count(min(steps)) >= 0.9 * len(steps)


def _is_scale(column: Column) -> bool:
    """Whether it goes up and down among 1, 2, 3 and so on."""
    numbers = set(column.numbers)
    whole = len(numbers) > 1 and min(numbers) <= 1 and max(numbers) - min(numbers) + 1 == len(numbers)
    return whole and len(numbers) < len(column.numbers) and column.numbers != sorted(column.numbers)


def _is_depth(column: Column) -> bool:
    if not _is_scale(column) or column.is_ticks:
        return column.role == "depth" and bool(column.numbers)
    descends = all(after - before <= 1 for before, after in pairwise(column.numbers))
    return column.role == "depth" or (descends and column.numbers[0] == min(column.numbers))


def _are_tokens(column: Column, words: list[Column], is_referred: bool) -> bool:
    """Codes such as BILL or billing_refund, which only a column of real names beside them tells."""

    def holds_tokens(one: Column) -> bool:
        marked = sum(v.isupper() or "_" in v or (is_referred and v.islower()) for v in one.values)
        return marked > len(one.values) / 2 and not any(" " in value for value in one.values)

    names = [one for one in words if one.is_full and not one.is_prose and not holds_tokens(one)]
    return holds_tokens(column) and any(one.words < 3 or column.length < 8 for one in names)
