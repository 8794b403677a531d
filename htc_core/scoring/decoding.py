"""Logits to probabilities and valid paths. Arrays are (documents, labels), labels in tree order.

The answer follows from the probabilities that are shown:

- `best_path`: the likeliest whole path.
- `threshold`: that path, and each label over its cut-off, continued to the likeliest ending below it.
- `paper`: each label over its cut-off, or else the likeliest top-level label.
"""

from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict

from htc_core.domain.prediction import ScoredPath
from htc_core.domain.taxonomy import ROOT, LabelPath, Taxonomy, deepest, lineage
from htc_core.scoring import earlier_rules
from htc_core.scoring.branches import branches_of
from htc_core.scoring.calibration import Calibration, capped, logit, sigmoid
from htc_core.scoring.earlier_rules import EarlierRule

_NOTHING = np.zeros((1, 1), np.float32)
# In log-odds. Children that lie this far under their parent are not doubted but ruled out, and do not
# drag a stop at the parent down with them.
_RULED_OUT = 3.0


class Rule(BaseModel):
    """How a model's logits become an answer. Fitted on dev, and stored with the model."""

    model_config = ConfigDict(frozen=True)

    mode: Literal["best_path", "threshold", "paper"]
    endings: tuple[int, ...]  # the labels at which a path may end
    stops: dict[int, float] = {}  # for an inner one, the log-odds that a path through it ends there
    spelling_weight: float = 0.0  # spelling's share of the logit
    vote_weight: float = 0.0  # the keywords' share of the rest; the encoder has what remains
    ancestor_weight: float = 0.0  # in `best_path`, how far an ending is judged by its ancestors
    threshold: float = 0.5
    rarity: tuple[float, ...] = ()  # for each label, log(1 + the mean label's count / its own)
    rarity_weight: float = 0.0  # how far that lowers the log-odds of its threshold
    calibration: Calibration | None = None  # keeps the probabilities' order
    earlier: EarlierRule | None = None  # only in a model of run format 1 or 2

    def thresholds(self) -> np.ndarray:
        """For each label, before calibration. F1 gains from a lower one where a label is rare."""
        return sigmoid(logit(np.array(self.threshold)) - self.rarity_weight * np.array(self.rarity or 0))

    def cut_offs(self, taxonomy: Taxonomy) -> np.ndarray:
        """(labels,): the thresholds on the scale of the probabilities that are shown."""
        raw = np.broadcast_to(self.thresholds(), len(taxonomy))
        if self.earlier:
            return self.earlier.scaled(raw, taxonomy)
        return (self.calibration or Calibration()).each(logit(raw))


class Logits(NamedTuple):
    encoder: np.ndarray
    keywords: np.ndarray
    spelling: np.ndarray = _NOTHING  # an inner label has that of its best ending
    stopping: np.ndarray = _NOTHING  # how far spelling favours ending at an inner label over going on

    def parts(self, rule: Rule) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The encoder's, the keywords' and spelling's, weighted so that they add up to the logit."""
        rest = 1 - rule.spelling_weight
        return (
            rest * (1 - rule.vote_weight) * self.encoder.astype(np.float64),
            rest * rule.vote_weight * self.keywords,
            np.broadcast_to(rule.spelling_weight * self.spelling, self.encoder.shape),
        )

    def blend(self, rule: Rule) -> np.ndarray:
        encoder, keywords, spelling = self.parts(rule)
        return encoder + keywords + spelling

    def stacked(self) -> np.ndarray:
        """(documents, parts, labels)."""
        return np.stack(np.broadcast_arrays(*self), axis=1)

    def of(self, row: int) -> "Logits":
        return Logits(*(np.broadcast_to(part, self.encoder.shape)[row : row + 1] for part in self))


class Decoded(NamedTuple):
    """The answers, and the record of how they were chosen."""

    probabilities: np.ndarray  # that a path passes through a label, or ends there
    paths: list[list[LabelPath]]  # for each document, down to their deepest labels, best first
    ends: np.ndarray  # the probability that a path ends at a label; for a leaf, the same as above
    passed: np.ndarray  # true where a label is over its cut-off; with one path, nowhere

    def scored_paths(self, taxonomy: Taxonomy) -> list[list[ScoredPath]]:
        return [
            [
                ScoredPath(
                    path,
                    tuple(round(float(row[taxonomy.index(step)]), 4) for step in lineage(path)),
                    tuple(map(taxonomy.codes.get, lineage(path))) if taxonomy.codes else (),
                )
                for path in paths
            ]
            for row, paths in zip(self.probabilities, self.paths, strict=True)
        ]


def decode(logits: Logits, taxonomy: Taxonomy, rule: Rule) -> Decoded:
    choose = {"best_path": _best_path, "threshold": _over_cut_offs, "paper": _as_published}[rule.mode]
    found = _earlier(logits, taxonomy, rule, rule.earlier) if rule.earlier else choose(logits, taxonomy, rule)
    for paths, row in zip(found.paths, found.probabilities, strict=True):
        paths.sort(key=lambda path: -row[taxonomy.index(path)])
    return found


def _stop_logits(logits: Logits, rule: Rule) -> dict[int, np.ndarray]:
    """For each inner ending, the log-odds that a path through it ends there."""
    stopping = np.broadcast_to(logits.stopping, logits.encoder.shape)
    return {label: odds + rule.spelling_weight * stopping[:, label] for label, odds in rule.stops.items()}


