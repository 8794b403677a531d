"""Whether a ranking of words is true to the model: delete its top words, and see what the model says."""

import itertools
import math
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from htc_core.domain.documents import Document
from htc_core.domain.errors import UserError
from htc_core.domain.progress import Tick, no_tick
from htc_core.domain.taxonomy import LabelPath, with_ancestors
from htc_core.explain.attribution import integrated_gradients
from htc_core.explain.keywords import read_words, score_words
from htc_core.explain.trust import SHARES, VERDICT_SHARE, Curves, Faithfulness
from htc_core.explain.words import delete_words
from htc_core.inference.predictor import Predictor

_BATCH = 16
_QUICK_TOKENS = 5000  # a few seconds' reading on a CPU
_QUICK_DOCUMENTS = (30, 150)

Ranker = Callable[[str, LabelPath], np.ndarray]  # a score for each word that the model reads


class FaithfulnessCase(NamedTuple):
    text: str
    ranked: np.ndarray  # the words' spans, the top word first
    path: LabelPath
    probability: float  # of the path, on the whole text


def quick_check(predictor: Predictor, documents: Sequence[Document], tick: Tick = no_tick) -> Faithfulness:
    """The generator against chance, at the one share that the verdict rests on."""
    fewest, most = _QUICK_DOCUMENTS
    texts = predictor.tokenizer([document.text for document in documents[:most]])
    length = np.mean([min(len(text), predictor.tokenizer.capacity) + 2 for text in texts])
    size = int(np.clip(_QUICK_TOKENS / length, fewest, most))
    return measure(predictor, documents, size, tick, ("generator", "random"), (VERDICT_SHARE,))


def measure(
    predictor: Predictor,
    documents: Sequence[Document],
    size: int,
    tick: Tick = no_tick,
    methods: Sequence[str] = ("generator", "integrated_gradients", "random"),
    shares: Sequence[float] = SHARES,
) -> Faithfulness:
    """On a seeded sample of `size` documents, for the deepest label of the best predicted path."""
    if not predictor.settings.has_generator:
        raise UserError("This run has no generator, so it has no keywords to test. Choose another run.")
    random = np.random.default_rng(0)
    rankers: dict[str, Ranker] = {
        "generator": lambda text, path: score_words(predictor, text, [path]).ranking,
        "integrated_gradients": lambda text, path: integrated_gradients(predictor, text, path),
        "random": lambda text, _: random.random(len(read_words(predictor, text).words)),
    }
    seconds = dict.fromkeys(methods, 0.0)
    shuffled = [documents[index].text for index in random.permutation(len(documents))]
    sample = list(itertools.islice(_testable(predictor, shuffled), size))
    if not sample:
        return Faithfulness(documents=0, shares=list(shares), methods={}, lead=0, lead_error=0)
    trials = []
    for first in range(0, len(sample), _BATCH):
        batch = sample[first : first + _BATCH]
        predictions = predictor.score([text for text, _, _ in batch]).predictions
        cases = []
        for (text, spans, words), prediction in zip(batch, predictions, strict=True):
            best = prediction.paths[0]
            for method in methods:
                start = time.perf_counter()
                scores = rankers[method](text, best.path)[words]
                seconds[method] += time.perf_counter() - start
                ranked = spans[words[np.argsort(-scores, kind="stable")]]
                cases.append(FaithfulnessCase(text, ranked, best.path, best.probability))
            tick((first + len(cases) / len(methods)) / len(sample))
        trials.append(deletion_trials(predictor, cases, shares))
    results = np.concatenate(trials).reshape(len(sample), len(methods), 3, len(shares))
    falls = results[:, :, 0, list(shares).index(VERDICT_SHARE)]
    leads = falls[:, methods.index("generator")] - falls[:, methods.index("random")]
    curves = {
        method: Curves(
            comprehensiveness=fall,
            sufficiency=rest,
            overturned=flips,
            seconds=round(seconds[method] / len(sample), 5),
        )
        for method, (fall, rest, flips) in zip(methods, results.mean(0).round(4).tolist(), strict=True)
    }
    error = leads.std() / math.sqrt(max(1, len(leads) - 1))
    return Faithfulness(
        documents=len(sample),
        shares=list(shares),
        methods=curves,
        lead=round(leads.mean(), 4),
        lead_error=round(error, 4),
    )


def _testable(predictor: Predictor, texts: list[str]) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each text of two words or more, with its spans, and which of them are words and not marks."""
    for text in texts:
        spans = read_words(predictor, text).words.spans
        words = np.flatnonzero([any(map(str.isalnum, text[start:end])) for start, end in spans.tolist()])
        if len(words) > 1:
            yield text, spans, words


def deletion_trials(
    predictor: Predictor, cases: Sequence[FaithfulnessCase], shares: Sequence[float]
) -> np.ndarray:
    """(cases, 3, shares): the fall without the top words, the fall with them alone, and if the label goes."""
    cuts = [(case, max(1, round(share * len(case.ranked)))) for case in cases for share in shares]
    without = predictor.score([delete_words(case.text, case.ranked[:size]) for case, size in cuts])
    alone = predictor.score([delete_words(case.text, case.ranked[size:]) for case, size in cuts])
    rows = []
    for row, (case, _) in enumerate(cuts):
        column = predictor.taxonomy.index(case.path)
        falls = (case.probability - scores.probabilities[row, column] for scores in (without, alone))
        rows.append([*falls, case.path not in with_ancestors(without.predictions[row].labels)])
    return np.array(rows).reshape(len(cases), len(shares), 3).transpose(0, 2, 1)
