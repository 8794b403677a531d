"""Answers as a browser sends them: each has an id, and may arrive more than once."""

from pydantic import Field

from htc_core.collection import text_edits, undo
from htc_core.collection.state import Outcome
from htc_core.collection.text_edits import Reply
from htc_core.services.collections.editor import Editor
from htc_core.services.requests import Request


class AnswerEvent(Request):
    id: str
    seen: dict[int, int] = Field(default={})  # the texts to answer for, each with the revision that was shown
    outcome: Outcome = "labelled"
    labels: tuple[int, ...] = ()
    undoes: str | None = None  # another event, in place of all that


def store_event(editor: Editor, event: AnswerEvent) -> None:
    if editor.store.revision_of(event.id):
        return
    if event.undoes is None:
        replies = [Reply(number, event.outcome, event.labels, seen) for number, seen in event.seen.items()]
        editor.apply(text_edits.answer, replies, True, event=event.id)
    elif revision := editor.store.revision_of(event.undoes):  # or it changed nothing
        editor.apply(undo.undo, revision, event=event.id)
