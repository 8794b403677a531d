"""Which of a collection's answers are a random sample, and what it would take to enlarge that."""

from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import Literal

import numpy as np

from htc_core.collection.random_order import next_drawn, random_order
from htc_core.collection.state import CollectionState, Text
from htc_core.domain.taxonomy import Paths
from htc_core.scoring.counts.sample import sample_size, size_to_halve

Basis = Literal["guess", "sample", "answers"]  # the model alone; with a random sample; (nearly) all answered
_SURELY_DRAWN = 4  # the rows of a text that the sample is expected to have


def _drawable(state: CollectionState, came_answered: Collection[int]) -> list[Text]:
    """In their random order. Texts that came with answers, and their copies, say nothing about the others."""
    labels = defaultdict[str, set[Paths | None]](set)
    for text in (state.texts[number] for number in came_answered if number in state.texts):
        labels[text.fingerprint].add(state.given(text))
    return [
        text
        for text in random_order(state)
        if state.given(text) is None or not (text.id in came_answered or len(labels[text.fingerprint]) == 1)
    ]


class RandomSample:
    """The first `size` texts of the `order`.

    A text that fills so many rows that any such sample would have it is known exactly, and is left out.
    """

    def __init__(self, state: CollectionState, came_answered: Collection[int]) -> None:
        self._state, texts = state, _drawable(state, came_answered)
        answered = np.array([state.given(text) is not None for text in texts], bool)
        size, copies = sample_size(answered), Counter(text.fingerprint for text in texts)
        frequent = np.array([copies[text.fingerprint] for text in texts]) * size >= _SURELY_DRAWN * len(texts)
        kept = ~(answered & frequent)
        self.order = [text for text, keep in zip(texts, kept, strict=True) if keep]
        self.answered, self.size = answered[kept], int(kept[:size].sum())
        if not self.answered[: self.size].any():
            self.size = 0
        self.basis: Basis = "answers" if self.size == len(self.order) else "sample" if self.size else "guess"
        self.gaps = int((~self.answered[: self.size]).sum())
        self.answers = self.size - self.gaps if self.basis == "sample" else 0

    @cached_property
    def more(self) -> int:
        """How many texts of the random queue would halve the intervals, or make a first sample."""
        if self.answered.all():
            return 0
        return len(next_drawn(self._state, self.order[: size_to_halve(self.answered, self.size)]))

    @cached_property
    def skipped(self) -> int:
        """The different texts of the sample that have been skipped."""
        return len(next_drawn(self._state, self.order[: self.size], skipped=True))
