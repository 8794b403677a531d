"""Fitting `Spelling` to the labels' wordings, the examples and the pool.

The constants were fitted on dev splits, and are the same for all data.
"""

import math

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from htc_core.domain.progress import Tick
from htc_core.domain.recipe import GENERATOR_TOKENS
from htc_core.encoders.tokens import Tokenizer
from htc_core.fastfit.ngrams import Ngrams, sparse
from htc_core.fastfit.snapshot import Snapshot
from htc_core.fastfit.spelling import Spelling, known_shares
from htc_core.fastfit.svm import MOST_WEIGHTS, fit_svm, strongest, unit_rows

_LOGIT_PER_MARGIN, _EVEN_MARGIN = 10.0, -0.3  # at that margin a label is as likely as not
_MARGIN_PER_COSINE = 2.3  # between a text and a label's wording
_WORDING_EXAMPLES = 3.0  # with so many, a label's wording counts half
# What a label's margin loses for having no example; half of it where the others have so many.
_UNSEEN, _UNSEEN_EXAMPLES = 0.8, 5.0
_DESCRIPTION_WEIGHT = 0.5  # beside the name's 1
_POOL_WEIGHT, _HALF_POOL = 2.5, 4.0  # of a label's part of the pool; with so many texts, it counts half
_POOL_WORDS, _FEWEST_WORDS = 100_000, 30  # that are read of the whole pool, and at least of each text
_MOST_FEATURES = 2_000_000
_SAMPLED_TEXTS, _SAMPLED_TOKENS = 1000, 4000
# The log-odds of spelling's share: a start, and what the unknown words, the examples and several paths add.
_SHARE_LINE = (-2.1, 5.8, 0.28, -0.4)
_MOST_SHARE = 0.9


def spelling_share(snapshot: Snapshot, tokenizer: Tokenizer) -> float:
    """Of the logit. It is larger where the encoder knows few of the words, and where examples are many."""
    texts = [*snapshot.examples, *snapshot.pool] or snapshot.wordings.tokens
    sample = texts[:: max(1, sum(map(len, texts)) // _SAMPLED_TOKENS)]
    unknown = tokenizer.unknown_share(sample)
    each = len(snapshot.labels) / len(snapshot.taxonomy)
    odds = np.dot(_SHARE_LINE, [1, unknown, math.log1p(each), snapshot.several_paths])
    return round(min(_MOST_SHARE, 1 / (1 + math.exp(-odds))), 2)


class SpellingFit:
    def __init__(self, snapshot: Snapshot, endings: np.ndarray, share: float, tick: Tick) -> None:
        """`endings` is (labels,), true where a path may end."""
        self.share, self._endings = share, endings
        read = max(_FEWEST_WORDS, _POOL_WORDS // max(1, len(snapshot.pool)))
        grams = Ngrams(
            [
                *(text.words[:GENERATOR_TOKENS] for text in snapshot.examples),
                *(text.words[:read] for text in snapshot.pool),
                *(text.words for text in snapshot.wordings.tokens),
            ]
        )
        texts, size = grams.counted(), len(snapshot.examples)
        self._hashes, self._having = grams.hashes, np.bincount(texts.indices, minlength=len(grams.hashes))
        self._rarity = _half(1 + np.log((texts.shape[0] + 1) / (np.append(self._having, 0) + 1)))
        grams.to_tfidf(texts, self._rarity[:-1])
        del grams
        fitting = size + len(snapshot.pool)
        judged = texts[: fitting : max(1, fitting // _SAMPLED_TEXTS)]
        self._usual = np.sort(known_shares(judged, self._having > 2))  # as if each were new
        self._pool, self._wording = texts[size:fitting], _wordings(snapshot, texts[fitting:])

        rows, labels = snapshot.pairs()
        seen, places = np.unique(labels, return_inverse=True)
        counts = np.bincount(labels, minlength=len(endings))
        self._worth = endings * _MARGIN_PER_COSINE * _WORDING_EXAMPLES / (_WORDING_EXAMPLES + counts)
        each = len(labels) / endings.sum()
        self._weights = csr_array(self._wording.shape, dtype=np.float32)
        unseen = -1 - _UNSEEN * each / (each + _UNSEEN_EXAMPLES)
        self._bias = np.where(endings, unseen, -np.inf).astype(np.float32)
        if len(seen):  # a label's name is one more of its examples
            names = fitting + np.array([snapshot.wordings.names[label][0] for label in seen])
            own = np.arange(len(seen))
            members = sparse(1, np.append(places, own), np.append(rows, names), len(seen), texts.shape[0])
            weights, self._bias[seen] = fit_svm(texts, members, tick)
            self._weights = sparse(1, seen, own, len(endings), len(seen)) @ weights

    def _logits(self, directions: csr_array) -> tuple[csr_array, np.ndarray]:
        """Weights as (features, labels), and biases."""
        weights = self._weights + diags_array(self._worth.astype(np.float32)) @ unit_rows(directions)
        weights = strongest(weights.tocsr(), MOST_WEIGHTS // int(self._endings.sum())).T.tocsr()
        weights.data = _half(_LOGIT_PER_MARGIN * weights.data)
        return weights, _LOGIT_PER_MARGIN * (self._bias - _EVEN_MARGIN)

    def pool_logits(self, texts: int) -> np.ndarray:
        """(texts, endings), for the first of the pool."""
        weights, bias = self._logits(self._wording)
        return (self._pool[:texts] @ weights[:, self._endings]).toarray() + bias[self._endings]

    def finished(self, labels: np.ndarray, shares: np.ndarray) -> Spelling:
        """Each of the pool's first texts teaches the label that the whole model gives it, by that share."""
        given = sparse(shares, labels, np.arange(len(labels)), len(self._endings), self._pool.shape[0])
        means = diags_array(_POOL_WEIGHT / (given.sum(1) + _HALF_POOL)) @ given @ self._pool
        weights, bias = self._logits(self._wording + means)
        worth = self._having + self._having.max(initial=0) * (np.diff(weights.indptr) > 0)
        kept = np.sort(np.argsort(-worth, kind="stable")[:_MOST_FEATURES])
        weights = vstack([weights[kept], csr_array((1, len(bias)), dtype=np.float32)], format="csr")
        rarity = self._rarity[np.append(kept, -1)]
        return Spelling(self._hashes[kept], rarity, weights, bias, self._usual, self.share)


def _half(values: np.ndarray) -> np.ndarray:
    """Rounded as a run stores them."""
    return values.astype(np.float16).astype(np.float32)


def _wordings(snapshot: Snapshot, strings: csr_array) -> csr_array:
    """(labels, features), of length 1. All synonyms weigh as much as the name."""
    names, descriptions, cells = snapshot.wordings.names, snapshot.wordings.descriptions, []
    for label, ((name, *synonyms), description) in enumerate(zip(names, descriptions, strict=True)):
        cells += [(1, label, name), *((len(synonyms) ** -0.5, label, other) for other in synonyms)]
        cells += [] if description is None else [(_DESCRIPTION_WEIGHT, label, description)]
    weights, labels, rows = np.array(cells).T
    return unit_rows(sparse(weights, labels, rows, len(names), strings.shape[0]) @ strings)
