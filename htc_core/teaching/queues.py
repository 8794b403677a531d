"""Which texts each queue holds. The page, the command and Python all deal from here."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from htc_core.collection import database
from htc_core.collection.random_order import next_drawn, random_order
from htc_core.collection.state import OPEN, Answer, CollectionState, Text
from htc_core.collection.store import Store
from htc_core.collection.text_edits import HELD_OUT_ONE_IN
from htc_core.domain.documents import text_key
from htc_core.domain.progress import Tick, no_tick
from htc_core.domain.taxonomy import LabelPath
from htc_core.teaching.suspects import doubted_texts

if TYPE_CHECKING:
    from htc_core.teaching.fitted_collection import FittedCollection
    from htc_core.teaching.fitted_model import FittedModel, Suggestion

QueueKind = Literal["useful", "likely", "search", "suspects", "sent", "split", "random", "skipped"]


class Queue(NamedTuple):
    kind: QueueKind = "useful"
    label: LabelPath = ()
    search: str = ""

    @property
    def blind(self) -> bool:
        """Whether its texts are drawn at random, and so come with no suggestion."""
        return self.kind in ("random", "skipped")


class Card(NamedTuple):
    text: Text
    answer: Answer  # as it was when the card was made
    suggestion: "Suggestion | None"  # None for a text that was drawn at random
    doubt: float = 0.0  # of a suspect
    alike: Sequence[Text] = ()  # its near-duplicates, which only a page asks for


def deal(fitted: "FittedCollection", queue: Queue, count: int, tick: Tick = no_tick) -> list[Card]:
    state = fitted.state
    match queue.kind:
        case "suspects":
            return [
                cards_for(state, judge, [text])[0]._replace(doubt=doubt)
                for text, doubt, judge in doubted_texts(fitted, tick)[:count]
            ]
        case "random" | "skipped":
            return drawn_cards(state, queue, count)
        case "likely":
            texts = fitted.likely(queue.label, count) if queue.label in state.taxonomy else []
        case "search":
            texts = _searched(state, queue.search, count)
        case "sent":
            texts = [text for text in state.waiting if text.sent and not text.held_out][:count]
        case "split":
            texts = state.split_texts[:count]
        case "useful":
            texts = in_order(fitted, count)
    return cards_for(state, fitted.fit, texts)


def drawn_cards(state: CollectionState, queue: Queue, count: int) -> list[Card]:
    texts = next_drawn(state, random_order(state), skipped=queue.kind == "skipped")[:count]
    return [Card(text, state.answers.get(text.id, OPEN), None) for text in texts]


def cards_for(state: CollectionState, fit: "FittedModel", texts: list[Text]) -> list[Card]:
    shown = [text for text in texts if not text.held_out]
    suggestions = iter(fit.suggestions([text.text for text in shown], [*map(state.successors, shown)]))
    return [
        Card(text, state.answers.get(text.id, OPEN), None if text.held_out else next(suggestions))
        for text in texts
    ]


def split_size(store: Store) -> int:
    """How many texts the queue of split labels holds, without reading the whole collection."""
    query = (
        "SELECT count(*) FROM documents WHERE successors IS NOT NULL "
        "AND EXISTS (SELECT 1 FROM json_each(successors) JOIN labels ON labels.id = value)"
    )
    with database.transaction(store.file) as db:
        return db.execute(query).fetchone()[0]


def _held_out_next(state: CollectionState, count: int) -> list[Text]:
    """In their random order, with duplicates last."""
    seen = {state.texts[number].fingerprint for number in state.answers}
    texts, twins = list[Text](), list[Text]()
    for text in state.waiting:
        if text.held_out:
            (twins if text.fingerprint in seen else texts).append(text)
            seen.add(text.fingerprint)
    return [*texts, *twins][:count]


def _searched(state: CollectionState, words: str, count: int) -> list[Text]:
    """Those with no answer first. A held-out text must not be chosen, so it is found only once decided."""
    key = text_key(words)
    found = (
        text
        for text in state.texts.values()
        if not text.held_out or state.answers.get(text.id, OPEN).outcome in ("labelled", "none")
        if key in text_key(text.text)
    )
    return sorted(found, key=lambda text: text.id in state.answers)[:count]


def in_order(fitted: "FittedCollection", count: int) -> list[Text]:
    """The most useful texts, and in every tenth place a held-out one."""
    useful, blind = fitted.useful(count), _held_out_next(fitted.state, count)
    mixed, answered = list[Text](), len(fitted.state.answers)
    while (useful or blind) and len(mixed) < count:
        answered += 1
        mixed.append((blind if blind and (answered % HELD_OUT_ONE_IN == 0 or not useful) else useful).pop(0))
    return mixed
