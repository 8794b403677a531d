"""What each token's word adds to a label's logit by its spelling."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array

from htc_core.encoders.tokens import Tokens
from htc_core.fastfit.ngrams import sparse
from htc_core.fastfit.spelling import Spelling

_GAIN = 2.0  # chosen on dev splits, by how far deleting the top words lowers the answer
_SHORT_TEXT = 8  # tokens; in a longer text each word's part is smaller, by the root of the length


def token_parts(spelling: Spelling, texts: Sequence[Tokens], shared: bool = False) -> csr_array:
    """(tokens, labels), for the texts end to end. A token has its word's part, or its share of that."""
    rows, words, tokens, counted = [], [], 0, 0
    for text in texts:
        spans = text.spans
        first = np.searchsorted(text.offsets[:, 1], spans[:, 0], "right")
        sizes = (np.searchsorted(text.offsets[:, 0], spans[:, 1]) - first).clip(0)
        rows.append(tokens + np.repeat(first - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum()))
        words.append(counted + np.repeat(np.arange(len(spans)), sizes))
        tokens, counted = tokens + len(text), counted + len(spans)
    word_of = np.concatenate(words)
    shares = 1 / np.bincount(word_of)[word_of] if shared else 1
    return sparse(shares, np.concatenate(rows), word_of, tokens, counted) @ spelling.word_logits(texts)


def lifts(spelling: Spelling, weight: float, texts: Sequence[Tokens]) -> csr_array:
    """(tokens, labels): what spelling adds to the generator's A_ij, so that a word can be kept for it."""
    lengths = np.array([len(text) for text in texts])
    gains = _GAIN * weight * np.sqrt(np.maximum(1, lengths / _SHORT_TEXT))
    return diags_array(gains.repeat(lengths).astype(np.float32)) @ token_parts(spelling, texts)
