"""Keeping a collection's model and queues fresh in the background, while people label."""

import threading
import time
import uuid
from typing import TYPE_CHECKING, NamedTuple

from htc_core.collection.state import OPEN, CollectionState, Text
from htc_core.collection.store import Store
from htc_core.domain.errors import UserError, first_line
from htc_core.domain.progress import Tick
from htc_core.runs.workspace import Workspace
from htc_core.services.collections import fast_fit
from htc_core.teaching.queues import Card, Queue, cards_for, deal
from htc_core.teaching.running_score import RunningScore

if TYPE_CHECKING:
    from htc_core.teaching.cached_encoder import CachedEncoder
    from htc_core.teaching.fitted_collection import FittedCollection

DECK = 100  # texts that a page holds, so that it never waits for the next
_FIRST_TEXTS, _BATCH = 192, 64
_ENCODING_SECONDS = 2.0  # between two refits, or half as long as the last one took
_UNWATCHED_SECONDS, _UNWANTED_SECONDS = 120, 20


class Deck(NamedTuple):
    id: str
    state: CollectionState
    cards: list[Card]
    fitted: "FittedCollection"


class Refitter:
    """One for each collection, shared by all its visitors. It works only while somebody is watching."""

    def __init__(self, store: Store, workspace: Workspace) -> None:
        self.store, self._keeps = store, not workspace.read_only
        self.fitted: FittedCollection | None = None
        self.score: RunningScore | None = None  # until the first fit has been scored
        self.encoded, self.failure = 0.0, ""  # the share of the texts; why the work has ended
        self.prepared = 0.0  # the share of the labels' wordings that the first fit has encoded
        self.judged = 0.0  # and of the labels that the search for suspects has been through
        self._reader: CachedEncoder | None = None
        self._opening = threading.Lock()
        self._ready: set[int] = set()
        self._decks: dict[Queue, Deck] = {}
        self._wanted: dict[Queue, float] = {}
        self._watched = time.monotonic()
        self._lock, self._thread = threading.Lock(), threading.Thread()

    def reader(self) -> "CachedEncoder":
        with self._opening:
            self._reader = self._reader or fast_fit.open_encoder(self.store, keeps=self._keeps)
        return self._reader

    def watch(self) -> None:
        with self._lock:
            self._watched = time.monotonic()
            if not (self._thread.is_alive() or self.failure):
                self._thread = threading.Thread(target=self._work, name="htc-refitter", daemon=True)
                self._thread.start()

    def stop(self) -> None:
        self._watched = -_UNWATCHED_SECONDS
        if self._thread.is_alive():
            self._thread.join()

    def deck(self, queue: Queue) -> Deck | None:
        """The latest, at once. None until there is one."""
        self._wanted[queue] = time.monotonic()
        self.watch()
        return self._decks.get(queue)

    def card(self, deck: Deck, number: int) -> Card | None:
        """For one text, by the model that dealt the deck, and with the answer that it has now."""
        if (text := deck.state.texts.get(number)) is None:
            return None
        dealt = [card for card in deck.cards if card.text == text]
        (card,) = dealt or _with_alike(deck.fitted, cards_for(deck.state, deck.fitted.fit, [text]))
        return card._replace(answer=self.store.answers([number]).get(number, OPEN))

    def freshly_fitted(self) -> "FittedCollection":
        """Waits for a fit to the collection as it is now."""
        revision = self.store.revision()
        while not (self.fitted and self.fitted.state.revision >= revision):
            self.store.tree().require_labels()
            self.watch()
            if self.failure:
                raise UserError(self.failure)
            time.sleep(0.05)
        return self.fitted

    def wholly_fitted(self, tick: Tick) -> "FittedCollection":
        """Waits until every labelled text has been read as well."""
        while not (self.fitted and self.freshly_fitted().is_whole):
            self.watch()
            if self.failure:
                raise UserError(self.failure)
            tick(self.encoded)
            time.sleep(0.2)
        return self.fitted

    def _work(self) -> None:
        try:
            self._follow(self.reader())
        except UserError as error:
            self.failure = error.message
        except Exception as error:
            self.failure = f"The model could not be fitted ({first_line(error)}). Your labels are safe."
            raise

    def _follow(self, reader: "CachedEncoder") -> None:
        from htc_core.teaching.fitted_collection import FittedCollection
        from htc_core.teaching.measures import running_score

        state, unread, fitted_with, seconds = None, list[Text](), 0, 0.0
        while time.monotonic() - self._watched < _UNWATCHED_SECONDS:
            if state is None or state.revision != self.store.revision():
                unread = self._unread(state := self.store.state())
            if not state.tree.ids:
                time.sleep(0.1)
                continue
            if not (self.fitted or self._decks or (reader.file and reader.file.exists())):
                first = {text.id for text in unread[-_FIRST_TEXTS:]}
                self._deal(FittedCollection(reader.without_reading(), state, first), only="useful")
            self._encode(reader, state, unread, max(_ENCODING_SECONDS, seconds / 2))
            began = time.monotonic()
            grown = len(self._ready) > (2 * fitted_with if unread else fitted_with)
            if refit := (self.fitted is None or self.fitted.state is not state or grown):
                fitted_with, self.fitted = (
                    len(self._ready),
                    FittedCollection(reader, state, set(self._ready), self._preparing),
                )
            if self.fitted:
                self._deal(self.fitted)
                self.score = running_score(self.fitted) if refit else self.score
            seconds = time.monotonic() - began
            time.sleep(0 if unread else 0.1)

    def _preparing(self, share: float) -> None:
        self.prepared = share

    def _judging(self, share: float) -> None:
        self.judged = share

    def _unread(self, state: CollectionState) -> list[Text]:
        """The last is read first: enough to start on, then the labelled texts, then the rest."""
        labelled = (state.texts[number] for number in state.labelled)
        order = dict.fromkeys([*state.pool[:_FIRST_TEXTS], *labelled, *state.texts.values()])
        return [text for text in reversed(order) if text.id not in self._ready]

    def _encode(
        self, reader: "CachedEncoder", state: CollectionState, unread: list[Text], seconds: float
    ) -> None:
        end = time.monotonic() + seconds
        while unread and time.monotonic() < end:
            batch = [unread.pop() for _ in range(min(_BATCH, len(unread)))]
            reader.vectors(reader.tokens([text.text for text in batch], state.verdicts))
            self._ready.update(text.id for text in batch)
        self.encoded = 1 - len(unread) / max(1, len(state.texts))

    def _deal(self, fitted: "FittedCollection", only: str = "") -> None:
        for queue, asked in list(self._wanted.items()):
            earlier = self._decks.get(queue)
            if time.monotonic() - asked > _UNWANTED_SECONDS:
                del self._wanted[queue]
                self._decks.pop(queue, None)
            elif only in ("", queue.kind) and _is_due(queue, earlier, fitted):
                cards = _with_alike(fitted, deal(fitted, queue, DECK, self._judging))
                self._decks[queue] = Deck(uuid.uuid4().hex, fitted.state, cards, fitted)


def _with_alike(fitted: "FittedCollection", cards: list[Card]) -> list[Card]:
    alike = fitted.alike([card.text for card in cards])
    return [
        card._replace(alike=texts if card.suggestion else ())
        for card, texts in zip(cards, alike, strict=True)
    ]


def _is_due(queue: Queue, earlier: Deck | None, now: "FittedCollection") -> bool:
    """Suspects take a fit for each fold, so answers alone renew their deck only once it is used up."""
    if earlier and earlier.fitted is now:
        return False
    if queue.kind != "suspects":
        return True
    if earlier is None or not now.is_whole:
        return now.is_whole
    state, before = now.state, earlier.state
    if state.tree is not before.tree or state.texts is not before.texts or state.verdicts != before.verdicts:
        return True
    return all(state.answers.get(card.text.id) != card.answer for card in earlier.cards)
