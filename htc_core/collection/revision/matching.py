"""Which label of a revised taxonomy each of ours is, wherever that is safe to say."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cache, cached_property

from htc_core.collection.revision.name_keys import is_catch_all, nameless, respelled, unpunctuated
from htc_core.domain.taxonomy import LabelPath, Paths, Taxonomy, lineage
from htc_core.files.labels.name_variants import spelling_key

Successors = Mapping[LabelPath, Paths]  # the revised labels for each of ours: none, one or several


def grouped(paths: Iterable[LabelPath], key: Callable[[LabelPath], Hashable]) -> dict[Hashable, Paths]:
    groups: dict[Hashable, list[LabelPath]] = {}
    for path in paths:
        groups.setdefault(key(path), []).append(path)
    return {value: tuple(group) for value, group in groups.items()}


def by_code(taxonomy: Taxonomy) -> dict[Hashable, Paths]:
    """A label with no code goes by its name."""
    return grouped(taxonomy, lambda path: taxonomy.codes.get(path, path[-1]))


class _Names:
    """One tree's labels, by their names."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self.nameless = nameless(taxonomy)
        self.anywhere = cache(lambda key: grouped(taxonomy, lambda path: key(path[-1])))
        self.under = cache(lambda parent, key: grouped(taxonomy.children(parent), lambda path: key(path[-1])))


class Matcher:
    """A code alone never makes a match, as publishers reuse codes, and a renumbering shifts them all."""

    def __init__(self, ours: Taxonomy, revised: Taxonomy) -> None:
        self.ours, self.revised = ours, revised
        self._old, self._new = _Names(ours), _Names(revised)
        self._by_code = by_code(revised)

    def successors(self, given: Successors) -> dict[LabelPath, Paths]:
        """What a person or a table has `given`, and what follows from it. A label in doubt is left out."""
        found = dict(given)
        for path in self.ours:  # a parent comes before its children
            if path not in found:
                same = self._under_its_parent(path, found) or self._moved(path, found)
                if same and not self.is_only_a_code(path, same):
                    found[path] = (same,)
        return found

    def _under_its_parent(self, path: LabelPath, found: Successors) -> LabelPath | None:
        parents = found.get(path[:-1], ()) if path[:-1] else ((),)
        if len(parents) != 1:
            return None
        if (same := (*parents[0], path[-1])) in self.revised:
            return same
        for key in (spelling_key, unpunctuated, respelled):
            alike = self._new.under(parents[0], key).get(key(path[-1]), ())
            if len(alike) == 1 == len(self._old.under(path[:-1], key)[key(path[-1])]):
                codes = {self.ours.codes.get(path), self.revised.codes.get(alike[0])} - {None}
                return alike[0] if key is not respelled or len(codes) < 2 else None
        return None

    def _moved(self, path: LabelPath, found: Successors) -> LabelPath | None:
        """It has the same code, and a name that no other label has in either tree."""
        name, code = respelled(path[-1]), self.ours.codes.get(path)
        alike = self._new.anywhere(respelled).get(name, ())
        if len(alike) != 1 or len(self._old.anywhere(respelled)[name]) != 1 or is_catch_all(path[-1]):
            return None
        if not code or code != self.revised.codes.get(alike[0]):
            return None
        # Under an ancestor's code that now means something else, it has not moved: its meaning may have.
        above = {self.revised.codes.get(new): new for new in lineage(alike[0][:-1])}
        for old in lineage(path[:-1]):
            holder = above.get(self.ours.codes.get(old, ""))
            if holder and holder not in found.get(old, ()):
                return None
        return alike[0]

    def is_only_a_code(self, old: LabelPath, new: LabelPath) -> bool:
        """Whether nothing but a code says that the two are the same."""
        if old not in self._old.nameless:
            return False
        before, after = self.ours.descriptions.get(old), self.revised.descriptions.get(new)
        if before and after:
            return unpunctuated(before) != unpunctuated(after)
        return not self._same_labels

    @cached_property
    def _same_labels(self) -> bool:
        return self.ours == self.revised

    def namesakes(self, path: LabelPath) -> Paths:
        return self._new.anywhere(respelled).get(respelled(path[-1]), ())

    def holders(self, path: LabelPath) -> Paths:
        """The revised labels that have its code."""
        return self._by_code.get(self.ours.codes.get(path, path[-1]), ())

    def foster_parent(self, path: LabelPath) -> Paths:
        """The revised label that has most of its children, going by names that occur once."""
        children = map(self.namesakes, self.ours.children(path))
        parents = Counter(alike[0][:-1] for alike in children if len(alike) == 1 and alike[0][:-1])
        return tuple(parent for parent, _ in parents.most_common(1))


def continuations(successors: Successors) -> dict[LabelPath, LabelPath]:
    """For a revised label, the one of ours that lives on as it, with its id, description and verdicts."""
    sources: dict[LabelPath, list[LabelPath]] = {}
    for old, heirs in successors.items():
        for new in heirs:
            sources.setdefault(new, []).append(old)
    continued: dict[LabelPath, LabelPath] = {}
    taken: set[LabelPath] = set()
    for new, olds in sorted(sources.items()):
        if len(olds) > 1 or len(successors[olds[0]]) > 1:
            olds = [old for old in olds if old not in taken and respelled(old[-1]) == respelled(new[-1])]
        if olds:
            continued[new] = new if new in olds else olds[0]
            taken.add(continued[new])
    return continued
