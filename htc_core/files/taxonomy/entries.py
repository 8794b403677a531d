"""From what a taxonomy file says about each label, to a tree."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from htc_core.domain.errors import UserError, clipped, count, some
from htc_core.domain.taxonomy import LabelPath, Taxonomy
from htc_core.files import limits
from htc_core.files.choices import Grade
from htc_core.files.taxonomy.file import TaxonomyFile, clean, listed

# With no id to tell, such a name under two parents is two labels.
_GENERIC = re.compile(r"others?|misc\w*|general|unknown|none|sonstiges?|autres?|otros", re.IGNORECASE)
_DASHES = re.compile(r"^[-–][-– ]* (?=\S)")


class ShapeFit(NamedTuple):
    """How well a shape suits a file."""

    grade: Grade
    reason: str
    rank: int = 0


class ParsedTree(NamedTuple):
    taxonomy: Taxonomy
    notices: list[str]


@dataclass(frozen=True)
class LabelEntry:
    row: int
    name: str = ""
    code: str = ""
    description: str = ""
    synonyms: tuple[str, ...] = ()
    uri: str = ""
    concept: str = ""  # the same at each path of one concept
    is_namesake: bool = False  # a child that has no id, and its parent's name

    @property
    def key(self) -> str:
        return f"{self.name}\n{self.name}" if self.is_namesake else self.uri or self.code or self.name


def entries(source: TaxonomyFile) -> list[LabelEntry]:
    """One for each row. With no name, the code is it. Tariffs put a dash for each level before a name."""
    found, names = [], source.values("name")
    is_dashed = sum(bool(_DASHES.match(name)) for name in names) > len(names) / 2
    for number, row in source.rows:
        name, code, uri, description = (
            clean(source.cell(row, role)) for role in ("name", "id", "uri", "description")
        )
        name = _DASHES.sub("", name) if is_dashed else name
        uri, synonyms = uri.strip("<>"), tuple(listed(source.cell(row, "synonyms"), "|;,\n"))
        found.append(LabelEntry(number, name or code or uri, code or uri, description, synonyms, uri))
    return found


def from_paths(file: str, labels: Iterable[tuple[Sequence[str], LabelEntry]]) -> ParsedTree:
    """Equal codes with equal names are one concept."""
    found: dict[LabelPath, LabelEntry] = {}
    for names, entry in labels:
        path = tuple(names)
        if not path or not all(path):
            raise UserError(f"{file}, row {entry.row}: the path has an empty level. Fill it in.")
        limits.enforce_path(f"{file}, row {entry.row}", path)
        known = found.setdefault(path, entry)
        found[path] = replace(
            known, code=known.code or entry.code, description=known.description or entry.description
        )
        limits.enforce_labels(file, len(found))
    paths: dict[tuple[str, str], list[LabelPath]] = {}
    for path, entry in sorted(found.items()):
        if concept := entry.concept or ("" if _GENERIC.fullmatch(path[-1]) else entry.code):
            paths.setdefault((concept, path[-1]), []).append(path)
    concepts = {path: twins[0] for twins in paths.values() if len(twins) > 1 for path in twins}
    taxonomy = Taxonomy(
        found,
        {path: entry.description for path, entry in found.items() if entry.description},
        {path: entry.code for path, entry in found.items() if entry.code},
        {path: entry.synonyms for path, entry in found.items() if entry.synonyms},
        concepts,
        {path: entry.uri for path, entry in found.items() if entry.uri not in ("", entry.code)},
    )
    limits.enforce_labels(file, len(taxonomy))
    parents = {path: concepts.get(path[:-1], path[:-1]) for path in concepts}
    shared = [
        repr(twins[0][-1]) for twins in paths.values() if len({parents.get(path) for path in twins}) > 1
    ]
    notice = (
        f"{file}: {count(len(shared), 'label')} with several parents, each shown under all of them "
        f"and right under any: {some(shared)}."
    )
    return ParsedTree(taxonomy, [notice] if shared else [])


class Graph:
    """Labels by key, each under any number of parents."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._parents: dict[str, dict[str, None]] = {}
        self.entries: dict[str, LabelEntry] = {}

    def add(self, entry: LabelEntry, parents: Iterable[str] = ()) -> None:
        """A parent that gets no entry of its own is named by its key."""
        if not entry.key or self.entries.setdefault(entry.key, entry).name != entry.name:
            raise UserError(
                f"{self._file}, row {entry.row}: the id is missing or used twice. Give each label its own."
            )
        above = self._parents.setdefault(entry.key, {})
        for parent in parents:
            if parent and parent != entry.key:
                above[parent] = None
                self._parents.setdefault(parent, {})
        limits.enforce_labels(self._file, len(self._parents))

    def _entry(self, key: str) -> LabelEntry:
        return self.entries.get(key) or LabelEntry(0, key)

    def unfold(self) -> ParsedTree:
        """A tree, with one node for each path to a label."""
        self._refuse_cycle()
        children: dict[str, list[str]] = {}
        for key, parents in self._parents.items():
            for parent in parents or [""]:
                children.setdefault(parent, []).append(key)
        tops = children.get("", [])
        if len(tops) == 1 and (self._entry(tops[0]).name.casefold() == "root" or tops[0] == "TOTAL"):
            tops = children[""] = children.get(tops[0], [])
        names = self._names(children.values())
        labels: list[tuple[LabelPath, LabelEntry]] = []
        pending: list[tuple[LabelPath, str]] = [((), key) for key in tops]
        while pending:
            above, key = pending.pop()
            path, entry = (*above, names[key]), self._entry(key)
            apart = not entry.code and key not in children and _GENERIC.fullmatch(entry.name)
            labels.append((path, replace(entry, concept="" if apart else key)))
            limits.enforce_path(self._file, path)
            limits.enforce_labels(self._file, len(labels))
            pending += [(path, child) for child in children.get(key, ())]
        taxonomy, notices = from_paths(self._file, labels)
        if renamed := [repr(name) for key, name in names.items() if name != self._entry(key).name]:
            notices.append(
                f"{self._file}: siblings of one name got their codes added to it: {some(renamed)}."
            )
        return ParsedTree(taxonomy, notices)

    def _names(self, families: Iterable[list[str]]) -> dict[str, str]:
        """Siblings of one name get their codes added to it."""
        names = {key: self._entry(key).name for key in self._parents}
        for family in families:
            times = Counter(self._entry(key).name for key in family)
            twins = [self._entry(key) for key in family if times[self._entry(key).name] > 1]
            names |= {
                twin.key: f"{twin.name} ({re.split('[/#]', twin.code)[-1]})" for twin in twins if twin.code
            }
        return names

    def _refuse_cycle(self) -> None:
        try:
            TopologicalSorter(self._parents).prepare()
        except CycleError as error:
            cycle = " > ".join(self._entry(key).name for key in error.args[1])
            raise UserError(
                f"{self._file} has a cycle: {clipped(cycle, 500)}. Remove one of its links."
            ) from None
