"""All that a collection's counts rest on: each text's answer or probabilities, and the random sample."""

import zlib
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from htc_core.collection.export import Filled
from htc_core.collection.state import CollectionState, Text
from htc_core.domain.progress import Tick, no_tick, part
from htc_core.domain.taxonomy import Paths
from htc_core.scoring.counts.columns import Columns
from htc_core.scoring.counts.estimate import Counted, Evidence, count_pile
from htc_core.teaching.counts.random_sample import RandomSample
from htc_core.teaching.fitted_collection import FittedCollection
from htc_core.teaching.fitted_model import FittedModel

_FOLDS = 4


def _given(state: CollectionState, text: Text) -> Filled | None:
    """As in the final file, a person's answer comes before the index's."""
    if (paths := state.given(text)) is not None:
        return Filled("person", paths)
    if text.id in state.indexed:
        return Filled("index", (state.tree.index.labels[state.texts.copy_keys[text.id]],))
    return None


def _read(
    fit: FittedModel, columns: Columns, texts: Sequence[Text], tick: Tick
) -> tuple[csr_array, list[Paths]]:
    """Each text's probabilities, and its answer."""
    places = {text: place for place, text in enumerate(dict.fromkeys(text.text for text in texts))}
    fit.reader.vectors(fit.reader.tokens([*places], fit.taxonomy.verdicts), tick)
    parts, answers = [csr_array((0, len(columns)))], list[Paths]()
    for decoded in fit.decoded([*places]):
        parts.append(columns.of_probabilities(decoded))
        answers += map(tuple, decoded.paths)
    rows = [places[text.text] for text in texts]
    return vstack(parts, "csr")[rows], [answers[row] for row in rows]


def _read_unseen(
    fitted: FittedCollection, columns: Columns, texts: Sequence[Text], tick: Tick
) -> tuple[csr_array, list[Paths]]:
    """By cross-fitting. A model that had learned from the sample would seem to need no correction."""
    keys = fitted.state.texts.copy_keys
    folds = np.array([zlib.crc32(keys[text.id].encode()) % _FOLDS for text in texts])
    parts, answers = [], list[Paths]()
    for fold in range(_FOLDS):
        tick(fold / _FOLDS)
        own = [texts[row] for row in np.flatnonzero(folds == fold).tolist()]
        others = FittedCollection(fitted.fit.reader, fitted.state, keys.keys() - {text.id for text in own})
        probabilities, found = _read(others.fit, columns, own, no_tick)
        parts.append(probabilities)
        answers += found
    rows = np.argsort(np.argsort(folds, kind="stable"))
    return vstack(parts, "csr")[rows], [answers[row] for row in rows]


class Census:
    """Its rows are the collection's texts, in the order of their ids."""

    def __init__(
        self, fitted: FittedCollection, came_answered: Collection[int], tick: Tick = no_tick
    ) -> None:
        self.fit, self.state = fitted.fit, (state := fitted.state)
        self.taxonomy, self.texts = state.taxonomy, [state.texts[number] for number in sorted(state.texts)]
        self.sample = sample = RandomSample(state, came_answered)
        columns, given = Columns(state.taxonomy), [_given(state, text) for text in self.texts]
        order = np.searchsorted(sorted(state.texts), [text.id for text in sample.order])
        corrects = sample.basis == "sample"

        asked = order if corrects else order[~sample.answered]
        texts = [self.texts[row] for row in asked]
        probabilities, answers = _read(self.fit, columns, texts, part(tick, 0, 0.5))
        guessed = {
            row: Filled("model", paths, float(probabilities[place, state.taxonomy.index(paths[0])]))
            for place, (row, paths) in enumerate(zip(asked.tolist(), answers, strict=True))
        }
        self.filled = [one or guessed[row] for row, one in enumerate(given)]
        if corrects and any(text.id in fitted.examples for text in texts):
            probabilities, answers = _read_unseen(fitted, columns, texts, part(tick, 0.5, 1))
        judged = zip((given[row] for row in order[: sample.size if corrects else 0]), answers, strict=False)
        self.right = sum({*self.taxonomy.gold_for(one.paths, ours)} == {*ours} for one, ours in judged if one)

        spread = csr_array((np.ones(len(asked)), (asked, np.arange(len(asked)))), (len(given), len(asked)))
        one_path = self.fit.predictor.rule.mode == "best_path" and all(len(f.paths) < 2 for f in self.filled)
        known = columns.of_answers(one and one.paths for one in given)
        self.pile = Evidence(columns, known, spread @ probabilities, order, sample.size, one_path)

    @cached_property
    def whole(self) -> Counted:
        return count_pile(self.pile)

    @cached_property
    def _members(self) -> csr_array:
        return self.pile.columns.of_answers(one.paths for one in self.filled).T.tocsr()

    def rows_of(self, column: int) -> list[int]:
        """Those whose answer lies there: people's and the index's first, then the model's surest."""
        rows = np.sort(self._members[[column]].indices).tolist()
        return sorted(
            rows, key=lambda row: (self.filled[row].source == "model", -(self.filled[row].probability or 0))
        )
