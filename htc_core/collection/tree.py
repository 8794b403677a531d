"""The tree as it is stored. A label's identity is its id, so a rename loses nothing."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from htc_core.collection.database import Db
from htc_core.datasets.coding_index import CodingIndex
from htc_core.domain.errors import UserError, clipped, some
from htc_core.domain.taxonomy import LabelPath, Taxonomy, deepest, is_within, show_path
from htc_core.files.labels.name_index import NameIndex
from htc_core.files.labels.name_variants import spelling_key

Named = str | Sequence[str]  # names joined by " > ", a list of names or its JSON, or a code
FITS_NONE = "fits none"  # the answer for a text that has none of the labels


class Label(NamedTuple):
    id: int
    parent: int | None
    name: str
    description: str | None
    code: str | None
    uri: str | None
    synonyms: str | None  # a JSON list
    concept: int | None  # shared by the places of a concept with several parents
    revision: int
    phrases: str | None = None  # its entries in the coding index: JSON, each phrase under its `copy_key`
    guides: str | None = None  # a JSON list: the ids of the texts that it was accepted with, typical first
    added: int = 0  # the revision


class StoredTree:
    def __init__(self, labels: Iterable[Label]) -> None:
        self.labels = {label.id: label for label in labels}
        children: dict[int | None, list[Label]] = {}
        for label in self.labels.values():
            children.setdefault(label.parent, []).append(label)
        self.ids: dict[LabelPath, int] = {}
        waiting: list[tuple[int | None, LabelPath]] = [(None, ())]
        for parent, above in waiting:
            for label in children.get(parent, ()):
                if (path := (*above, label.name)) in self.ids:
                    raise UserError(
                        f"There is already a label {clipped(show_path(path))!r}. "
                        "Choose another name, or merge the two."
                    )
                self.ids[path] = label.id
                waiting.append((label.id, path))
        if len(self.ids) < len(self.labels):
            raise UserError("A label cannot lie under itself. Choose another parent.")
        self.paths = {label: path for path, label in self.ids.items()}

    @classmethod
    def read(cls, db: Db) -> "StoredTree":
        added = "SELECT min(revision) FROM earlier_rows WHERE source = 'labels' AND id = labels.id"
        return cls(Label(*row) for row in db.execute(f"SELECT *, coalesce(({added}), 0) FROM labels"))

    @classmethod
    def of(cls, taxonomy: Taxonomy) -> "StoredTree":
        """One that is not stored yet, to find its labels in."""
        ids = {path: label for label, path in enumerate(taxonomy, 1)}
        tree = cls(Label(ids[p], ids.get(p[:-1]), p[-1], None, None, None, None, None, 0) for p in taxonomy)
        tree.taxonomy = taxonomy
        return tree

    @cached_property
    def taxonomy(self) -> Taxonomy:
        def given(name: str) -> dict[LabelPath, Any]:
            values = ((self.paths[label.id], getattr(label, name)) for label in self.labels.values())
            return {path: value for path, value in values if value}

        first: dict[int, LabelPath] = {}
        concepts = {path: first.setdefault(shared, path) for path, shared in sorted(given("concept").items())}
        synonyms = {path: json.loads(names) for path, names in given("synonyms").items()}
        return Taxonomy(self.ids, given("description"), given("code"), synonyms, concepts, given("uri"))

    @cached_property
    def index(self) -> CodingIndex:
        phrases, labels = dict[str, str](), dict[str, LabelPath]()
        for label in self.labels.values():
            phrases |= (entries := json.loads(label.phrases or "{}"))
            labels |= dict.fromkeys(entries, self.paths[label.id])
        return CodingIndex(phrases, labels)

    @cached_property
    def guided(self) -> dict[int, int]:
        """For each text of an accepted proposal, its label."""
        return {n: label.id for label in self.labels.values() for n in json.loads(label.guides or "[]")}

    @cached_property
    def last_addition(self) -> int:
        """The revision that added the newest label."""
        return max((label.added for label in self.labels.values()), default=0)

    @cached_property
    def digest(self) -> str:
        """Of what each code stands for."""
        return hashlib.sha256(json.dumps(sorted(self.taxonomy.codes.items())).encode()).hexdigest()[:4]

    def require_labels(self) -> None:
        if not self.ids:
            raise UserError(
                "The collection has no labels yet. Have some proposed and accept them, or add one."
            )

    def branch(self, label: int) -> list[int]:
        """The label and its descendants."""
        return [other for other, path in self.paths.items() if is_within(path, self.paths[label])]

    def paths_of(self, labels: Iterable[int]) -> tuple[LabelPath, ...]:
        return tuple(deepest(self.paths[label] for label in labels))

    @cached_property
    def _names(self) -> NameIndex:
        return NameIndex(self.taxonomy)

    @cached_property
    def _by_spelling(self) -> dict[LabelPath, list[LabelPath]]:
        found: dict[LabelPath, list[LabelPath]] = {}
        for path in self.ids:
            found.setdefault(tuple(map(spelling_key, path)), []).append(path)
        return found

    @cached_property
    def _by_written_path(self) -> dict[LabelPath, list[LabelPath]]:
        """What a written path is cut into where a name has " > " in it."""
        found: dict[LabelPath, list[LabelPath]] = {}
        for path in self.ids:
            if any(" > " in name for name in path):
                found.setdefault(as_path(" > ".join(path)), []).append(path)
        return found

    def matches(self, named: Named) -> list[LabelPath]:
        """Every label that it could stand for."""
        path = (named,) if isinstance(named, str) and (named,) in self.ids else as_path(named)
        if path in self.ids:
            return [path]
        found = self._names.find(path[0]) if len(path) == 1 else []
        found = found or self._by_spelling.get(tuple(map(spelling_key, path)), [])
        return found or (self._by_written_path.get(path, []) if isinstance(named, str) else [])

    def find(self, named: Named) -> int:
        """Also by a name alone, where only one label has it."""
        found = self.matches(named)
        if len({self.taxonomy.concepts.get(other, other) for other in found}) == 1:
            return self.ids[found[0]]
        shown = repr(clipped(" > ".join(as_path(named))))
        if found:
            raise UserError(f"{shown} could be {some([*map(show_path, found)])}. Give its whole path.")
        raise UserError(f"There is no label {shown}. Give its names joined by ' > ', or its code.")


def checked_name(name: str) -> str:
    """For a label that is added or renamed."""
    if not (name := name.strip()):
        raise UserError("A label needs a name. Give one.")
    if spelling_key(name) == FITS_NONE:
        raise UserError(
            f"A label cannot be called {name!r}, as that is the answer for a text that has no label. "
            "Give it another name, such as 'Other'."
        )
    return name


def as_path(named: Named) -> LabelPath:
    if not isinstance(named, str):
        return tuple(named)
    with suppress(ValueError, RecursionError):
        if isinstance(names := json.loads(named), list) and all(isinstance(name, str) for name in names):
            return tuple(names)
    return tuple(name.strip() for name in named.split(" > "))
