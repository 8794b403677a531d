"""How far a sum over a sample may lie from its expected value, where few texts contribute to it."""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaincinv

# A text that the sample might just have missed counts for so much. With none seen among n, the 95% interval
# then ends at 3 / n, by the rule of three.
_UNSEEN = 0.7
_TINY = 1e-9


class Sums(NamedTuple):
    """Of terms from 0 to 1."""

    terms: np.ndarray
    squares: np.ndarray

    def _quantile(self, level: np.ndarray | float, unseen: np.ndarray | float) -> np.ndarray:
        """Of the gamma distribution with that mean and variance, as in Fay and Feuer's interval."""
        mean = np.maximum(self.terms + _UNSEEN * unseen, _TINY)
        variance = np.maximum(self.squares + _UNSEEN * unseen**2, _TINY**2)
        return gammaincinv(mean**2 / variance, level) * variance / mean

    def below(self, risk: np.ndarray | float) -> np.ndarray:
        """The expected sum lies further below than this with a probability of `risk`."""
        return np.maximum(self.terms - self._quantile(risk, 0), 0)

    def above(self, risk: np.ndarray | float, largest: np.ndarray | float = 1) -> np.ndarray:
        """Likewise above, where an unseen term could be as large as `largest`."""
        return np.maximum(self._quantile(1 - risk, largest) - self.terms, 0)
