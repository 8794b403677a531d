"""TF-IDF of words, word pairs and character n-grams, which is what the baseline reads."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from htc_core.encoders.message.phrases import UNSPACED

_WORD = f"[{UNSPACED}]|[^\\W{UNSPACED}]+|^\\W*$"  # in Chinese or Thai, each character is a word
_HAS_UNSPACED = re.compile(f"[{UNSPACED}]")
_WORD_WEIGHT, _CHARACTER_WEIGHT = 0.6, 0.8  # so that a text's vector has length 1
_MANY_DOCUMENTS = 20_000  # from here on, terms that occur once are dropped

Sparse = Any  # scipy's, (texts, terms)


def word_features(train: Sequence[str], others: Sequence[str]) -> tuple[Sparse, Sparse]:
    """For each list of texts, over the words and word pairs of the first."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    fewest = 1 if len(train) < _MANY_DOCUMENTS else 2
    vectorizer = TfidfVectorizer(
        ngram_range=(1, 2), sublinear_tf=True, token_pattern=_WORD, min_df=fewest, dtype=np.float32
    )
    return vectorizer.fit_transform(train), vectorizer.transform(others)


def ngram_features(train: Sequence[str], others: Sequence[str]) -> tuple[Sparse, Sparse]:
    """Likewise, with character n-grams beside the words."""
    from scipy.sparse import hstack

    words, characters = word_features(train, others), _character_features(train, others)
    for part, weight in ((words, _WORD_WEIGHT), (characters, _CHARACTER_WEIGHT)):
        for matrix in part:
            matrix.data *= weight
    return hstack([words[0], characters[0]], "csr"), hstack([words[1], characters[1]], "csr")


def _character_features(train: Sequence[str], others: Sequence[str]) -> tuple[Sparse, Sparse]:
    """Each different word is cut into n-grams only once."""
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

    words = CountVectorizer(analyzer=lambda text: text.lower().split() or [""], dtype=np.float32)
    counts = words.fit_transform([*train, *others])
    in_train, in_others = counts[: len(train)], counts[len(train) :]
    spelled = sorted(words.vocabulary_, key=words.vocabulary_.get)
    grams = CountVectorizer(analyzer=_ngrams, dtype=np.float32).fit_transform(spelled)
    fewest = 1 if len(train) < _MANY_DOCUMENTS else 2
    grams = grams[:, np.asarray(in_train.sum(0)).ravel() @ grams >= fewest]
    weighting = TfidfTransformer(sublinear_tf=True).fit(seen := in_train @ grams)
    return weighting.transform(seen, copy=False), weighting.transform(in_others @ grams, copy=False)


def _ngrams(word: str) -> list[str]:
    sizes, padded = (1, 2, 3) if _HAS_UNSPACED.search(word) else (2, 3, 4, 5), f" {word} "
    return [padded[start : start + size] for size in sizes for start in range(len(padded) - size + 1)]
