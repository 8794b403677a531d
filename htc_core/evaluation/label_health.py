"""What deserves a look in a label tree, each with its evidence and documents. No model is loaded."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np

from htc_core.domain.documents import Document
from htc_core.domain.taxonomy import LabelPath, Taxonomy, is_within, with_ancestors
from htc_core.domain.verdicts import finder
from htc_core.evaluation.confusions import most_confused
from htc_core.evaluation.predicted_documents import PredictedDocuments, PredictedPaths
from htc_core.runs.records import LabelKeywords
from htc_core.scoring.familiarity import unit

FEWEST_EXAMPLES = 5
WEAK_F1 = 0.8
_RIVALS = 2
_FEWEST_MIX_UPS = 2
_LEAST_MIXED = 0.1  # of the two labels' documents
_LEAST_NEARER = 0.75  # of a label's documents
_LEAST_MARGIN = 0.15  # in cosine
_LABELS_AT_ONCE = 1000
_FEWEST_MISLED = 2
_LEAST_KEPT = 0.15  # a keyword's mean score

Members = dict[LabelPath, list[int]]
Rivals = list[tuple[LabelPath, int]]


class Weak(NamedTuple):
    """A label's mistakes on the held-out documents."""

    label: LabelPath
    documents: list[int]  # those in which it is missed, and then those that are wrongly given it
    missed: int
    among: int  # the held-out documents that have it
    taken_for: Rivals  # the commonest answers where it is missed, and how often
    taken_from: Rivals  # the commonest gold labels where it is wrongly given

    @property
    def rival(self) -> LabelPath | None:
        """The label behind at least half of its mistakes, and two, unless that is its own ancestor."""
        others = Counter(dict(self.taken_for)) + Counter(dict(self.taken_from))
        often = (other for other, times in others.most_common(1) if times >= max(2, len(self.documents) / 2))
        return next((other for other in often if not is_within(self.label, other)), None)


class MixUp(NamedTuple):
    """Two labels that the model takes for each other."""

    label: LabelPath
    other: LabelPath
    documents: list[int]  # held out, and given the one for the other
    among: int  # the held-out documents of either


class Misplaced(NamedTuple):
    label: LabelPath
    other: LabelPath  # the parent that would suit it better
    documents: list[int]  # its training documents that lie nearer to that one's than to its siblings'
    among: int


class Sparse(NamedTuple):
    label: LabelPath
    documents: list[int]  # all its training documents


class Shortcut(NamedTuple):
    """A keyword with which the label is mostly given wrongly."""

    label: LabelPath
    word: str
    documents: list[int]  # held out, with the word, and wrongly given the label
    among: int  # the held-out documents with the word that were given the label


Finding = Weak | MixUp | Misplaced | Sparse | Shortcut


@dataclass(frozen=True)
class LabelHealth:
    """A finding's `documents` are places in the held-out or the training split, from 0."""

    mix_ups: list[MixUp]
    misplaced: list[Misplaced]
    sparse: list[Sparse]
    shortcuts: list[Shortcut]
    weak: list[Weak]

    def by_kind(self) -> dict[str, Sequence[Finding]]:
        return {"weak": self.weak} | {field.name: getattr(self, field.name) for field in fields(self)}

    def to_json(self) -> dict[str, Any]:
        """Here `documents` count from 1, as they do in every command's output."""
        return {
            kind: [one._asdict() | {"documents": [place + 1 for place in one.documents]} for one in findings]
            for kind, findings in self.by_kind().items()
        }


def labels_of(finding: Finding) -> list[LabelPath]:
    return [finding.label, finding.other] if isinstance(finding, MixUp | Misplaced) else [finding.label]


def is_about_training(finding: Finding) -> bool:
    """Or else its documents are held-out ones."""
    return isinstance(finding, Misplaced | Sparse)


def members_of(documents: Iterable[Document]) -> Members:
    """Each label's documents, its descendants' included."""
    members = defaultdict(list)
    for index, document in enumerate(documents):
        for label in with_ancestors(document.labels):
            members[label].append(index)
    return dict(members)


