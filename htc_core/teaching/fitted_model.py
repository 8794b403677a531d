"""The fast fit on a collection's examples, and what it makes of other texts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from htc_core.datasets.splits import wants_several_paths
from htc_core.domain.documents import Document
from htc_core.domain.prediction import Candidate
from htc_core.domain.progress import Tick, no_tick
from htc_core.domain.recipe import OURS
from htc_core.domain.taxonomy import LabelPath, Taxonomy
from htc_core.domain.verdicts import Verdict, as_example
from htc_core.encoders.devices import one_thread_on_mps
from htc_core.explain.keywords import TOP_KEYWORDS, read_words, score_readings
from htc_core.explain.results import Mark
from htc_core.fastfit.fitting import fit
from htc_core.fastfit.snapshot import Snapshot, Wordings
from htc_core.inference.predictor import Predictor
from htc_core.scoring.candidates import candidates
from htc_core.scoring.decoding import Decoded, decode
from htc_core.scoring.tuning import initial_rule
from htc_core.teaching.cached_encoder import CachedEncoder

CANDIDATES = 5
_SCORES_AT_ONCE = 2_000_000  # texts times labels


class Suggestion(NamedTuple):
    paths: list[LabelPath]  # the model's answer
    candidates: list[Candidate]
    spans: list[list[int]]  # each word's start and end
    marks: list[Mark]  # the words that are kept for the answer
    keywords: list[str]  # the strongest of them


class FittedModel:
    """Depends on its arguments alone, and not on the order of the examples. It never changes."""

    @one_thread_on_mps()
    def __init__(
        self,
        reader: CachedEncoder,
        taxonomy: Taxonomy,
        examples: Sequence[Document],
        pool: Sequence[str],
        tick: Tick = no_tick,
        phrases: Sequence[Document] = (),
    ) -> None:
        """The `phrases` of a coding index teach every fit, whichever examples it goes without."""
        self.reader, self.taxonomy, self.examples, self.pool = reader, taxonomy, examples, pool
        verdicts, several = taxonomy.verdicts, wants_several_paths(examples)
        self.phrases, examples = phrases, [*examples, *phrases]
        snapshot = Snapshot(
            taxonomy,
            Wordings.of(taxonomy, lambda wordings: reader.tokens(wordings, verdicts)),
            reader.tokens([as_example(d.text, d.labels, verdicts) for d in examples], verdicts),
            [document.labels for document in examples],
            reader.tokens(pool, verdicts),
            several,
        )
        model = reader.model_for(taxonomy)
        spelling = fit(model, snapshot, lambda: reader.vectors(snapshot.texts, tick))
        weights = snapshot.vote_weight if reader.reads else 1, spelling.share if spelling else 0
        rule = initial_rule(examples, taxonomy, several, OURS, *weights, seen_only=False)
        with torch.no_grad():
            self.predictor = Predictor(model, taxonomy, rule, model.label_vectors(), spelling)

    def with_examples(self, examples: Sequence[Document], tick: Tick = no_tick) -> "FittedModel":
        return FittedModel(self.reader, self.taxonomy, examples, self.pool, tick, self.phrases)

    def obeying(self, verdicts: Sequence[Verdict]) -> "FittedModel":
        return FittedModel(
            self.reader, self.taxonomy.obeying(verdicts), self.examples, self.pool, phrases=self.phrases
        )

    def vectors(self, texts: Sequence[str]) -> torch.Tensor:
        return self.reader.vectors(self.reader.tokens(texts, self.taxonomy.verdicts))

    def decoded(self, texts: Sequence[str]) -> Iterator[Decoded]:
        """Some texts at a time, so that a large tree needs little memory."""
        predictor, size = self.predictor, max(1, _SCORES_AT_ONCE // len(self.taxonomy))
        for start in range(0, len(texts), size):
            tokens = self.reader.tokens(texts[start : start + size], self.taxonomy.verdicts)
            logits = predictor.logits(tokens, self.reader.vectors(tokens))
            yield decode(logits, self.taxonomy, predictor.rule)

    def answers(self, texts: Sequence[str]) -> list[list[LabelPath]]:
        return [paths for some in self.decoded(texts) for paths in some.paths]

    def chances(self, texts: Sequence[str], label: LabelPath) -> np.ndarray:
        columns = (some.probabilities[:, self.taxonomy.index(label)].copy() for some in self.decoded(texts))
        return np.concatenate([np.zeros(0), *columns])

    def suggestions(self, texts: Sequence[str], among: Sequence[Sequence[LabelPath]]) -> list[Suggestion]:
        """Where `among` has labels for a text, its candidates are those and no others."""
        predictor, taxonomy = self.predictor, self.taxonomy
        found: list[tuple[list[LabelPath], list[Candidate]]] = []
        for some in self.decoded(texts):
            best = candidates(some, taxonomy, predictor.rule, CANDIDATES)
            for row, answer, listed in zip(some.probabilities, some.paths, best, strict=True):
                if allowed := sorted(among[len(found)], key=lambda path: -row[taxonomy.index(path)]):
                    answer = allowed[:1]
                    listed = [
                        Candidate(path, taxonomy.codes.get(path), round(float(row[taxonomy.index(path)]), 4))
                        for path in allowed
                    ]
                found.append((answer, listed))
        if not texts:
            return []
        tokens, gamma = self.reader.tokens(texts, self.taxonomy.verdicts), predictor.settings.gamma
        readings = [read_words(predictor, *one) for one in zip(texts, tokens, strict=True)]
        scored = score_readings(predictor, texts, readings, (answer for answer, _ in found))
        return [
            Suggestion(*one, words.spans.tolist(), words.marks(gamma), words.top_words(gamma, TOP_KEYWORDS))
            for one, words in zip(found, scored, strict=True)
        ]
