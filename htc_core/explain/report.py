"""One document as a model reads it. The page, its download and `htc explain` all show this report."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from htc_core.domain.documents import Document
from htc_core.domain.progress import Tick, no_tick
from htc_core.domain.taxonomy import LabelPath, with_ancestors
from htc_core.encoders.message.reading import message_of
from htc_core.explain.answer import ModelAnswer
from htc_core.explain.attribution import integrated_gradients
from htc_core.explain.causes import reason
from htc_core.explain.function_words import is_function_word
from htc_core.explain.keywords import Reading, WordScores, read_words, score_readings
from htc_core.explain.lending import Lending, lending
from htc_core.explain.results import Draw, Explanation, LabelWords, PathCause, Word
from htc_core.explain.words import delete_words, occurrences
from htc_core.inference.predictor import Predictor, Scores

Positions = tuple[int, ...]  # of words in the text, in order

_BATCH_TOKENS = 600  # between two ticks
_EFFECT_TOKENS = 5000  # about a second's reading on a CPU
_EFFECT_WORDS = (12, 60)
_RANKING_STEPS = 4
_REMEMBERED = 200


class WordEffect(NamedTuple):
    word: str
    positions: Positions  # all its occurrences
    without: ModelAnswer


class DocumentReport:
    """Each part is worked out when it is first asked for."""

    def __init__(
        self, predictor: Predictor, document: Document, scores: Scores | None = None, row: int = 0
    ) -> None:
        """`scores` saves reading the text again, where it was one `row` of a batch."""
        self.predictor, self.document, self.text = predictor, document, document.text
        scores = scores or predictor.completed(predictor.score([self.text]))
        self.answer = self._answer(scores, row)
        self.vector = scores.vectors[row]
        self._reading: Reading = read_words(predictor, self.text, scores.tokens[row])
        self.passes_over = scores.tokens[row].text != self.text  # markup, a greeting or a signature
        self.spans = self._reading.words.spans
        self._batch = max(1, _BATCH_TOKENS // max(1, len(self._reading.ids)))
        self._without: dict[Positions, ModelAnswer] = {}
        self._lendings: dict[tuple[int, LabelPath], Lending] = {}

    def _answer(self, scores: Scores, row: int) -> ModelAnswer:
        return ModelAnswer(
            self.predictor.taxonomy,
            self.predictor.rule,
            scores.predictions[row],
            scores.probabilities[row],
            scores.logits.of(row),
            self.document.labels,
        )

    @cached_property
    def places(self) -> dict[str, Positions]:
        """Where each different word stands."""
        return {word: tuple(where) for word, where in occurrences(self.text, self.spans).items()}

    @cached_property
    def different_words(self) -> list[str]:
        """Those that the model reads, without punctuation."""
        return [word for word in self.places if any(map(str.isalnum, message_of(word)))]

    @cached_property
    def function_words(self) -> set[str]:
        return {word for word in self.different_words if is_function_word(word, self.text)}

    def words(self, paths: Iterable[LabelPath], draw: Draw | None = None, lift: bool = True) -> WordScores:
        return score_readings(self.predictor, [self.text], [self._reading], [paths], draw, lift)[0]

    def text_without(self, positions: Positions) -> str:
        return delete_words(self.text, self.spans[list(positions)])

    def without(self, groups: Sequence[Positions], tick: Tick = no_tick) -> list[ModelAnswer]:
        """The whole model's answer once each group of words is really deleted."""
        if len(self._without) > _REMEMBERED:
            self._without = {}
        known = self._without
        known[()] = self.answer
        new = [group for group in dict.fromkeys(groups) if group not in known]
        for start in range(0, len(new), self._batch):
            tick(start / len(new))
            batch = new[start : start + self._batch]
            scores = self.predictor.completed(self.predictor.score(list(map(self.text_without, batch))))
            known.update((group, self._answer(scores, row)) for row, group in enumerate(batch))
        return [known[group] for group in groups]

    def effects(self, paths: Sequence[LabelPath], tick: Tick = no_tick) -> list[WordEffect]:
        """For every word of a short text, and for those of a long one that are likeliest to move `paths`."""
        words = self.different_words
        most = int(np.clip(_EFFECT_TOKENS // max(1, len(self._reading.ids)), *_EFFECT_WORDS))
        if len(words) > most:
            scores = self._promise(paths)
            summed = np.array([scores[list(self.places[word])].sum(0) for word in words])
            ranks = np.argsort(np.argsort(-summed, axis=0, kind="stable"), axis=0) + 1.0
            ranks[:, len(paths) :] *= 3  # a rival's words get a third as many turns
            words = [words[index] for index in np.argsort(ranks.min(1), kind="stable")[:most]]
        groups = [self.places[word] for word in words]
        return list(map(WordEffect, words, groups, self.without(groups, tick)))

    def telling(self, effects: Iterable[WordEffect], label: LabelPath) -> list[WordEffect]:
        """Without the function words, unless deleting one decides whether the label is given."""
        given = self.answer.gives(label)
        return [e for e in effects if e.word not in self.function_words or e.without.gives(label) != given]

    def _promise(self, paths: Sequence[LabelPath]) -> np.ndarray:
        """(words, columns): a score for each path, and then for each rival where keywords vote."""
        if not self.predictor.settings.votes:
            return self._gradients
        rivals = sorted(self.answer.runners_up(with_ancestors(paths), 1))
        return np.stack([self.words([path]).ranking for path in (*paths, *rivals)], axis=1)

    @cached_property
    def _gradients(self) -> np.ndarray:
        found = integrated_gradients(self.predictor, self.text, self.answer.paths[0], steps=_RANKING_STEPS)
        return np.abs(found)[:, None]

    def lending(self, position: int, label: LabelPath) -> Lending:
        if (position, label) not in self._lendings:
            self._lendings[position, label] = lending(self.predictor, self._reading, position, label)
        return self._lendings[position, label]

    def explanation(self, effects: bool = False) -> Explanation:
        """For the gold labels, or for the predicted ones where the document has none."""
        gamma, taxonomy = self.predictor.settings.gamma, self.predictor.taxonomy
        found = self.words(self.document.labels or self.answer.paths)
        kept = np.flatnonzero((found.scores > gamma).any(1)).tolist() if effects else []
        same = {position: where for where in self.places.values() for position in where} if kept else {}
        answers = self.without([group for position in kept for group in ((position,), same[position])])
        trials = dict(zip(kept, zip(answers[::2], answers[1::2], strict=True), strict=True))

        def word(label: LabelPath, position: int, span: list[int], score: float) -> Word:
            after = trials.get(position, ()) if score > gamma else ()
            return Word(
                span[0], span[1], score, score > gamma, *(round(a.probability(label), 4) for a in after)
            )

        spans = self.spans.tolist()
        labels = [
            LabelWords(
                label,
                label in taxonomy,
                [word(label, position, spans[position], score) for position, score in enumerate(column)],
                taxonomy.codes.get(label),
                round(self.answer.probability(label), 4),
            )
            for label, column in zip(found.labels, found.scores.T.tolist(), strict=True)
        ]
        return Explanation(self.text, "gold" if self.document.labels else "predicted", labels, self._causes())

    def _causes(self) -> list[PathCause]:
        answer, taxonomy = self.answer, self.predictor.taxonomy
        return [
            PathCause(
                path,
                taxonomy.codes.get(path),
                outcome,
                round(answer.probability(path), 4),
                reason(answer, path, taxonomy.names.short),
            )
            for path, outcome in (answer.outcomes.items() if answer.paths else ())
        ]


def reports(predictor: Predictor, documents: Iterable[Document]) -> Iterator[DocumentReport]:
    """The texts are read in batches."""
    ahead, remaining = itertools.tee(documents)
    for scores in predictor.score_chunks(document.text for document in ahead):
        for row in range(len(scores.predictions)):
            yield DocumentReport(predictor, next(remaining), scores, row)
