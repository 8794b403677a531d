"""Asking a collection's model for texts to label, a verdict's effect or its score. Torch is imported late."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from htc_core.collection.export import answer_digest
from htc_core.collection.state import Answer, CollectionState, Text
from htc_core.collection.store import Store
from htc_core.collection.tree import Named
from htc_core.collection.tree_edits import checked_verdict
from htc_core.domain.errors import UserError
from htc_core.domain.prediction import Candidate
from htc_core.domain.progress import Listener
from htc_core.domain.verdicts import VerdictKind
from htc_core.services.collections.editor import Editor
from htc_core.services.collections.run_texts import take_over_decisions
from htc_core.services.requests import Request
from htc_core.teaching.queues import Card, Queue, deal, drawn_cards
from htc_core.teaching.verdict_effect import VerdictEffect, effect_of

if TYPE_CHECKING:
    from htc_core.teaching.cached_encoder import CachedEncoder
    from htc_core.teaching.fitted_collection import FittedCollection

MOST_NEXT = 10_000
JUDGING = "Judging each label by the other texts"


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


def open_encoder(
    store: Store, device: str = "auto", keeps: bool = True, saved: Path | None = None
) -> "CachedEncoder":
    """`saved` is a copy of the collection's encoder, to open in its place."""
    from htc_core.teaching.cached_encoder import CachedEncoder

    return CachedEncoder(store.facts.settings.replacing(device=device), store.vector_file, keeps, saved)


def fit_now(store: Store, device: str, listener: Listener, saved: Path | None = None) -> "FittedCollection":
    from htc_core.teaching.fitted_collection import FittedCollection

    encoder = open_encoder(store, device, saved=saved)
    return FittedCollection(encoder, store.state(), tick=listener.tick("Encoding the texts"))


def next_texts(editor: Editor, request: NextRequest) -> list[dict[str, Any]]:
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


def preview_verdict(
    editor: Editor, phrase: str, kind: VerdictKind, label: Named | None, device: str = "auto"
) -> VerdictEffect:
    verdict = checked_verdict(editor.store.tree(), phrase, kind, label)
    return effect_of(verdict, fit_now(editor.store, device, editor.listener))


def score(store: Store, device: str, listener: Listener) -> dict[str, Any]:
    from htc_core.teaching.measures import learning_curve, running_score

    fitted = fit_now(store, device, listener)
    found, curve = running_score(fitted), learning_curve(fitted)
    if found.left_out:
        listener.warn(str(found))
    return {
        "examples": len(fitted.examples),
        "held_out": found.held_out,
        "left_out": found.left_out,
        "micro_f1": found.micro_f1 and found.micro_f1._asdict(),
        "exact_path_accuracy": found.exact_path_accuracy and found.exact_path_accuracy._asdict(),
        "curve": [{"examples": examples} | point._asdict() for examples, point in curve.points],
        "advice": curve.advice,
    }
