"""Whether a ranking of words is true to the model: delete its top words, and see what the model says."""

import math
import time
from collections.abc import Callable, Sequence

import numpy as np

from htc_core.data.documents import Document
from htc_core.errors import UserError
from htc_core.explain.attribution import integrated_gradients
from htc_core.explain.keywords import read_words, score_words
from htc_core.explain.verdict import SHARES, VERDICT_SHARE, Curves, Faithfulness
from htc_core.explain.words import delete_words
from htc_core.inference.predictor import Predictor
from htc_core.taxonomy import LabelPath, with_ancestors
from htc_core.ticks import Tick, no_tick

_QUICK_TOKENS = 10_000  # a few seconds' reading on a CPU
_QUICK_DOCUMENTS = (30, 150)

Ranker = Callable[[str, LabelPath], np.ndarray]  # a score for each word that the model reads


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
        "generator": lambda text, path: score_words(predictor, text, [path]).total,
        "integrated_gradients": lambda text, path: integrated_gradients(predictor, text, path),
        "random": lambda text, _: random.random(len(read_words(predictor, text)[1])),
    }
    seconds = dict.fromkeys(methods, 0.0)
    trials = []  # each (methods, measures, shares)
    for index in random.permutation(len(documents)).tolist():
        text = documents[index].text
        spans = read_words(predictor, text)[1].spans
        words = np.flatnonzero([any(map(str.isalnum, text[start:end])) for start, end in spans.tolist()])
        if len(words) < 2:
            continue
        whole = predictor.score([text])
        path = whole.predictions[0].labels[0]
        probability = whole.probabilities[0, predictor.taxonomy.index(path)]
        rows = []
        for method in methods:
            start = time.perf_counter()
            scores = rankers[method](text, path)[words]
            seconds[method] += time.perf_counter() - start
            ranked = spans[words[np.argsort(-scores, kind="stable")]]
            rows.append(deletion_trial(predictor, text, ranked, path, probability, shares))
        trials.append(rows)
        tick(len(trials) / min(size, len(documents)))
        if len(trials) == size:
            break
    if not trials:
        return Faithfulness(documents=0, shares=list(shares), methods={}, lead=0, lead_error=0)
    results = np.array(trials)  # (documents, methods, measures, shares)
    falls = results[:, :, 0, list(shares).index(VERDICT_SHARE)]
    leads = falls[:, methods.index("generator")] - falls[:, methods.index("random")]
    curves = {
        method: Curves(
            comprehensiveness=fall,
            sufficiency=rest,
            overturned=flips,
            seconds=round(seconds[method] / len(trials), 5),
        )
        for method, (fall, rest, flips) in zip(methods, results.mean(0).round(4).tolist(), strict=True)
    }
    error = leads.std() / math.sqrt(max(1, len(leads) - 1))
    return Faithfulness(
        documents=len(trials),
        shares=list(shares),
        methods=curves,
        lead=round(leads.mean(), 4),
        lead_error=round(error, 4),
    )


def deletion_trial(
    predictor: Predictor,
    text: str,
    ranked: np.ndarray,
    path: LabelPath,
    probability: float,
    shares: Sequence[float],
) -> np.ndarray:
    """(3, shares): the fall without the top words, the fall with them alone, and if the label goes."""
    sizes = [max(1, round(share * len(ranked))) for share in shares]
    without = predictor.score([delete_words(text, ranked[:size]) for size in sizes])
    alone = predictor.score([delete_words(text, ranked[size:]) for size in sizes])
    column = predictor.taxonomy.index(path)
    return np.array(
        [
            probability - without.probabilities[:, column],
            probability - alone.probabilities[:, column],
            [path not in with_ancestors(prediction.labels) for prediction in without.predictions],
        ]
    )
