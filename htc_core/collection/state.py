"""Reading what a collection holds."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from htc_core.collection.database import Db
from htc_core.collection.tree import StoredTree
from htc_core.datasets.near_copies import copy_key, has_copy
from htc_core.datasets.splits import SplitName
from htc_core.domain.documents import Document
from htc_core.domain.taxonomy import LabelPath, Paths, Taxonomy
from htc_core.domain.verdicts import Verdict

Outcome = Literal["open", "labelled", "none", "skipped"]


class Text(NamedTuple):
    id: int
    text: str
    split: SplitName
    fingerprint: str  # shared by duplicates; sorting by it gives a fixed random order
    sent: bool  # chosen by a model's doubt, as on the Classify page
    successors: tuple[int, ...] = ()  # of its label, which was split. A person is to choose among them.

    @property
    def held_out(self) -> bool:
        """Drawn at random on arrival, to be labelled with no suggestion, and never learned from."""
        return self.split == "test"


class StoredTexts(dict[int, Text]):
    """By id, in their fixed random order."""

    @cached_property
    def copy_keys(self) -> dict[int, str]:
        return {number: copy_key(text.text) for number, text in self.items()}

    @cached_property
    def copied(self) -> frozenset[int]:
        """Held-out ones with a near-copy that is not held out. An earlier release could leave some so."""
        held_out = [text for text in self.values() if text.held_out]
        found = has_copy([text.text for text in held_out], [t.text for t in self.values() if not t.held_out])
        return frozenset(text.id for text, copied in zip(held_out, found, strict=True) if copied)


class Answer(NamedTuple):
    outcome: Outcome = "open"
    labels: tuple[int, ...] = ()
    revision: int = 0


OPEN = Answer()


@dataclass(frozen=True)
class CollectionState:
    """All of a collection at one revision."""

    revision: int
    tree: StoredTree
    texts: StoredTexts
    answers: dict[int, Answer]
    verdicts: tuple[Verdict, ...]
    reviewed: frozenset[int]  # texts whose labels a person has kept or corrected at a second look
    reopened: frozenset[int]  # texts that fitted no label, and wait for an answer again

    @cached_property
    def taxonomy(self) -> Taxonomy:
        return self.tree.taxonomy.obeying(self.verdicts)

    @cached_property
    def labelled(self) -> dict[int, Document]:
        return {
            number: Document(self.texts[number].text, self.tree.paths_of(answer.labels))
            for number, answer in sorted(self.answers.items())
            if answer.labels
        }

    def labelled_in(self, *splits: SplitName) -> dict[int, Document]:
        return {number: d for number, d in self.labelled.items() if self.texts[number].split in splits}

    @cached_property
    def left_out(self) -> frozenset[int]:
        """Labelled held-out texts that must not be scored, as the model may have seen their like."""
        held_out = frozenset(self.labelled_in("test"))
        return held_out and held_out & self.texts.copied

    @cached_property
    def scored(self) -> dict[int, Document]:
        """The held-out texts that stand for the model's own work on a random sample.

        One that was chosen for being doubtful counts only once the random order has reached it.
        """
        done = {self.texts[number].fingerprint for number in self.answers}
        due = (text.fingerprint for text in self.waiting if text.held_out and text.fingerprint not in done)
        reached = next(due, "~")  # which sorts after every fingerprint
        return {
            number: document
            for number, document in self.labelled_in("test").items()
            if number not in self.left_out and number not in self.indexed
            if not (self.texts[number].sent and self.texts[number].fingerprint > reached)
        }

    @cached_property
    def indexed(self) -> frozenset[int]:
        """The texts that the coding index matches."""
        phrases = self.tree.index.phrases
        return (
            frozenset(n for n, key in self.texts.copy_keys.items() if key in phrases)
            if phrases
            else frozenset()
        )

    @cached_property
    def waiting(self) -> list[Text]:
        """Those with no answer from a person or the index."""
        return [text for n, text in self.texts.items() if n not in self.answers and n not in self.indexed]

    @cached_property
    def settled(self) -> dict[int, Answer]:
        """The answers that hold for today's tree. "Fits none" does not, once a label has been added."""
        return {
            number: answer
            for number, answer in self.answers.items()
            if answer.labels or (answer.outcome == "none" and answer.revision >= self.tree.last_addition)
            if not self.successors(self.texts[number])
        }

    @cached_property
    def agreed(self) -> dict[str, Paths]:
        """People's answers by the fingerprints of their texts, where all copies of a text have the same."""
        given = defaultdict[str, set[frozenset[int]]](set)
        for number, answer in self.settled.items():
            given[self.texts[number].fingerprint].add(frozenset(answer.labels))
        return {mark: self.tree.paths_of(sorted(*one)) for mark, one in given.items() if len(one) == 1}

    def given(self, text: Text) -> Paths | None:
        """A person's settled answer for it, or for its copies. No paths mean that it fits none."""
        answer = self.settled.get(text.id)
        return self.tree.paths_of(answer.labels) if answer else self.agreed.get(text.fingerprint)

    def successors(self, text: Text) -> list[LabelPath]:
        """Those that the tree still has."""
        return [self.tree.paths[label] for label in text.successors if label in self.tree.paths]

    @cached_property
    def split_texts(self) -> list[Text]:
        """Those whose label was split, and that wait for a successor. Skipped ones come last."""
        texts = (text for text in self.texts.values() if text.successors and self.successors(text))
        return sorted(texts, key=lambda text: self.answers.get(text.id, OPEN).outcome == "skipped")

    @cached_property
    def pool(self) -> list[Text]:
        """One of each different text that has no answer and is not held out."""
        done = {self.texts[number].fingerprint for number in self.answers}
        fresh = (text for text in self.waiting if not text.held_out and text.fingerprint not in done)
        return list({text.fingerprint: text for text in fresh}.values())


