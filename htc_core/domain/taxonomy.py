"""The label tree. A label's identity is its path: a tuple of names, root first."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from htc_core.domain.label_names import LabelNames
from htc_core.domain.verdicts import Verdict

LabelPath = tuple[str, ...]
Paths = tuple[LabelPath, ...]  # of one text
ROOT = -1  # index of the virtual root, where the top-level labels meet


def lineage(path: Sequence[str]) -> list[LabelPath]:
    """A label's ancestors, top-level first, and then the label itself."""
    return [tuple(path[:depth]) for depth in range(1, len(path) + 1)]


def with_ancestors(paths: Iterable[Sequence[str]]) -> set[LabelPath]:
    return {label for path in paths for label in lineage(path)}


def deepest(paths: Iterable[LabelPath]) -> list[LabelPath]:
    """The paths that no other one extends, each once, in their first order."""
    distinct = list(dict.fromkeys(paths))
    inner = with_ancestors(path[:-1] for path in distinct)
    return [path for path in distinct if path not in inner]


def is_within(path: LabelPath, branch: LabelPath) -> bool:
    """Whether `path` is `branch` or one of its descendants."""
    return path[: len(branch)] == branch


def show_path(path: Sequence[str]) -> str:
    return " › ".join(path)


def show_paths(paths: Iterable[Sequence[str]]) -> str:
    return "; ".join(map(show_path, paths))


