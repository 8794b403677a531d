"""Answers, undos and redos as a browser sends them: each has an id, and may arrive more than once."""

from typing import NamedTuple

from pydantic import Field

from htc_core.collection import database, text_edits, undo
from htc_core.collection.state import Outcome
from htc_core.collection.text_edits import Reply
from htc_core.services.collections.editor import Editor
from htc_core.services.requests import Request


class AnswerEvent(Request):
    id: str
    seen: dict[int, int] = Field(default={})  # the texts to answer for, each with the revision that was shown
    outcome: Outcome = "labelled"
    labels: tuple[int, ...] = ()
    undoes: str | int | None = None  # in place of all that: another event, or a revision
    redoes: str | int | None = None


class Steps(NamedTuple):
    """Of one author, the next first."""

    undos: list[undo.Step]
    redos: list[undo.Step]
    edited: int  # the last revision that changed the tree or the verdicts, or removed texts


def store_event(editor: Editor, event: AnswerEvent) -> None:
    if editor.store.revision_of(event.id):
        return
    if not (step := event.undoes or event.redoes):
        replies = [Reply(number, event.outcome, event.labels, seen) for number, seen in event.seen.items()]
        editor.apply(text_edits.answer, replies, True, event=event.id)
    elif revision := step if isinstance(step, int) else editor.store.revision_of(step):  # or it did nothing
        editor.apply(undo.undo if event.undoes else undo.redo, revision, event=event.id)


def steps_of(editor: Editor, most: int) -> Steps:
    author = editor.author
    wrote = "EXISTS (SELECT 1 FROM earlier_rows WHERE revision = changes.revision AND {})".format
    edits, removes = wrote("source IN ('labels', 'verdicts')"), wrote("source = 'documents' AND removed")
    query = f"SELECT max(revision) FROM changes WHERE author = ? AND ({edits} OR undoes AND {removes})"
    with database.transaction(editor.store.file) as db:
        edited = db.execute(query, (author,)).fetchone()[0] or 0
        return Steps(undo.undo_steps(db, author, most), undo.redo_steps(db, author, most), edited)
