"""Answering for texts."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from htc_core.collection.changes import Change, Conflict
from htc_core.collection.state import OPEN, Answer, Outcome, read_answers
from htc_core.domain.documents import Document
from htc_core.domain.errors import UserError, clipped, count, some
from htc_core.domain.taxonomy import show_paths

HELD_OUT_ONE_IN = 10  # for test, and as many again for dev
_LARGEST_ID = 2**63 - 1


class Reply(NamedTuple):
    document: int
    outcome: Outcome
    labels: tuple[int, ...] = ()
    seen: int | None = None  # the revision of the answer that its author was shown


def write_answer(
    change: Change, number: int, before: Answer, outcome: Outcome, labels: Iterable[int]
) -> None:
    for (row,) in change.db.execute("SELECT id FROM assignments WHERE document = ?", (number,)).fetchall():
        change.delete("assignments", row)
    if outcome == "open":
        change.delete("answers", number)
    elif before.outcome == "open":
        change.insert("answers", id=number, state=outcome)
    else:
        change.update("answers", number, state=outcome)
    for label in dict.fromkeys(labels):
        change.insert("assignments", document=number, label=label)


def mark_chosen(change: Change, numbers: Iterable[int]) -> None:
    """A person was given these because of the model's answer, so the held-out ones are no random draw."""
    query = "SELECT 1 FROM documents WHERE id = ? AND split = 'test' AND NOT sent"
    for number in numbers:
        if change.db.execute(query, (number,)).fetchone():
            change.update("documents", number, sent=True)


def _is_own(change: Change, answer: Answer) -> bool:
    query = "SELECT 1 FROM changes WHERE revision = ? AND author = ?"
    return bool(change.db.execute(query, (answer.revision, change.author)).fetchone())


def check_reply(change: Change, reply: Reply) -> str:
    """Returns its document's text."""
    number = reply.document if 0 < reply.document <= _LARGEST_ID else 0
    if not (found := change.db.execute("SELECT text FROM documents WHERE id = ?", (number,)).fetchone()):
        raise UserError(f"There is no text with the id {reply.document}. Take the ids from the collection.")
    if any(label not in change.tree.labels for label in reply.labels):
        raise Conflict(f"The label for {clipped(found[0], 60)!r} has been removed meanwhile. Choose another.")
    return found[0]


def answer(change: Change, replies: Sequence[Reply], on_page: bool = False) -> None:
    """`on_page`, the author's own later answer is no conflict, and keeping the labels shown is recorded."""
    whole = [check_reply(change, reply) for reply in replies]
    texts = [clipped(" ".join(text.split()), 60) for text in whole]
    answers, changed, replaced = read_answers(change.db, (reply.document for reply in replies)), 0, []
    for (number, outcome, labels, seen), text in zip(replies, texts, strict=True):
        before = answers.get(number, OPEN)
        chose = outcome in ("labelled", "none") and (on_page or set(labels) != set(before.labels))
        if (
            chose
            and change.db.execute("SELECT successors FROM documents WHERE id = ?", (number,)).fetchone()[0]
        ):
            change.update("documents", number, successors=None)
        decided = before.outcome in ("labelled", "none")
        kept = on_page and bool(labels) and seen == before.revision
        # A text that came back for a newer label, and still fits none, must not come back again.
        if before.outcome == "none" and outcome in ("none", "skipped"):
            outcome, kept = "none", before.revision < change.tree.last_addition
        if (outcome, set(labels)) == (before.outcome, set(before.labels)) and not kept:
            continue
        if decided and outcome == "skipped":
            continue
        if decided and seen not in (None, before.revision) and not (on_page and _is_own(change, before)):
            theirs = show_paths(change.tree.paths_of(before.labels)) or "fits none"
            raise Conflict(
                f"Text {number}, {text!r}, was answered elsewhere meanwhile: {theirs}. "
                "That answer stands, and yours was not stored. Answer again to replace it."
            )
        write_answer(change, number, before, outcome, labels)
        changed += 1
        replaced += [number] * (decided and seen is None and not kept)
    if index := change.tree.index:
        decided_now = (
            pair for pair in zip(replies, whole, strict=True) if pair[0].outcome in ("labelled", "none")
        )
        documents = (Document(text, change.tree.paths_of(reply.labels)) for reply, text in decided_now)
        change.warnings += index.contradictions(documents, change.tree.taxonomy)
    change.summary = f"Stored answers for {count(changed, 'text')}."
    if len(replies) == changed == 1:
        said = {"none": "fits none", "skipped": "skipped", "open": "no label"}.get(replies[0].outcome)
        change.summary = f"{texts[0]!r}: {said or show_paths(change.tree.paths_of(replies[0].labels))}."
    if replaced:
        change.warnings.append(f"This replaced an earlier answer for id {some(replaced)}. It can be undone.")
