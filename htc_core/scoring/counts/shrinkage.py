"""Empirical Bayes: a correction to the model's counts is kept as far as it stands out from its noise."""

import numpy as np

_ERRORS = np.array([0.05, 0.12, 0.3, 0.7, 1.6, 4, 10])  # of the model, as a share of a label's count
_PRIOR_LABELS, _ROUNDS = 3, 30


def shrunk(guess: np.ndarray, corrected: np.ndarray, noise: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The posterior means, given each corrected count's variance, `noise`, and its rough `size`.

    The model's errors are a mixture of small and large ones, in proportions fitted to these very counts.
    So a model that is right about most labels can still be overruled on one.
    """
    prior = (_ERRORS * size[:, None]) ** 2 + _ERRORS * size[:, None]  # (counts, errors)
    spread, correction = prior + noise[:, None], corrected - guess
    fit = -0.5 * (np.log(spread) + correction[:, None] ** 2 / spread)
    posterior = likelihood = np.exp(fit - fit.max(1, keepdims=True))
    for _ in range(_ROUNDS):
        proportions = (posterior / posterior.sum(1, keepdims=True)).sum(0) + _PRIOR_LABELS / len(_ERRORS)
        posterior = likelihood * proportions
    return guess + correction * (posterior * prior / spread).sum(1) / posterior.sum(1)
