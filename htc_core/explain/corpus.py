"""Each label's top keywords over many documents."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from htc_core.data.documents import Document
from htc_core.explain.keywords import score_words
from htc_core.inference.passes import Tick, no_tick
from htc_core.inference.predictor import Predictor
from htc_core.runs.records import Keyword
from htc_core.taxonomy import LabelPath

TOP_WORDS = 20
DOCUMENTS_PER_PATH = 300  # enough to rank a label's words


def corpus_keywords(
    predictor: Predictor, documents: Sequence[Document], tick: Tick = no_tick
) -> dict[LabelPath, list[Keyword]]:
    """A label's kept words, ranked by their scores summed over its documents. Case is ignored."""
    totals: dict[LabelPath, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    counts: dict[LabelPath, Counter[str]] = defaultdict(Counter)
    gamma = predictor.settings.gamma
    read: Counter[LabelPath] = Counter()
    for done, document in enumerate(documents, 1):
        tick(done / len(documents))
        if all(read[path] >= DOCUMENTS_PER_PATH for path in document.labels):
            continue
        read.update(document.labels)
        found = score_words(predictor, document.text, document.labels)
        for label, scores in zip(found.labels, found.scores.T, strict=True):
            kept = {found.word(i).lower(): scores[i] for i in np.flatnonzero(scores > gamma).tolist()}
            counts[label].update(kept.keys())
            for word, score in kept.items():
                totals[label][word] += score
    return {
        label: [
            Keyword(
                word=word, documents=counts[label][word], score=round(sums[word] / counts[label][word], 4)
            )
            for word in sorted(sums, key=sums.__getitem__, reverse=True)[:TOP_WORDS]
        ]
        for label, sums in sorted(totals.items())
    }
