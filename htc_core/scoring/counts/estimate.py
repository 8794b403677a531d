"""Prediction-powered counts: the model's sum over the pile, corrected by its errors on a random sample.

Arrays are (groups, columns). The intervals rest on the random draw alone, however poor the model is.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from htc_core.scoring.counts.columns import Columns
from htc_core.scoring.counts.margins import Sums
from htc_core.scoring.counts.rounding import down_the_tree
from htc_core.scoring.counts.shrinkage import shrunk

RISK = 0.05
_POOLED = 4.0  # texts' worth of evidence by which a label's weight leans on that of its level
_TINY = 1e-9


class Evidence(NamedTuple):
    columns: Columns
    answers: csr_array  # (texts, columns), with an empty row for a text that has no answer
    probabilities: csr_array  # likewise, each by a model that has not learned from that text
    order: np.ndarray  # the texts that could be drawn, in their random order. All others have an answer.
    sample_size: int
    one_path: bool = True

    @property
    def answered(self) -> np.ndarray:
        return np.diff(self.answers.indptr) > 0


class Counted(NamedTuple):
    texts: np.ndarray
    known: np.ndarray  # of those, the texts that have an answer
    low: np.ndarray | None  # None without a sample
    high: np.ndarray | None
    difference: np.ndarray  # 1 or -1 where the group's share is clearly above or below that of all others


def model_weights(pile: Evidence) -> np.ndarray:
    """(columns,), from 0 to 1: the slope of the sample's answers on the probabilities."""
    rows = (sample := pile.order[: pile.sample_size])[pile.answered[sample]]
    answers, given, levels = pile.answers[rows], pile.probabilities[rows], pile.columns.levels
    mean = given.sum(0) / max(1, len(rows))
    covariance = (answers * given).sum(0) - answers.sum(0) * mean
    variance = (given * given).sum(0) - given.sum(0) * mean
    pooled = np.bincount(levels, covariance) / (np.bincount(levels, variance) + _POOLED / 10)
    return ((covariance + _POOLED * pooled[levels]) / (variance + _POOLED)).clip(0, 1)