def ending_logits(logits: Logits, taxonomy: Taxonomy, rule: Rule) -> np.ndarray:
    """(documents, endings), for a softmax over whole paths. A stop competes as one more child."""
    blended, endings, tree = logits.blend(rule), np.array(rule.endings), branches_of(taxonomy)
    scores = blended[:, endings]
    if rule.ancestor_weight:  # by log-probabilities: a sure top-level label's logit would favour short paths
        above = tree.mean_above(-np.logaddexp(0, -blended))
        scores += rule.ancestor_weight * (above[:, endings] - scores)
    for label, odds in sorted(_stop_logits(logits, rule).items(), reverse=True):  # children first
        column, end = np.searchsorted(endings, [label, tree.ends[label]])
        if end > column + 1:
            as_child = np.logaddexp.reduce(scores[:, column + 1 : end], axis=1) + odds
            scores[:, column] = np.maximum(as_child, scores[:, column] - _RULED_OUT - np.logaddexp(0, -odds))
    return scores


def _best_path(logits: Logits, taxonomy: Taxonomy, rule: Rule) -> Decoded:
    ends, scores = np.zeros(logits.encoder.shape), ending_logits(logits, taxonomy, rule)
    ends[:, rule.endings] = (rule.calibration or Calibration()).shares(scores)
    answers = [[taxonomy.paths[rule.endings[column]]] for column in scores.argmax(1)]
    return Decoded(branches_of(taxonomy).sums(ends), answers, ends, np.zeros(ends.shape, bool))


def _endings(taxonomy: Taxonomy, rule: Rule) -> tuple[np.ndarray, np.ndarray]:
    """(labels,) twice: true where a path may end, and where one may pass."""
    endings = np.isin(np.arange(len(taxonomy)), rule.endings)
    return endings, branches_of(taxonomy).sums(endings[None] * 1.0)[0] > 0


def _over_cut_offs(logits: Logits, taxonomy: Taxonomy, rule: Rule) -> Decoded:
    (endings, reached), tree = _endings(taxonomy, rule), branches_of(taxonomy)
    probabilities = capped((rule.calibration or Calibration()).each(logits.blend(rule)) * reached, taxonomy)
    ends, passed = probabilities * endings, probabilities > rule.cut_offs(taxonomy)
    for label, odds in sorted(_stop_logits(logits, rule).items(), reverse=True):  # children first
        if reached[below := slice(label + 1, tree.ends[label])].any():
            most = ends[:, label] * sigmoid(odds)
            ends[:, label] = np.clip(ends[:, below].sum(1) * np.exp(odds), most * np.exp(-_RULED_OUT), most)
    answers = []
    for row, over in zip(np.where(endings, ends, -1), passed, strict=True):
        tips = map(taxonomy.index, deepest(taxonomy.paths[label] for label in np.flatnonzero(over)))
        chosen = [row.argmax(), *(tip + row[tip : tree.ends[tip]].argmax() for tip in tips)]
        answers.append(deepest(taxonomy.paths[label] for label in chosen))
    return Decoded(probabilities, answers, ends, passed)


def _each_alone(probabilities: np.ndarray, passed: np.ndarray, taxonomy: Taxonomy) -> list[list[LabelPath]]:
    tops = taxonomy.families[ROOT]
    return [
        deepest(taxonomy.paths[j] for j in np.flatnonzero(over).tolist() or [max(tops, key=row.__getitem__)])
        for row, over in zip(probabilities, passed, strict=True)
    ]


def _as_published(logits: Logits, taxonomy: Taxonomy, rule: Rule) -> Decoded:
    """A label's ancestors are given with it, so each shows at least its probability."""
    alone = (rule.calibration or Calibration()).each(logits.blend(rule))
    probabilities = branches_of(taxonomy).highest(alone)
    passed = probabilities > rule.cut_offs(taxonomy)
    ends = earlier_rules.left_over(probabilities, taxonomy, one_path=False)
    return Decoded(probabilities, _each_alone(alone, passed, taxonomy), ends, passed)


def _earlier(logits: Logits, taxonomy: Taxonomy, rule: Rule, earlier: EarlierRule) -> Decoded:
    (endings, reached), raw = _endings(taxonomy, rule), sigmoid(logits.blend(rule))
    if rule.mode == "best_path":
        raw, answers = earlier.best_path(raw * reached, taxonomy, endings)
        shown = earlier.one_path(raw, taxonomy, answers)
        winners = shown[np.arange(len(shown)), [taxonomy.index(path) for (path,) in answers]]
        ends = np.minimum(earlier_rules.left_over(shown, taxonomy, one_path=True), winners[:, None])
        return Decoded(shown, answers, ends, np.zeros(shown.shape, bool))
    if rule.mode == "paper":
        answers = _each_alone(raw, passed := raw > rule.threshold, taxonomy)
    else:
        marginals = raw * reached
        passed = (raw := capped(marginals, taxonomy)) > rule.thresholds()
        rows = zip(marginals, passed, strict=True)
        answers = [earlier_rules.followed_down(row, over, taxonomy, endings) for row, over in rows]
    shown = earlier.each_label(raw, taxonomy)
    return Decoded(shown, answers, earlier_rules.left_over(shown, taxonomy, one_path=False), passed)
