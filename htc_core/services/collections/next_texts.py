"""Choosing the texts to label next, and writing them as a sheet for colleagues."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from htc_core.collection import export
from htc_core.collection.export import answer_digest
from htc_core.collection.sheet import write_sheet
from htc_core.collection.state import OPEN, Answer, CollectionState, Text
from htc_core.domain.errors import UserError
from htc_core.domain.messages import argument
from htc_core.domain.prediction import Candidate, Prediction
from htc_core.services.collections import final_file
from htc_core.services.collections.editor import Editor
from htc_core.services.collections.fast_fit import JUDGING, fit_now
from htc_core.services.collections.final_file import FillRequest
from htc_core.services.collections.run_texts import take_over_decisions
from htc_core.services.outputs import check_output
from htc_core.services.requests import Request
from htc_core.teaching.queues import Card, Queue, deal, drawn_cards

MOST_NEXT = 10_000


class NextRequest(Request):
    count: int | None = None
    label: str | Sequence[str] | None = None
    search: str | None = None
    suspects: bool = False
    split: bool = False
    sent: bool = False
    random: bool = False
    skipped: bool = False
    device: str = "auto"

    def size(self, usual: int = 50) -> int:
        if self.count is not None and not 1 <= self.count <= MOST_NEXT:
            raise UserError(f"The count cannot be {self.count}. Ask for 1 to {MOST_NEXT:,} texts.")
        return self.count or usual

    def queues(self) -> int:
        """How many were asked for."""
        asked = self.label, self.search, self.suspects, self.split, self.sent, self.random or self.skipped
        return sum(map(bool, asked))


def _from_queue(editor: Editor, request: NextRequest) -> list[dict[str, Any]]:
    store, listener = editor.store, editor.listener
    count, state = request.size(), store.state()
    if request.queues() > 1:
        raise UserError(
            "Choose one queue: a label's texts, a search, the suspects, the split labels, the sent rows, "
            "or texts drawn at random."
        )
    if request.random or request.skipped:
        if not (cards := drawn_cards(state, Queue("skipped" if request.skipped else "random"), count)):
            listener.note("This queue has no more texts.")
        return card_rows(state, cards)
    queue = Queue("search", search=request.search) if request.search else Queue()
    if request.label:
        queue = Queue("likely", state.tree.paths[state.tree.find(request.label)])
    elif request.split or request.sent:
        queue = Queue("split" if request.split else "sent")
    elif request.suspects:
        queue = Queue("suspects")
        take_over_decisions(editor)
    if not state.waiting and queue.kind in ("useful", "likely"):
        listener.note("No text is waiting for a label. Add a file of texts.")
        return []
    fitted = fit_now(store, request.device, listener)
    return card_rows(fitted.state, deal(fitted, queue, count, listener.tick(JUDGING)))


def card_rows(state: CollectionState, cards: Sequence[Card]) -> list[dict[str, Any]]:
    return [
        batch_row(state, c.text, c.answer, c.suggestion.candidates if c.suggestion else []) for c in cards
    ]


def batch_row(
    state: CollectionState, text: Text, answer: Answer, listed: Sequence[Candidate]
) -> dict[str, Any]:
    labels, successors = state.tree.paths_of(answer.labels), state.successors(text)
    return {
        "id": text.id,
        "text": text.text,
        "candidates": [entry._asdict() | {"path": list(entry.path)} for entry in listed],
        "held_out": text.held_out,
        "labels": [list(path) for path in labels],
        "state": answer.outcome,
        "revision": answer.revision,
        "as_exported": answer_digest(answer.outcome, labels),
    } | ({"successors": [list(path) for path in successors]} if successors else {})


def batch(
    editor: Editor, request: NextRequest, review: FillRequest, out: Path | None = None
) -> list[dict[str, Any]]:
    """A queue's texts; or with a run to `review`, those that its final file would leave for a person."""
    if out:
        _require_new(editor, out)
    if review.run:
        if request.queues():
            raise UserError(f"A run chooses its own texts. Leave the queue or {argument('run')} out.")
        size = request.size(MOST_NEXT)
        state, answers, required = final_file.answers_for(editor.store, review, editor.listener)
        rows = review_rows(state, answers, final_file.fill(state, answers, required, editor.listener))
        if len(rows) > size:
            editor.listener.note(f"{len(rows):,} texts need review. These are the first {size:,}.")
        rows = rows[:size]
    elif review.answering.target() or review.answering.min_depth:
        raise UserError(
            f"A precision or a depth picks among a run's answers. Choose one with {argument('run')}."
        )
    else:
        rows = _from_queue(editor, request)
    if out and rows:
        _require_new(editor, out)
        write_sheet(editor.store, rows, out)
    return rows


def _require_new(editor: Editor, out: Path) -> None:
    """Even a blank sheet stays, as a colleague may have it open."""
    if out.is_file() or out.is_symlink():
        raise UserError(f"{out} exists, and may hold somebody's answers. Give the batch another name.")
    check_output(out, store=editor.store)


def review_rows(
    state: CollectionState, answers: Mapping[str, Prediction], filled: Mapping[int, export.Filled]
) -> list[dict[str, Any]]:
    rows = []
    for text in final_file.to_review(state, filled):
        listed = () if text.held_out or text.successors else answers[text.text].candidates or ()
        known = [candidate for candidate in listed if candidate.path in state.taxonomy]
        rows.append(batch_row(state, text, state.answers.get(text.id, OPEN), known) | {"chosen": True})
    return rows
