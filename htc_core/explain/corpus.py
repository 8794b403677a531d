"""Each label's top keywords over its training documents, and those that look like shortcuts."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from htc_core.domain.documents import Document, label_counts
from htc_core.domain.progress import Tick, no_tick
from htc_core.domain.taxonomy import LabelPath
from htc_core.explain.keywords import score_documents
from htc_core.inference.predictor import Predictor
from htc_core.runs.records import Keyword, Keywords, LabelKeywords

TOP_WORDS = 20
SHORTCUT_SCORE = 0.25
SHORTCUT_DOCUMENTS = 2  # at most
_FEWEST_DOCUMENTS = 5  # in a smaller label, every word rests on few


def corpus_keywords(
    predictor: Predictor, documents: Sequence[Document], tick: Tick = no_tick, lift: bool = False
) -> Keywords:
    """A label's kept words, ranked by their scores summed over its documents. Case is ignored."""
    totals: dict[LabelPath, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    counts: dict[LabelPath, Counter[str]] = defaultdict(Counter)
    gamma = predictor.settings.gamma
    for done, found in enumerate(score_documents(predictor, documents, lift), 1):
        tick(done / len(documents))
        for label, scores in zip(found.labels, found.scores.T, strict=True):
            kept = {found.word(i).lower(): scores[i] for i in np.flatnonzero(scores > gamma).tolist()}
            counts[label].update(kept.keys())
            for word, score in kept.items():
                totals[label][word] += score
    sizes, labels = label_counts(documents), []
    for label, sums in sorted(totals.items()):
        ranked = [
            Keyword(
                word=word, documents=counts[label][word], score=round(sums[word] / counts[label][word], 4)
            )
            for word in sorted(sums, key=sums.__getitem__, reverse=True)
        ]
        suspect = shortcuts(ranked, " ".join(label), sizes[label])
        labels.append(LabelKeywords(path=label, keywords=ranked[:TOP_WORDS], shortcuts=suspect[:TOP_WORDS]))
    return Keywords(labels=labels)


def shortcuts(keywords: Sequence[Keyword], name: str, documents: int) -> list[Keyword]:
    """Strong and rare, strongest first. A form of the label's name or of a common keyword is no shortcut."""
    if documents < _FEWEST_DOCUMENTS:
        return []
    common = [keyword.word for keyword in keywords if keyword.documents > SHORTCUT_DOCUMENTS]
    stems = {word[:4] for word in (*name.lower().split(), *common)}
    found = [
        keyword
        for keyword in keywords
        if keyword.documents <= SHORTCUT_DOCUMENTS
        and keyword.score >= SHORTCUT_SCORE
        and keyword.word[:4] not in stems
    ]
    return sorted(found, key=lambda keyword: -keyword.score)