class Taxonomy:
    """Labels in tree order: a parent, then its descendants, siblings sorted by name.

    A taxonomy file may add `descriptions`, `synonyms`, and the `codes` by which data files refer to labels.
    `uris` holds a concept's address, where its code is a notation.
    A concept with several parents stands at several paths, and `concepts` gives the first of them for each.
    `verdicts` are what a person has said about keywords, which a model of this tree obeys.

    >>> Taxonomy([("Billing", "Refund"), ("Account",)]).paths
    (('Account',), ('Billing',), ('Billing', 'Refund'))
    """

    def __init__(
        self,
        paths: Iterable[Sequence[str]],
        descriptions: Mapping[LabelPath, str] | None = None,
        codes: Mapping[LabelPath, str] | None = None,
        synonyms: Mapping[LabelPath, Sequence[str]] | None = None,
        concepts: Mapping[LabelPath, LabelPath] | None = None,
        uris: Mapping[LabelPath, str] | None = None,
        verdicts: Iterable[Verdict] = (),
    ) -> None:
        self.descriptions = dict(descriptions or {})
        self.codes = dict(codes or {})
        self.synonyms = {path: tuple(names) for path, names in (synonyms or {}).items()}
        self.concepts = dict(concepts or {})
        self.uris = dict(uris or {})
        self.verdicts = tuple(verdicts)
        self.paths: tuple[LabelPath, ...] = tuple(sorted(with_ancestors(paths)))
        self._index = {path: index for index, path in enumerate(self.paths)}
        self.parents: tuple[int, ...] = tuple(self._index.get(path[:-1], ROOT) for path in self.paths)
        self._children: dict[LabelPath, list[LabelPath]] = {}
        for path in self.paths:
            self._children.setdefault(path[:-1], []).append(path)

    def __len__(self) -> int:
        return len(self.paths)

    def __iter__(self) -> Iterator[LabelPath]:
        return iter(self.paths)

    def __contains__(self, path: object) -> bool:
        return path in self._index

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Taxonomy) and self.paths == other.paths

    def __hash__(self) -> int:
        return hash(self.paths)

    def __repr__(self) -> str:
        return f"<Taxonomy of {len(self)} labels, depth {self.depth}>"

    @cached_property
    def depth(self) -> int:
        return max(map(len, self.paths), default=0)

    @cached_property
    def names(self) -> LabelNames:
        return LabelNames(self.paths, self.codes)

    @cached_property
    def families(self) -> dict[int, list[int]]:
        """The indices of each parent's children, the root's first, in tree order."""
        families: dict[int, list[int]] = {}
        for child, parent in enumerate(self.parents):
            families.setdefault(parent, []).append(child)
        return families

    def index(self, path: LabelPath) -> int:
        """The label's position in `paths`, which is also its column in every score array."""
        return self._index[path]

    def children(self, path: LabelPath = ()) -> list[LabelPath]:
        """The labels directly under `path`; the top-level labels for the empty path."""
        return list(self._children.get(path, ()))

    def in_code_order(self) -> list[LabelPath]:
        """As a publisher lists it: siblings by their codes, and else by their names."""
        return sorted(self, key=lambda path: [(self.codes.get(one, ""), one) for one in lineage(path)])

    def extended(self, paths: Iterable[Sequence[str]]) -> "Taxonomy":
        facts = self.descriptions, self.codes, self.synonyms, self.concepts, self.uris
        return Taxonomy([*self.paths, *paths], *facts, self.verdicts)

    def described_by(self, other: "Taxonomy") -> "Taxonomy":
        """The same labels, with what `other` knows of them."""
        shared = [other._label_json(path) for path in self.paths if path in other]
        known = Taxonomy.from_json({"labels": shared}).extended(self.paths)
        return known.obeying(v for v in other.verdicts if not v.label or v.label in self)

    def obeying(self, verdicts: Iterable[Verdict]) -> "Taxonomy":
        taxonomy = self.extended(())
        taxonomy.verdicts = tuple(verdicts)
        return taxonomy

    @cached_property
    def _twins(self) -> dict[LabelPath, list[LabelPath]]:
        twins: dict[LabelPath, list[LabelPath]] = {}
        for path, first in sorted(self.concepts.items()):
            twins.setdefault(first, []).append(path)
        return twins

    def twins(self, path: LabelPath) -> list[LabelPath]:
        """Every path at which this label's concept stands."""
        return self._twins.get(self.concepts.get(path, path), [path])

    def gold_for(self, gold: Sequence[LabelPath], predicted: Iterable[LabelPath]) -> tuple[LabelPath, ...]:
        """The gold paths to score an answer against: a concept is right under any of its parents.

        It counts at the paths where the answer has it, or else at the one that shares most with the answer.
        """
        if not any(path in self.concepts for path in gold):
            return tuple(gold)
        given, chosen = with_ancestors(predicted), []
        for twins in map(self.twins, gold):
            nearest = max(twins, key=lambda path: (len(given.intersection(lineage(path))), path in gold))
            chosen += [path for path in twins if path in given] or [nearest]
        return tuple(deepest(chosen))

    def golds_for(
        self, gold: Iterable[Sequence[LabelPath]], predicted: Iterable[Iterable[LabelPath]]
    ) -> list[tuple[LabelPath, ...]]:
        return [self.gold_for(*pair) for pair in zip(gold, predicted, strict=True)]

    def endings(self, seen: Iterable[LabelPath], seen_only: bool) -> tuple[int, ...]:
        """The indices at which a predicted path may end: those of the paths `seen`, and else every leaf."""
        leaves = () if seen_only else (path for path in self.paths if path not in self._children)
        return tuple(sorted(map(self.index, {*seen, *leaves})))

    def plain_name(self, path: LabelPath) -> str:
        # Names in some published taxonomies repeat their parent's, as in "Top/News/World".
        name = path[-1].removeprefix(f"{path[-2]}/") if len(path) > 1 else path[-1]
        return name.replace("_", " ")

    def wording(self, path: LabelPath) -> str:
        """A label's name and description."""
        return f"{self.plain_name(path)} {self.descriptions.get(path, '')}".strip()

    def to_json(self) -> dict[str, Any]:
        verdicts = {"verdicts": [verdict.to_json() for verdict in self.verdicts]} if self.verdicts else {}
        return {"labels": [self._label_json(path) for path in self.paths]} | verdicts

    def _label_json(self, path: LabelPath) -> dict[str, Any]:
        label = {"path": list(path), "description": self.descriptions.get(path), "code": self.codes.get(path)}
        rarer = {"synonyms": self.synonyms.get(path), "same_as": self.concepts.get(path)}
        uri = {"uri": self.uris[path]} if path in self.uris else {}
        return label | {key: list(value) for key, value in rarer.items() if value} | uri

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Taxonomy":
        labels = {tuple(label["path"]): label for label in stored["labels"]}

        def given(key: str) -> dict[LabelPath, Any]:
            return {path: label[key] for path, label in labels.items() if label.get(key)}

        concepts = {path: tuple(first) for path, first in given("same_as").items()}
        facts = given("description"), given("code"), given("synonyms"), concepts, given("uri")
        return cls(labels, *facts, map(Verdict.from_json, stored.get("verdicts", ())))
