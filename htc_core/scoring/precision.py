"""Answering only as deep as a chosen precision allows."""

import math
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from htc_core.domain.errors import UserError, clipped, count
from htc_core.domain.prediction import ScoredPath, back_off
from htc_core.domain.taxonomy import LabelPath, Taxonomy, with_ancestors
from htc_core.scoring.intervals import Estimate

MinDepth = int | str  # a level, counted from 1, or LEAF
LEAF = "leaf"
USUAL_PRECISIONS = (0.9, 0.95, 0.99)
TOLERANCE = 0.02  # how far below the chosen precision dev's lower bound may lie
_AIM = 0.005  # above an overall precision, since a little too much is better than too little
_MOST_LUCK = 0.015  # that a cautious cut-off allows for. Past it, a small dev split gets a warning.
_MOST_DOUBT = 0.025  # of a precision, past which more labels are asked for
_Z = 1.28  # of a one-sided 90% bound
_Z_95 = 1.96  # of a two-sided 95% interval
_FEWEST_ANSWERS = 10  # for a point of the trade
_THRESHOLDS = (*(n / 100 for n in range(99)), *(n / 1000 for n in range(990, 1000)), 0.9995, 0.9999)


class CurvePoint(NamedTuple):
    """Dev's answers, after backing off to a least probability."""

    threshold: float
    answers: int
    right: int
    expected: float  # right ones, going by their probabilities
    coded: int = 0  # texts that have an answer


def deep_enough(taxonomy: Taxonomy, min_depth: MinDepth | None) -> frozenset[LabelPath] | None:
    """The labels at which an answer may end. None stands for all."""
    if min_depth is None:
        return None
    if min_depth == LEAF:
        return frozenset(path for path in taxonomy if not taxonomy.children(path))
    if str(min_depth) not in map(str, range(1, taxonomy.depth + 1)):
        raise UserError(
            f"The least depth cannot be {clipped(str(min_depth))!r}. "
            f"Give {LEAF}, or a level from 1 to {taxonomy.depth}."
        )
    return frozenset(path for path in taxonomy if len(path) >= int(min_depth))


def precision_curve(
    predicted: Sequence[Sequence[ScoredPath]],
    gold: Sequence[Iterable[LabelPath]],
    ends: Container[LabelPath] | None = None,
) -> list[CurvePoint]:
    """An answer is right where its last label is gold, or an ancestor of a gold one.

    Only those count that end at one of the `ends`.
    """
    totals = np.zeros((len(_THRESHOLDS), 4))
    for paths, labels in zip(predicted, map(with_ancestors, gold), strict=True):
        steps = sorted({step for entry in paths for step in entry.steps})  # the answers change only there
        tallies = [
            (len(kept), sum(a.path in labels for a in kept), sum(a.probability for a in kept), bool(kept))
            for kept in (back_off(paths, step, ends) for step in (*steps, math.inf))
        ]
        totals += np.array(tallies)[np.searchsorted(steps, _THRESHOLDS)]
    return [
        CurvePoint(threshold, int(answers), int(right), round(expected, 2), int(coded))
        for threshold, (answers, right, expected, coded) in zip(_THRESHOLDS, totals.tolist(), strict=True)
    ]


class TradePoint(NamedTuple):
    threshold: float
    coded: float  # the share of the texts that get an answer
    right: Estimate  # the share of the answers, with its 95% interval


def trade(curve: Sequence[CurvePoint], texts: int) -> list[TradePoint]:
    """What each least probability costs and gains on so many texts, while enough answers remain to tell."""
    return [
        TradePoint(
            threshold,
            coded / texts,
            Estimate(right / answers, _wilson(right, answers, _Z_95), _wilson(right, answers, -_Z_95)),
        )
        for threshold, answers, right, _, coded in curve
        if answers >= _FEWEST_ANSWERS
    ]


class Target(NamedTuple):
    """A precision that each answer must reach by itself, or that all must reach together."""

    precision: float
    overall: bool = False


class CutOff(NamedTuple):
    threshold: float  # the least probability of an answer; infinite where the target is out of reach
    warning: str = ""


