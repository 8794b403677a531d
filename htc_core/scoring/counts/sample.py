"""How far people have followed a random order of the texts. The texts up to there are the sample.

An answer counts by its text's place in that order, never by how it came about. So an answer for a text
that somebody chose joins the sample only once the order reaches it, as it would have been drawn anyway.
Arrays run along the order.
"""

import numpy as np
from scipy.special import xlogy

FIRST_SAMPLE = 200
_EVIDENCE = 8.0  # a log-likelihood ratio, which chosen answers reach by luck about once in 500 piles
_NEARLY_ALL = 0.9


def _widths(answered: np.ndarray) -> np.ndarray:
    """Of a typical interval, for each size of sample. A text with no answer could have any label."""
    sizes = np.arange(1, len(answered) + 1)
    return np.sqrt(1 / sizes - 1 / len(answered)) + np.cumsum(~answered) / sizes


def _likelihood(hits: np.ndarray, trials: np.ndarray) -> np.ndarray:
    return xlogy(hits, hits) + xlogy(trials - hits, trials - hits) - xlogy(trials, trials)


def sample_size(answered: np.ndarray) -> int:
    """The size that gives the narrowest intervals, among those that are clearly denser in answers than the
    rest of the order. Where there is none, it is all of the order if nearly all is answered, and else 0."""
    if not answered.any():
        return 0
    hits, sizes = np.cumsum(answered), np.arange(1, len(answered) + 1)
    evidence = _likelihood(hits, sizes) + _likelihood(hits[-1] - hits, sizes[-1] - sizes)
    followed = (evidence - evidence[-1] >= min(_EVIDENCE, 2 * np.log(sizes[-1]))) & (
        hits / sizes > answered.mean()
    )
    followed[-1] = followed.any() or answered.mean() >= _NEARLY_ALL
    return int(np.where(followed, _widths(answered), np.inf).argmin()) + 1 if followed.any() else 0


def size_to_halve(answered: np.ndarray, size: int) -> int:
    """How far the order must be answered for intervals half as wide, or else for a first sample."""
    if not size:
        return min(FIRST_SAMPLE, len(answered))
    if size == len(answered):  # then only its gaps widen the intervals
        gaps = np.flatnonzero(~answered)
        return int(gaps[(len(gaps) - 1) // 2]) + 1
    return int(np.argmax(_widths(np.ones_like(answered)) <= _widths(answered)[size - 1] / 2)) + 1