def missed(gold: PredictedPaths, predicted: PredictedPaths) -> Members:
    """For each label, the documents that have it and were not given it."""
    found = defaultdict(list)
    for index, (wanted, given) in enumerate(zip(gold, predicted, strict=True)):
        for label in with_ancestors(wanted) - with_ancestors(given):
            found[label].append(index)
    return dict(found)


class Mistakes:
    """Every label's, in some documents with their predictions."""

    def __init__(self, gold: PredictedPaths, predicted: PredictedPaths) -> None:
        self._gold, self._predicted = gold, predicted
        self.missed, self._extra = missed(gold, predicted), missed(predicted, gold)
        self._sizes = Counter(label for paths in gold for label in with_ancestors(paths))

    def of(self, label: LabelPath) -> Weak:
        def instead(documents: list[int], ours: PredictedPaths, theirs: PredictedPaths) -> Rivals:
            """What stands in the label's place, down to its own level."""
            rivals: Counter[LabelPath] = Counter()
            for index in documents:
                rivals.update(sorted({path[: len(label)] for path in set(theirs[index]) - set(ours[index])}))
            return rivals.most_common(_RIVALS)

        lost, extra = self.missed.get(label, []), self._extra.get(label, [])
        sides = instead(lost, self._gold, self._predicted), instead(extra, self._predicted, self._gold)
        return Weak(label, lost + extra, len(lost), self._sizes[label], *sides)

    def between(self, one: LabelPath, other: LabelPath) -> list[int]:
        """The documents in which either is missed, and the other wrongly given."""
        ways = ((one, other), (other, one))
        found = (set(self.missed.get(lost, ())) & set(self._extra.get(won, ())) for lost, won in ways)
        return sorted(set().union(*found))

    def weak(self, taxonomy: Taxonomy, f1: Mapping[LabelPath, float]) -> list[Weak]:
        """The leaves with a low F1, those with the most mistakes first."""
        leaves = (label for label in f1 if label in taxonomy and not taxonomy.children(label))
        found = (self.of(label) for label in leaves if f1[label] < WEAK_F1)
        return sorted(found, key=lambda one: (-len(one.documents), f1[one.label], one.label))


def mix_ups(gold: PredictedPaths, predicted: PredictedPaths) -> list[MixUp]:
    """Both directions together, the most frequent pair first. A label and its ancestor are no pair."""
    pairs: defaultdict[tuple[LabelPath, LabelPath], set[int]] = defaultdict(set)
    for one, other, documents in most_confused(gold, predicted):
        if not (is_within(one, other) or is_within(other, one)):
            pairs[(other, one) if (other, one) in pairs else (one, other)].update(documents)
    holders = defaultdict(set)
    for index, paths in enumerate(gold):
        for path in paths:
            holders[path].add(index)
    found = (MixUp(a, b, sorted(mixed), len(holders[a] | holders[b])) for (a, b), mixed in pairs.items())
    often = (pair for pair in found if len(pair.documents) >= max(_FEWEST_MIX_UPS, _LEAST_MIXED * pair.among))
    return sorted(often, key=lambda pair: (-len(pair.documents), pair.among))


def misplaced(taxonomy: Taxonomy, members: Members, vectors: np.ndarray) -> list[Misplaced]:
    """Labels whose documents are more like another parent's than like their siblings', by their `vectors`.

    A name that stands under several parents, such as "Other", is meant to be alike, and is passed over.
    """
    large = [label for label in taxonomy if len(members.get(label, ())) >= FEWEST_EXAMPLES]
    if not large:
        return []
    vectors = unit(unit(vectors) - unit(vectors).mean(0))
    sums = {label: vectors[members[label]].sum(0) for label in large}
    names, found = Counter(label[-1].casefold() for label in taxonomy), []
    for depth in range(1, taxonomy.depth):
        parents = [label for label in large if len(label) == depth and taxonomy.children(label)]
        labels = [
            label
            for label in large
            if len(label) == depth + 1
            and names[label[-1].casefold()] == 1
            and len(members[label[:-1]]) - len(members[label]) >= FEWEST_EXAMPLES
        ]
        if len(parents) < 2:
            continue
        centres = unit(np.array([sums[parent] for parent in parents]))
        columns = {parent: column for column, parent in enumerate(parents)}
        for start in range(0, len(labels), _LABELS_AT_ONCE):
            some = labels[start : start + _LABELS_AT_ONCE]
            centred = unit(np.array([sums[label] for label in some]))
            siblings = unit(np.array([sums[label[:-1]] - sums[label] for label in some]))
            margins = centred @ centres.T - (centred * siblings).sum(1, keepdims=True)
            margins[range(len(some)), [columns[label[:-1]] for label in some]] = 0
            for row in np.flatnonzero(margins.max(1) >= _LEAST_MARGIN).tolist():
                best, documents = int(margins[row].argmax()), np.array(members[some[row]])
                leads = vectors[documents] @ (centres[best] - siblings[row])
                nearer = documents[np.argsort(-leads)[: (leads > 0).sum()]].tolist()
                if len(nearer) >= _LEAST_NEARER * len(documents):
                    found.append(Misplaced(some[row], parents[best], nearer, len(documents)))
    return sorted(found, key=lambda one: -len(one.documents))


