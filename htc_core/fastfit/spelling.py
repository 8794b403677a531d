"""Evidence from how a text is spelled: a linear model on its words, word pairs and character n-grams.

It needs no encoder, and its logit for a label is an exact sum over the text's words.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from htc_core.encoders.tokens import Tokens
from htc_core.fastfit.ngrams import Ngrams, sparse

# A feature is known once two texts have it, so that no text of the pool vouches for itself. Its rarity is
# then log 3 under an unknown one's, and with one text log 2.
_MET_TWICE = 0.9


@dataclass(frozen=True)
class Spelling:
    hashes: np.ndarray  # (features,), in rising order
    rarity: np.ndarray  # (features + 1,), the inverse document frequency; the last is for any other feature
    weights: csr_array  # (features + 1, labels); a label's are for the paths that end there
    bias: np.ndarray  # (labels,); minus infinity where no path ends
    usual: np.ndarray  # the known share of texts that fit the tree, in rising order
    share: float  # of the logit, unless dev finds a better one

    def _read(self, texts: Sequence[Tokens]) -> tuple[Ngrams, np.ndarray, csr_array, np.ndarray]:
        """The n-grams, their rows of the weights, the TF-IDF and its factors."""
        grams = Ngrams(text.words for text in texts)
        rows = np.searchsorted(self.hashes, grams.hashes)
        known = self.hashes.take(rows, mode="clip") == grams.hashes if len(self.hashes) else rows < 0
        rows[~known] = len(self.hashes)
        tfidf = grams.counted()
        return grams, rows, tfidf, grams.to_tfidf(tfidf, self.rarity[rows])

    def _by_term(self, grams: Ngrams, rows: np.ndarray, kind: int) -> csr_array:
        """(terms, labels), before each text's factor."""
        return grams.parts @ diags_array(self.rarity[rows] * (grams.kinds == kind)) @ self.weights[rows]

    def logits(self, texts: Sequence[Tokens]) -> np.ndarray:
        """(texts, labels)."""
        _, rows, tfidf, _ = self._read(texts)
        return (tfidf @ self.weights[rows]).toarray() + self.bias

    def word_logits(self, texts: Sequence[Tokens]) -> csr_array:
        """(words, labels), for the texts end to end. With the bias, a text's rows add up to its logits."""
        grams, rows, _, factors = self._read(texts)
        whole, characters = (grams.by_word(factors[:, k]) @ self._by_term(grams, rows, k) for k in (0, 1))
        return whole + characters

    def familiarity(self, texts: Sequence[Tokens]) -> np.ndarray:
        """A percentile: the share of fitting texts whose spelling is less known than each text's."""
        _, rows, tfidf, _ = self._read(texts)
        shares = known_shares(tfidf, self.rarity[rows] < self.rarity[-1] - _MET_TWICE)
        return np.searchsorted(self.usual, shares, "right") / (len(self.usual) + 1) * (shares > 0)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {
            "hashes": self.hashes,
            "rarity": self.rarity.astype(np.float16),
            "sizes": np.diff(self.weights.indptr).astype(np.uint16),
            "labels": self.weights.indices.astype(np.min_scalar_type(len(self.bias))),
            "weights": self.weights.data.astype(np.float16),
            "bias": self.bias,
            "usual": self.usual,
            "share": np.array([self.share]),
        }

    @classmethod
    def from_arrays(cls, stored: Mapping[str, np.ndarray]) -> "Spelling":
        hashes, bias = stored["hashes"].copy(), stored["bias"].copy()
        rows = np.repeat(np.arange(len(hashes) + 1, dtype=np.int32), stored["sizes"])
        weights = sparse(stored["weights"], rows, stored["labels"], len(hashes) + 1, len(bias))
        rarity, usual = stored["rarity"].astype(np.float32), stored["usual"].copy()
        return cls(hashes, rarity, weights, bias, usual, stored["share"].item())


def known_shares(tfidf: csr_array, known: np.ndarray) -> np.ndarray:
    """(texts,): the share of each text's different features that are `known`."""
    return (tfidf.sign() @ known.astype(np.float32) / np.diff(tfidf.indptr).clip(1)).round(3)
