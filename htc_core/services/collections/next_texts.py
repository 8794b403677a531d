"""What to label next in a collection, and how good its model is. Torch is imported once one is fitted."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from htc_core.collection.state import OPEN, CollectionState, Text
from htc_core.collection.store import Store
from htc_core.collection.text_edits import HELD_OUT_ONE_IN
from htc_core.domain.documents import text_key
from htc_core.domain.errors import UserError
from htc_core.domain.progress import Listener
from htc_core.services.requests import Request

if TYPE_CHECKING:
    from htc_core.teaching.cached_encoder import CachedEncoder
    from htc_core.teaching.fitted_collection import FittedCollection
    from htc_core.teaching.fitted_model import FittedModel

MOST_NEXT = 10_000


class NextRequest(Request):
    count: int = 50
    label: str | Sequence[str] | None = None
    search: str | None = None
    suspects: bool = False
    device: str = "auto"


def open_reader(store: Store, device: str = "auto", keeps: bool = True) -> "CachedEncoder":
    from htc_core.teaching.cached_encoder import CachedEncoder

    return CachedEncoder(store.facts.settings.replacing(device=device), store.vector_file, keeps)


def _fitted(store: Store, state: CollectionState, device: str, listener: Listener) -> "FittedCollection":
    from htc_core.teaching.fitted_collection import FittedCollection

    return FittedCollection(open_reader(store, device), state, tick=listener.tick("Encoding the texts"))


def held_out_next(state: CollectionState, count: int) -> list[Text]:
    """In their random order, with duplicates last."""
    seen = {state.texts[number].fingerprint for number in state.answers}
    texts, twins = list[Text](), list[Text]()
    for text in state.waiting:
        if text.held_out:
            (twins if text.fingerprint in seen else texts).append(text)
            seen.add(text.fingerprint)
    return [*texts, *twins][:count]


def searched(state: CollectionState, words: str, count: int) -> list[Text]:
    """Those with no answer first. A held-out text is never found, as it must not be chosen."""
    key = text_key(words)
    found = (text for text in state.texts.values() if not text.held_out and key in text_key(text.text))
    return sorted(found, key=lambda text: text.id in state.answers)[:count]


def in_order(fitted: "FittedCollection", count: int) -> list[Text]:
    """The most useful texts, and in every tenth place a held-out one."""
    useful, blind = fitted.useful(count), held_out_next(fitted.state, count)
    mixed, answered = list[Text](), len(fitted.state.answers)
    while (useful or blind) and len(mixed) < count:
        answered += 1
        mixed.append((blind if blind and (answered % HELD_OUT_ONE_IN == 0 or not useful) else useful).pop(0))
    return mixed


def next_texts(store: Store, request: NextRequest, listener: Listener) -> list[dict[str, Any]]:
    count, state = request.count, store.state()
    if not 1 <= count <= MOST_NEXT:
        raise UserError(f"The count cannot be {count}. Ask for 1 to {MOST_NEXT:,} texts.")
    if sum(map(bool, (request.label, request.search, request.suspects))) > 1:
        raise UserError("Choose one queue: a label's texts, a search, or the suspects.")
    label = state.tree.paths[state.tree.find(request.label)] if request.label else None
    if not (state.waiting or request.search or request.suspects):
        listener.note("No text is waiting for a label. Add a file of texts.")
        return []
    fitted = _fitted(store, state, request.device, listener)
    if request.suspects:
        suspects = fitted.suspects(listener.tick("Looking for wrong labels"))
        return [row for text, fit in suspects[:count] for row in _rows(state, fit, [text])]
    if label or request.search:
        texts = fitted.likely(label, count) if label else searched(state, request.search or "", count)
    else:
        texts = in_order(fitted, count)
    return _rows(state, fitted.fit, texts)


def _rows(state: CollectionState, fit: "FittedModel", texts: list[Text]) -> list[dict[str, Any]]:
    rows = []
    for text, suggestion in zip(texts, fit.suggestions([text.text for text in texts]), strict=True):
        answer, listed = state.answers.get(text.id, OPEN), [] if text.held_out else suggestion.candidates
        rows.append(
            {
                "id": text.id,
                "text": text.text,
                "candidates": [entry._asdict() | {"path": list(entry.path)} for entry in listed],
                "held_out": text.held_out,
                "labels": [list(path) for path in state.tree.paths_of(answer.labels)],
                "revision": answer.revision,
            }
        )
    return rows


def score(store: Store, device: str, listener: Listener) -> dict[str, Any]:
    from htc_core.teaching.measures import learning_curve, running_score

    fitted = _fitted(store, store.state(), device, listener)
    (size, estimate), curve = running_score(fitted), learning_curve(fitted)
    return {
        "examples": len(fitted.examples),
        "held_out": size,
        "micro_f1": estimate and estimate._asdict(),
        "curve": [{"examples": examples} | point._asdict() for examples, point in curve.points],
        "advice": curve.advice,
    }