def sparse(taxonomy: Taxonomy, members: Members, missed: Members) -> list[Sparse]:
    """Leaves with too few examples: those most often `missed` first, and those with none last."""
    leaves = (Sparse(label, members.get(label, [])) for label in taxonomy if not taxonomy.children(label))
    few = (leaf for leaf in leaves if len(leaf.documents) < FEWEST_EXAMPLES)
    return sorted(few, key=lambda leaf: (-len(missed.get(leaf.label, ())), -len(leaf.documents)))


def shortcuts(
    taxonomy: Taxonomy, keywords: Mapping[LabelPath, LabelKeywords], sample: PredictedDocuments
) -> list[Shortcut]:
    """The most misled documents first. A word is listed once, and so is a label's set of documents."""
    given: defaultdict[LabelPath, dict[int, bool]] = defaultdict(dict)  # whether rightly
    for index, (gold, predicted) in enumerate(zip(sample.gold, sample.predicted, strict=True)):
        wanted = with_ancestors(gold)
        for label in with_ancestors(predicted):
            given[label][index] = label in wanted
    texts = [document.text.lower() for document in sample.documents]
    kept = Counter((label[:-1], one.word) for label, entry in keywords.items() for one in entry.keywords)
    found: list[Shortcut] = []
    for label in sorted(given.keys() & keywords.keys(), key=lambda label: (-len(label), label)):
        words = (word for word in _foreign_words(taxonomy, keywords[label]) if kept[label[:-1], word] < 2)
        found += _misleading(label, words, given[label], texts)
    listed: dict[str, Shortcut] = {}
    for one in sorted(found, key=lambda one: one.among - 2 * len(one.documents)):
        if not any(
            one.label[0] == other.label[0] and one.documents == other.documents for other in listed.values()
        ):
            listed.setdefault(one.word, one)
    return sorted(listed.values(), key=lambda one: -len(one.documents))


def _foreign_words(taxonomy: Taxonomy, entry: LabelKeywords) -> list[str]:
    """Its strong keywords, strongest first, but for those that begin like a word that the tree has for it."""
    said = (*entry.path, taxonomy.descriptions.get(entry.path, ""), *taxonomy.synonyms.get(entry.path, ()))
    stems = {word[:4] for word in re.findall(r"[^\W_]+", " ".join(said).lower())}
    scores = {one.word: one.score for one in (*entry.keywords, *entry.shortcuts) if one.word[:4] not in stems}
    return sorted((word for word in scores if scores[word] >= _LEAST_KEPT), key=lambda word: -scores[word])


def _misleading(
    label: LabelPath, words: Iterable[str], given: dict[int, bool], texts: list[str]
) -> Iterator[Shortcut]:
    """With the word, two in three of the label's answers are wrong. Without it, most are right."""
    mistakes = [index for index, right in given.items() if not right]
    for word in words:
        if sum(word in texts[index] for index in mistakes) < _FEWEST_MISLED:
            continue
        holding = [index for index in given if word in texts[index] and finder(word).search(texts[index])]
        misled = [index for index in holding if not given[index]]
        otherwise_sound = 2 * (len(mistakes) - len(misled)) <= len(given) - len(holding)
        if len(misled) >= max(_FEWEST_MISLED, 2 / 3 * len(holding)) and otherwise_sound:
            yield Shortcut(label, word, misled, len(holding))
