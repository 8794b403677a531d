"""What a revised taxonomy would do to a collection, and what a person has to say first."""

from collections.abc import Mapping, Set
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from htc_core.collection.database import Db
from htc_core.collection.revision.matching import Matcher, Successors, continuations, grouped
from htc_core.collection.state import read_verdicts
from htc_core.collection.tree import Named, StoredTree
from htc_core.collection.tree_edits import lost_verdicts, pending_successors
from htc_core.domain.errors import UserError, clipped, some
from htc_core.domain.taxonomy import LabelPath, Paths, Taxonomy, lineage, show_path

_EXAMPLES = 3
_CANDIDATES = 3

# Where a label's texts go: to one revised label, to a set of them for a person to choose from, or nowhere.
Send = Mapping[Any, Named | Set[Named] | None]


class Difference(NamedTuple):
    kind: str  # added, renamed, moved, recoded, reworded, split or retired
    before: LabelPath
    after: LabelPath  # for a retired label, the one that takes its texts, if any
    documents: int  # whose path ends at this label
    code_before: str | None = None
    code_after: str | None = None
    successors: Paths = ()  # of a label that is split
    lost_verdicts: tuple[str, ...] = ()
    question: str | None = None  # while it is open
    candidates: Paths = ()  # likely answers to it
    texts: tuple[str, ...] = ()  # a few of those that it concerns


def coded(taxonomy: Taxonomy, path: LabelPath) -> str:
    """A label's code and name, and then its ancestors."""
    return taxonomy.names.full(path)


