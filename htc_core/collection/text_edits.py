"""Adding texts, and answering for them."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from htc_core.collection.changes import Change, Conflict
from htc_core.collection.state import OPEN, Answer, Outcome, read_answers, read_texts
from htc_core.datasets.fingerprints import fingerprint
from htc_core.datasets.splits import SplitName
from htc_core.domain.errors import UserError, clipped, count, some
from htc_core.domain.taxonomy import show_paths

HELD_OUT_ONE_IN = 10  # for test, and as many again for dev
FEWEST_SCORED = 10  # held-out texts; with fewer, an interval means nothing
_LARGEST_ID = 2**63 - 1


class Arrival(NamedTuple):
    row: int
    text: str
    labels: tuple[int, ...] = ()
    columns: dict[str, Any] | None = None  # the user's own
    formats: dict[str, str] | None = None
    split: SplitName | None = None  # left out, it is drawn
    sent: bool = False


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


def _drawn_split(mark: str) -> SplitName:
    """By the fingerprint's end, as its start decides the order of the texts."""
    drawn: dict[int, SplitName] = {0: "test", 1: "dev"}
    return drawn.get(int(mark[-8:], 16) % HELD_OUT_ONE_IN, "train")


def add_texts(change: Change, source: str, arrivals: Iterable[Arrival]) -> None:
    """A text's nth row in the file is its nth document, so a file that comes again adds nothing.

    Duplicates share a split, and a label's first example is never held out.
    """
    texts, answers = read_texts(change.db), read_answers(change.db)
    splits = {text.fingerprint: text.split for text in texts.values()}
    taught = {label for n, own in answers.items() if texts[n].split == "train" for label in own.labels}
    known: dict[str, list[int]] = {}
    for text in reversed(texts.values()):
        known.setdefault(text.text, []).append(text.id)
    done, differing = Counter[str](), []
    for new in arrivals:
        mark = fingerprint(new.text)
        drawn = new.split or (_drawn_split(mark) if taught.issuperset(new.labels) else "train")
        if (split := splits.setdefault(mark, drawn)) == "train":
            taught.update(new.labels)
        if known.get(new.text):
            done["known"] += 1
            if new.sent > texts[number := known[new.text].pop()].sent:
                change.update("documents", number, sent=True)
        else:
            done["new"] += 1
            cells = {"columns": json.dumps(new.columns or {}), "formats": json.dumps(new.formats or {})}
            number = change.insert(
                "documents", fingerprint=mark, split=split, sent=new.sent, text=new.text, **cells
            )
        before = answers.get(number, OPEN)
        if new.labels and before.outcome in ("open", "skipped"):
            done["labelled"] += 1
            write_answer(change, number, before, "labelled", new.labels)
        elif new.labels and set(new.labels) != set(before.labels):
            differing.append(new.row)
    change.summary = f"Added {count(done['new'], 'text')} from {source}, and labels for {done['labelled']:,}."
    if done["known"]:
        change.summary += f" The collection already had {done['known']:,}."
    if differing:
        change.warnings.append(
            f"{source}: the collection has other labels for row {some(differing)}, and keeps its own."
        )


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
    texts = [clipped(check_reply(change, reply), 60) for reply in replies]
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
        replaced += [number] * (decided and seen is None)
    change.summary = f"Stored answers for {count(changed, 'text')}."
    if len(replies) == changed == 1:
        said = {"none": "fits none", "skipped": "skipped", "open": "no label"}.get(replies[0].outcome)
        change.summary = f"{texts[0]!r}: {said or show_paths(change.tree.paths_of(replies[0].labels))}."
    if replaced:
        change.warnings.append(f"This replaced an earlier answer for id {some(replaced)}. It can be undone.")