def cut_off(curve: Sequence[CurvePoint], target: Target, cautious: bool = False) -> CutOff:
    """Answers of a least depth are published unchecked, so their overall precision is set `cautious`ly."""
    if not 0.5 <= target.precision < 1:
        raise UserError(
            f"The precision cannot be {target.precision}. Give a share from 0.5 to below 1, such as 0.95."
        )
    return (
        _for_all(curve, target.precision, cautious) if target.overall else _for_each(curve, target.precision)
    )


def _needed(precision: float) -> float:
    """The number of answers that show a precision closely enough."""
    return _Z**2 * precision * (1 - precision) / _MOST_DOUBT**2


def _for_each(curve: Sequence[CurvePoint], precision: float) -> CutOff:
    """`precision` itself, or more where dev shows that it takes more."""
    for threshold, answers, right, *_ in curve:
        enough = answers and right / answers >= precision and _wilson(right, answers) >= precision - TOLERANCE
        if threshold < precision or not enough:
            continue
        if (low := _wilson(right, answers, _Z_95)) >= precision - TOLERANCE or answers >= _needed(precision):
            return CutOff(threshold)
        return CutOff(
            threshold,
            f"A precision of {precision * 100:g}% rests on only {count(answers, 'held-out answer')}, so it "
            f"may really be as low as {100 * low:.0f}%. More labelled texts would make it surer.",
        )
    return CutOff(
        math.inf,
        f"A precision of {precision * 100:g}% is out of this model's reach, or its dev split is too small "
        "to show it, so every text needs review. Choose a lower one, or an overall precision.",
    )


def _estimate(point: CurvePoint) -> float:
    """Half from the count of right answers, and half from their probabilities, which swing less."""
    return (point.right + point.expected) / 2 / point.answers


def _cautious_estimate(point: CurvePoint, precision: float) -> float:
    """The probabilities may only lower it, and it allows for dev's having been easy by chance."""
    luck = min(_Z * math.sqrt(precision * (1 - precision) / point.answers), _MOST_LUCK, (1 - precision) / 2)
    return min(_estimate(point), point.right / point.answers) - max(0, luck - _AIM)


def _for_all(curve: Sequence[CurvePoint], precision: float, cautious: bool) -> CutOff:
    """The lowest at which dev's answers together reach `precision`."""
    name = f"An overall precision of {precision * 100:g}%"
    needed = _needed(precision)
    if not (points := [point for point in curve if point.answers]):
        return CutOff(
            math.inf,
            f"{name} cannot be set without labelled texts to measure it on, so every text needs review. "
            f"Label about {_rounded(needed):,}, and train again.",
        )
    aim = min(precision + _AIM, (1 + precision) / 2)
    shares = [_cautious_estimate(point, precision) if cautious else _estimate(point) for point in points]
    if not (
        found := next((point for point, share in zip(points, shares, strict=True) if share >= aim), None)
    ):
        best = math.floor(100 * (max(shares) - _AIM))
        remedy = f"Choose {best}% or less, or add" if best >= 50 else "Add"
        return CutOff(
            math.inf, f"{name} is out of this model's reach, so every text needs review. {remedy} examples."
        )
    if found.answers >= needed or _wilson(found.right, found.answers) >= precision - TOLERANCE:
        return CutOff(found.threshold)
    more = (needed / found.answers - 1) * points[0].answers
    return CutOff(
        found.threshold,
        f"{name} rests on only {count(found.answers, 'held-out answer')}, so it may be "
        f"{100 * _MOST_DOUBT * math.sqrt(needed / found.answers):.0f} points off. About {_rounded(more):,} "
        f"more labelled texts, held out as dev, would bring that down to {100 * _MOST_DOUBT:g}.",
    )


def _rounded(number: float) -> int:
    return 10 * math.ceil(number / 10)


def _wilson(right: int, answers: int, z: float = _Z) -> float:
    """The lower end of Wilson's interval for a share; with a negative `z`, the upper one."""
    spread = z * math.sqrt(right * (answers - right) / answers + z**2 / 4)
    return (right + z**2 / 2 - spread) / (answers + z**2)