class RevisionPlan:
    """`table` is the publisher's correspondence, and `send` has a person's answers, which come before it."""

    def __init__(self, db: Db, tree: StoredTree, revised: Taxonomy, table: Successors, send: Send) -> None:
        self._db, self.tree, self.ours = db, tree, tree.taxonomy
        self._matcher = Matcher(self.ours, revised)
        self.successors = self._matcher.successors(table)
        if answers := _answers(tree, revised, send):
            safe = {old: new for old, new in self.successors.items() if old not in table}
            if staying := [show_path(old) for old, new in answers.items() if safe.get(old, new) != new]:
                raise UserError(f"The revised taxonomy does not retire {some(staying)}. Leave that out.")
            self.successors = self._matcher.successors({**table, **answers})
        self.continued = continuations(self.successors)
        self.revised = _completed(revised, self.ours, self.continued)
        self._texts: dict[LabelPath, list[int]] = {}  # that have each label
        for number, label in db.execute("SELECT document, label FROM assignments"):
            self._texts.setdefault(tree.paths[label], []).append(number)
        self._offered: dict[LabelPath | None, list[int]] = {}  # that may yet get it, after an earlier split
        for number, labels in pending_successors(db).items():
            for label in labels:
                self._offered.setdefault(tree.paths.get(label), []).append(number)
        self._verdicts = read_verdicts(db, tree)

    @cached_property
    def differences(self) -> list[Difference]:
        """For our labels in their order, and then for those that are added."""
        becomes = {old: new for new, old in self.continued.items()}
        heirs = {old: new[0] for old, new in self.successors.items() if len(new) == 1} | becomes
        lost: dict[LabelPath, list[str]] = {}
        for verdict in lost_verdicts(self._verdicts, {old: heirs.get(old) for old in self.ours}, becomes):
            lost.setdefault(verdict.label, []).append(verdict.sentence(self.ours.names.short))
        questions, listed = self._questions(), []
        for old in self.ours:
            split = self.successors[old] if len(self.successors.get(old, ())) > 1 else ()
            kind = "split" if split else self._kind(old, becomes[old]) if old in becomes else "retired"
            if kind:
                new = () if split else heirs.get(old, ())
                codes = self.ours.codes.get(old), self.revised.codes.get(new)
                size = len(self._texts.get(old, ()))
                entry = Difference(kind, old, new, size, *codes, split, tuple(lost.get(old, ())))
                listed.append(self._asking(entry, questions[old]) if old in questions else entry)
        added = (new for new in self.revised if new not in self.continued)
        return listed + [Difference("added", (), new, 0, None, self.revised.codes.get(new)) for new in added]

    def _kind(self, old: LabelPath, new: LabelPath) -> str | None:
        before, after = self.ours, self.revised
        kinds = {
            "moved": old[:-1] != (self.continued.get(new[:-1]) if new[:-1] else ()),
            "renamed": old[-1] != new[-1],
            "recoded": before.codes.get(old) != after.codes.get(new),
            "reworded": (before.descriptions.get(old), before.synonyms.get(old), before.uris.get(old))
            != (after.descriptions.get(new), after.synonyms.get(new), after.uris.get(new)),
        }
        return next((kind for kind, holds in kinds.items() if holds), None)

    def _candidates(self, old: LabelPath) -> Paths:
        matcher = self._matcher
        namesakes = matcher.namesakes(old) if len(matcher.namesakes(old)) <= _CANDIDATES else ()
        found = dict.fromkeys([*namesakes, *matcher.holders(old), *matcher.foster_parent(old)])
        return tuple(found)[:_CANDIDATES]

    def _questions(self) -> dict[LabelPath, list[LabelPath]]:
        """Each label in doubt on which somebody's work hangs, with the labels at or under it that hold it."""
        judged = {verdict.label for verdict in self._verdicts}
        doubtful = {old: self._candidates(old) for old in self.ours if old not in self.successors}
        questions: dict[LabelPath, list[LabelPath]] = {}
        for old, candidates in doubtful.items():
            described = old in self.ours.descriptions and any(
                new not in self.revised.descriptions for new in candidates
            )
            if old in self._texts or old in self._offered or described or (old in judged and candidates):
                questions[old] = [old]
                for above in () if self._matcher.is_only_a_code(old, old) else lineage(old[:-1]):
                    if any((*new, *old[len(above) :]) in self.revised for new in doubtful.get(above, ())):
                        questions.setdefault(above, []).append(old)  # as its answer would settle this one
        return questions

    def _asking(self, entry: Difference, holding: list[LabelPath]) -> Difference:
        old, candidates = entry.before, self._candidates(entry.before)
        said = [f"What becomes of {coded(self.ours, old)}?"]
        holders = self._matcher.holders(old) if entry.code_before else ()
        if old in self.revised and self._matcher.is_only_a_code(old, old):
            said.append("Its name is only a code, which may have been given a new meaning.")
        elif holders and holders[0] in self._matcher.namesakes(old):
            said.append(f"Its code and name are now under {show_path(holders[0][:-1]) or 'the top'}.")
        elif holders:
            said.append(f"Its code now stands for {holders[0][-1]!r}.")
        else:
            said.append("The revised taxonomy does not have it in that place.")
        if holding != [old]:
            said.append("The labels under it that keep their names will follow it.")
        numbers = (n for path in holding for n in self._texts.get(path) or self._offered.get(path) or [])
        query = "SELECT text FROM documents WHERE id = ?"
        texts = (
            clipped(self._db.execute(query, (n,)).fetchone()[0], 200) for n in islice(numbers, _EXAMPLES)
        )
        return entry._replace(question=" ".join(said), candidates=candidates, texts=tuple(texts))


def _answers(tree: StoredTree, revised: Taxonomy, send: Send) -> dict[LabelPath, Paths]:
    if not send:
        return {}
    planted, answers = StoredTree.of(revised), dict[LabelPath, Paths]()
    for old, new in send.items():
        heirs = {planted.paths[planted.find(one)] for one in (new if isinstance(new, Set) else [new]) if one}
        path = tree.paths[tree.find(old)]
        answers[path] = tuple(sorted(heirs.union(answers.get(path, ()))))
    return answers


def _completed(revised: Taxonomy, ours: Taxonomy, continued: Mapping[LabelPath, LabelPath]) -> Taxonomy:
    """With whatever we know of its labels and it does not say."""

    def kept(facts: Mapping[LabelPath, Any], taken: Set[str] = frozenset()) -> dict[LabelPath, Any]:
        return {new: facts[old] for new, old in continued.items() if old in facts and facts[old] not in taken}

    concepts = revised.concepts
    if not (concepts or revised.codes):
        firsts = kept(ours.concepts)
        twins = grouped(firsts, firsts.__getitem__).values()
        concepts = {path: places[0] for places in twins if len(places) > 1 for path in places}
    return Taxonomy(
        revised,
        kept(ours.descriptions) | revised.descriptions,
        kept(ours.codes, set(revised.codes.values())) | revised.codes,
        kept(ours.synonyms) | revised.synonyms,
        concepts,
        kept(ours.uris, set(revised.uris.values())) | revised.uris,
    )