def read_texts(db: Db) -> StoredTexts:
    """A row with no text has no fingerprint. It is kept only for the export."""
    query = "SELECT id, text, split, fingerprint, sent, successors FROM documents WHERE fingerprint != ''"
    return StoredTexts(
        (number, Text(number, text, split, mark, sent, tuple(json.loads(successors)) if successors else ()))
        for number, text, split, mark, sent, successors in db.execute(f"{query} ORDER BY fingerprint, id")
    )


def read_answers(db: Db, numbers: Iterable[int] | None = None) -> dict[int, Answer]:
    """All, or those that the documents with these `numbers` have."""
    query = (
        "SELECT answers.id, state, label, answers.revision FROM answers "
        "LEFT JOIN assignments ON document = answers.id {} ORDER BY assignments.id"
    )
    if numbers is None:
        rows = db.execute(query.format(""))
    else:
        chosen = "WHERE answers.id IN (SELECT value FROM json_each(?))"
        rows = db.execute(query.format(chosen), (json.dumps(list(numbers)),))
    answers: dict[int, Answer] = {}
    for number, outcome, label, revision in rows:
        labels = (*answers.get(number, OPEN).labels, label) if label else ()
        answers[number] = Answer(outcome, labels, revision)
    return answers


def read_reviewed(db: Db) -> frozenset[int]:
    """An event, unlike a file or an edit of the tree, is a person's word on that very text."""
    query = (
        "SELECT answers.id FROM changes JOIN earlier_rows USING (revision) JOIN answers USING (revision, id) "
        "WHERE event IS NOT NULL AND source = 'answers' AND json_extract(content, '$[1]') = 'labelled'"
    )
    return frozenset(number for (number,) in db.execute(query))


def read_reopened(db: Db) -> frozenset[int]:
    query = (
        "SELECT id FROM earlier_rows JOIN changes USING (revision) WHERE source = 'answers' AND removed "
        "AND undoable AND json_extract(content, '$[1]') = 'none' AND id NOT IN (SELECT id FROM answers)"
    )
    return frozenset(number for (number,) in db.execute(query))


def read_cleared(db: Db) -> frozenset[int]:
    """The texts whose answer was taken away, by a change that has not been undone."""
    query = (
        "SELECT id FROM earlier_rows JOIN changes USING (revision) "
        "WHERE source = 'answers' AND removed AND undoable AND id NOT IN (SELECT id FROM answers)"
    )
    return frozenset(number for (number,) in db.execute(query))


def read_came_answered(db: Db) -> frozenset[int]:
    """The texts that had an answer as they arrived, and have never since waited for one."""
    query = (
        "SELECT id FROM earlier_rows AS arrival JOIN earlier_rows AS answer USING (revision, id) "
        "WHERE arrival.source = 'documents' AND arrival.content IS NULL AND answer.source = 'answers' "
        "EXCEPT SELECT id FROM earlier_rows "
        "WHERE source = 'answers' AND (removed OR json_extract(content, '$[1]') != 'labelled') "
        "OR source = 'documents' AND json_extract(content, '$[8]') IS NOT NULL"
    )
    return frozenset(number for (number,) in db.execute(query))


def read_recoded(db: Db) -> frozenset[int]:
    """The labels whose code has been another label's."""
    present = [*map(tuple, db.execute("SELECT id, code FROM labels WHERE code IS NOT NULL"))]
    query = "SELECT id, json_extract(content, '$[4]') FROM earlier_rows WHERE source = 'labels'"
    earlier = set(map(tuple, db.execute(query)))
    taken = {code for _, code in earlier.difference(present)}
    return frozenset(label for label, code in present if code in taken)


def read_labelled_at(db: Db, revision: int) -> frozenset[int]:
    """The texts that had labels once that change was made."""
    outcomes = dict(map(tuple, db.execute("SELECT id, state FROM answers")))
    query = (
        "SELECT id, json_extract(content, '$[1]') FROM earlier_rows "
        "WHERE source = 'answers' AND revision > ? ORDER BY revision DESC"
    )
    outcomes.update(map(tuple, db.execute(query, (revision,))))
    return frozenset(number for number, outcome in outcomes.items() if outcome == "labelled")


def read_verdicts(db: Db, tree: StoredTree) -> tuple[Verdict, ...]:
    rows = db.execute("SELECT phrase, kind, label FROM verdicts")
    return tuple(sorted(Verdict(phrase, kind, tree.paths.get(label, ())) for phrase, kind, label in rows))


def read_counts(db: Db) -> dict[str, int]:
    """Texts by their outcome."""
    query = (
        "SELECT coalesce(state, 'open'), count(*) FROM documents LEFT JOIN answers USING (id) "
        "WHERE fingerprint != '' GROUP BY state"
    )
    counts = dict.fromkeys(("labelled", "none", "skipped", "open"), 0) | dict(map(tuple, db.execute(query)))
    return {"texts": sum(counts.values()), **counts}
