"""A collection at one revision with the model fitted to it, and the queues that follow from the two."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
from torch import Tensor

from htc_core.collection.guides import examples_in, guiding_index
from htc_core.collection.state import CollectionState, Text
from htc_core.domain.progress import Tick, no_tick
from htc_core.domain.taxonomy import LabelPath
from htc_core.encoders.devices import one_thread_on_mps
from htc_core.fastfit.prototypes import unit
from htc_core.teaching import ordering
from htc_core.teaching.cached_encoder import CachedEncoder
from htc_core.teaching.fitted_model import FittedModel

# A refit learns from, and chooses among, a random sample of the pool. That bounds its time.
_MOST_TEXTS, _MOST_SCORES, _MOST_CHARACTERS = 4000, 3_000_000, 1_000_000
_MOST_PHRASES = 2000  # of the coding index, and guides
_SUITS = 0.5  # the probability of a new label that brings back a text that fitted none
_FRESH_TEXTS = 4  # by which it moves on with each answer, or soon only what was passed over would be left
_RESCORED = 1000  # of a label's likely texts, by the whole model
_ALIKE, _MOST_ALIKE = 0.9, 50  # the cosine of near-duplicates


def _sample(pool: list[Text], state: CollectionState) -> list[Text]:
    start = _FRESH_TEXTS * len(state.answers) % max(1, len(pool))
    pool = [*pool[start:], *pool[:start]][: min(_MOST_TEXTS, _MOST_SCORES // len(state.taxonomy))]
    return pool[: 1 + np.searchsorted(np.cumsum([len(text.text) for text in pool]), _MOST_CHARACTERS)]


class FittedCollection:
    def __init__(
        self,
        reader: CachedEncoder,
        state: CollectionState,
        ready: Collection[int] | None = None,
        tick: Tick = no_tick,
    ) -> None:
        """`ready` are the texts that have been encoded, where the others are not to be waited for."""
        state.tree.require_labels()
        self.state, self._ready = state, ready
        self.examples = {n: d for n, d in examples_in(state, "train", "dev").items() if self._has(n)}
        self.sample = _sample([text for text in state.pool if self._has(text.id)], state)
        texts = [text.text for text in self.sample]
        phrases = guiding_index(state).examples(_MOST_PHRASES)
        self.fit = FittedModel(reader, state.taxonomy, list(self.examples.values()), texts, tick, phrases)

    @property
    def is_whole(self) -> bool:
        """Whether every labelled text had been encoded."""
        return all(map(self._has, self.state.labelled))

    def _has(self, number: int) -> bool:
        return self._ready is None or number in self._ready

    def useful(self, count: int) -> list[Text]:
        """Returning texts come first, and duplicates of answered texts last."""
        fit, chosen = self.fit, []
        if texts := list(fit.pool):
            labelled = fit.vectors([document.text for document in fit.examples])
            rows = ordering.most_useful(fit.vectors(texts), ordering.doubts(fit, texts), labelled, count)
            chosen = [self.sample[row] for row in rows]
        returning = [text for text in self.returning if not text.held_out or text.id in self.state.answers]
        return list(dict.fromkeys([*returning, *chosen, *self._waiting[: 2 * count]]))[:count]

    @cached_property
    def returning(self) -> list[Text]:
        """Texts that fitted no label, and that one which was added since may suit."""
        state, tree = self.state, self.state.tree
        earlier = [
            number
            for number, answer in state.answers.items()
            if answer.outcome == "none" and answer.revision < tree.last_addition and self._has(number)
        ]
        added = np.array([tree.labels[tree.ids[path]].added for path in state.taxonomy])
        decoded = self.fit.decoded([state.texts[number].text for number in earlier])
        chances = (row for some in decoded for row in some.probabilities)
        suited = [
            number
            for number, row in zip(earlier, chances, strict=True)
            if row[added > state.answers[number].revision].max() >= _SUITS
        ]
        return [state.texts[number] for number in (*sorted(state.reopened), *suited) if self._has(number)]

    @cached_property
    def _waiting(self) -> list[Text]:
        return [text for text in self.state.waiting if not text.held_out and self._has(text.id)]

    @cached_property
    def _directions(self) -> Tensor:
        """Of the waiting texts."""
        state = self.state
        pile = [text for text in state.texts.values() if not text.held_out and self._has(text.id)]
        rows = [
            row
            for row, text in enumerate(pile)
            if text.id not in state.answers and text.id not in state.indexed
        ]
        return self.fit.reader.directions([text.text for text in pile], state.verdicts)[rows]

    @one_thread_on_mps()
    def likely(self, label: LabelPath, count: int) -> list[Text]:
        weight = self.fit.predictor.model.head.weight.cpu()
        nearness = self._directions @ (weight[self.fit.taxonomy.index(label)] - weight.mean(0))
        near = [self._waiting[row] for row in nearness.argsort(descending=True)[: max(count, _RESCORED)]]
        chances = self.fit.chances([text.text for text in near], label)
        return [near[row] for row in np.argsort(-chances, kind="stable")[:count]]

    def alike(self, texts: Sequence[Text]) -> list[list[Text]]:
        """Each one's near-duplicates that have no answer."""
        found = []
        for text, row in zip(
            texts, unit(self.fit.vectors([t.text for t in texts])) @ self._directions.T, strict=True
        ):
            near = (self._waiting[place] for place in np.flatnonzero(row.numpy() >= _ALIKE)[:_MOST_ALIKE])
            found.append([other for other in near if other.id != text.id])
        return found
