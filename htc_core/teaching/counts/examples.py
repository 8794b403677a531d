"""The texts behind a count, and their keywords."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from htc_core.collection.export import Filled
from htc_core.collection.state import Text
from htc_core.domain.documents import Document
from htc_core.domain.taxonomy import LabelPath, is_within
from htc_core.explain.corpus import corpus_keywords
from htc_core.explain.function_words import is_function_word
from htc_core.explain.keywords import TOP_KEYWORDS, score_documents
from htc_core.teaching.counts.census import Census

_READ_TEXTS = 40  # of each label, for its keywords
_KEYWORDS, _FEWEST_TEXTS = 8, 2  # a word of one text could give that text away


class ListedText(NamedTuple):
    text: Text
    answer: Filled
    keywords: list[str]

    def to_json(self) -> dict[str, Any]:
        source, paths, probability, *_ = self.answer
        answer = {
            "labels": [*map(list, paths)],
            "source": source,
            "probability": probability and round(probability, 4),
        }
        return {"id": self.text.id, "text": self.text.text, **answer, "keywords": self.keywords}


def examples(census: Census, rows: Sequence[int], label: LabelPath) -> list[ListedText]:
    """Those rows, each with the words that speak for its answer within `label`."""
    predictor, texts = census.fit.predictor, [census.texts[row] for row in rows]
    answers = [census.filled[row] for row in rows]
    documents = [
        Document(text.text, tuple(path for path in answer.paths if is_within(path, label)))
        for text, answer in zip(texts, answers, strict=True)
    ]
    scores = score_documents(predictor, [document for document in documents if document.labels], lift=True)
    return [
        ListedText(
            text,
            answer,
            next(scores).top_words(predictor.settings.gamma, TOP_KEYWORDS) if answer.paths else [],
        )
        for text, answer in zip(texts, answers, strict=True)
    ]


def different(census: Census, rows: Sequence[int]) -> list[int]:
    """The first row of each text."""
    first = dict[str, int]()
    for row in rows:
        first.setdefault(census.texts[row].fingerprint, row)
    return [*first.values()]


def label_keywords(census: Census) -> dict[LabelPath, list[str]]:
    """The words that the generator keeps most in each label's texts."""
    labels = range(len(census.taxonomy))
    rows = {row for label in labels for row in different(census, census.rows_of(label))[:_READ_TEXTS]}
    documents = [Document(census.texts[row].text, census.filled[row].paths) for row in sorted(rows)]
    return {
        label.path: [
            keyword.word
            for keyword in label.keywords
            if keyword.documents >= _FEWEST_TEXTS
            and not keyword.word.isdecimal()
            and not is_function_word(keyword.word, "")
        ][:_KEYWORDS]
        for label in corpus_keywords(census.fit.predictor, documents, lift=True).labels
    }