class _Groups:
    """The sums for each group, or with `others` for all texts outside it."""

    def __init__(self, pile: Evidence, groups: np.ndarray, others: bool = False) -> None:
        self._groups, self._others, self._size = groups, others, groups.max() + 1
        everyone, answered, sample = np.arange(len(groups)), pile.answered, pile.order[: pile.sample_size]
        seen, gaps, waiting = sample[answered[sample]], sample[~answered[sample]], everyone[~answered]
        self.texts, self.open, self.drawable, self.sampled, self.gaps = (
            self._number(rows) for rows in (everyone, waiting, pile.order, sample, gaps)
        )
        self.weights = model_weights(pile)
        self.known = self._sum(pile.answers, everyone)
        self.guess = self._sum(pile.probabilities, waiting)
        self.predicted = self.weights * self._sum(pile.probabilities, pile.order)
        self.in_gaps = self.weights * self._sum(pile.probabilities, gaps)
        self.given = self.known - self._sum(pile.answers, pile.order)
        errors = csr_array(pile.answers - pile.probabilities * self.weights)
        self.missed, self.surplus = (
            Sums(self._sum(part, seen), self._sum(part * part, seen))
            for part in (errors.maximum(0), (-errors).maximum(0))
        )

    def _number(self, rows: np.ndarray) -> np.ndarray:
        found = np.bincount(self._groups[rows], minlength=self._size)[:, None]
        return len(rows) - found if self._others else found

    def _sum(self, values: csr_array, rows: np.ndarray) -> np.ndarray:
        members = csr_array((np.ones(len(rows)), (self._groups[rows], rows)), (self._size, values.shape[0]))
        found = (members @ values).toarray()
        return np.maximum(found.sum(0) - found, 0) if self._others else found

    @cached_property
    def corrected(self) -> np.ndarray:
        """Among the texts with no answer. A gap in the sample is taken to be like the rest of it."""
        error = (self.missed.terms - self.surplus.terms) / np.maximum(1, self.sampled - self.gaps)
        return self.given + self.predicted + self.drawable * error - self.known

    def estimate(self, guess: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """Among the texts with no answer: between `guess` and the corrected count."""
        seen, result = self.sampled - self.gaps, guess.copy()
        stretch = self.drawable * (self.drawable - seen) / np.maximum(1, seen)
        size = (guess + self.corrected.clip(0)) / 2 + 0.5
        share = size / np.maximum(1, self.open)
        error, spread = self.missed.terms - self.surplus.terms, share * (1 - share).clip(0.05)
        squares = self.missed.squares + self.surplus.squares - error**2 / np.maximum(1, seen)
        for level in np.unique(levels):
            cells = (levels == level) & (seen > 0) & (self.open > 0) & (size > 0.5)
            if cells.any():
                usual = (squares[cells].sum() + 1) / ((seen * spread)[cells].sum() + 1)
                noise = stretch * usual * spread
                result[cells] = shrunk(guess[cells], self.corrected[cells], noise[cells], size[cells])
        return result.clip(0, self.open)

    def _end(self, missed: Sums, surplus: Sums, margin: np.ndarray) -> np.ndarray:
        error, squares = missed.terms - surplus.terms, missed.squares + surplus.squares
        about_mean = 1 - error**2 / ((self.sampled + 4) * squares + _TINY)
        undrawn = 1 - self.sampled / np.maximum(1, self.drawable)
        mean = (error + margin * np.sqrt(about_mean.clip(0) * undrawn)) / np.maximum(1, self.sampled)
        return (self.given + self.predicted + self.drawable * mean).clip(self.known, self.known + self.open)

    def interval(self, risk: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        """Each end fails with half the `risk`. No gap has the label at the low one, and all at the high."""
        risk, filled = risk / 2, self.gaps - self.in_gaps
        surplus, missed = (
            Sums(*(x + self.in_gaps for x in self.surplus)),
            Sums(*(x + filled for x in self.missed)),
        )
        down = np.hypot(self.missed.below(risk), surplus.above(risk, self.weights))
        up = np.hypot(missed.above(risk), self.surplus.below(risk))
        low, high = self._end(self.missed, surplus, -down), self._end(missed, self.surplus, up)
        return np.where(self.sampled, low, self.known), np.where(self.sampled, high, self.known + self.open)

    def shares(self, risk: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each with its margins below and above. These include the chance by which even exact counts vary."""
        low, high = self.interval(risk)
        count, texts = (self.known + self.corrected).clip(low, high), np.maximum(1, self.texts)
        chance, rest = Sums(count, count), np.sqrt(1 - count / (texts + 4))
        below = np.hypot(count - low, rest * chance.below(risk / 2))
        return count / texts, below / texts, np.hypot(high - count, rest * chance.above(risk / 2)) / texts


def _differences(pile: Evidence, groups: np.ndarray, inside: _Groups, whole: Counted) -> np.ndarray:
    """All comparisons share one risk (Bonferroni), of which a larger label gets more."""
    size = len(inside.texts)
    risk = RISK * (whole.texts + 1) / (whole.texts + 1).sum() / (size if size > 2 else 1)
    ours, below, above = inside.shares(risk)
    theirs, under, over = _Groups(pile, groups, others=True).shares(risk)
    return (ours - theirs > np.hypot(below, over)).astype(int) - (theirs - ours > np.hypot(above, under))


def _counted(pile: Evidence, sums: _Groups, guess: np.ndarray, totals: np.ndarray | None = None) -> Counted:
    estimates, known = sums.estimate(guess, pile.columns.levels), sums.known.round().astype(int)
    count = known + down_the_tree(estimates, sums.open[:, 0], pile.columns, pile.one_path, totals)
    if not pile.sample_size and len(pile.order):
        return Counted(count, known, None, None, np.zeros_like(count))
    low, high = sums.interval(RISK)
    low, high = np.floor(low.round(6)).astype(int), np.ceil(high.round(6)).astype(int)
    return Counted(count, known, np.minimum(low, count), np.maximum(high, count), np.zeros_like(count))


def count_pile(pile: Evidence) -> Counted:
    """As one group."""
    sums = _Groups(pile, np.zeros(pile.answers.shape[0], int))
    return _counted(pile, sums, sums.guess)


def count_groups(pile: Evidence, groups: np.ndarray, whole: Counted) -> Counted:
    """`groups` numbers each text's, from 0. Their counts add up to those of the `whole` pile."""
    sums, totals = _Groups(pile, groups), (whole.texts - whole.known)[0]
    guess = sums.guess + sums.open / max(1, sums.open.sum())  # so that it can reach a label that it lacks
    counted = _counted(pile, sums, guess * totals / (guess.sum(0) + _TINY), totals)
    if counted.low is None or not groups.any():
        return counted
    return counted._replace(difference=_differences(pile, groups, sums, whole))
