"""Fitting the decoding rule and its calibration on dev."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from htc_core.datasets.splits import Splits
from htc_core.domain.documents import Document, label_counts
from htc_core.domain.recipe import OURS, Recipe
from htc_core.domain.settings import Settings
from htc_core.domain.taxonomy import LabelPath, Taxonomy
from htc_core.scoring.branches import branches_of
from htc_core.scoring.calibration import fit_each, fit_shares, label_matrix, logit
from htc_core.scoring.decoding import Logits, Rule, decode, ending_logits
from htc_core.scoring.metrics import F1Scores, f1_scores
from htc_core.scoring.precision import CurvePoint, precision_curve

# Dev never switches the vote or spelling off: the keywords shown always count.
CHOICES = {
    "spelling_weight": (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
    "vote_weight": (0.5, 0.4, 0.6, 0.3, 0.7, 0.2),
    "ancestor_weight": (0.0, 0.3, 0.6),
    "threshold": (0.45, 0.4, 0.5, 0.6, 0.3, 0.25, 0.2, 0.15, 0.1),
    "rarity_weight": (0.9, 0.7, 1.1),
}
_CHANCE = 0.1  # another choice must lead by this, over the root of the number of documents
_STOP_COST = 1.0  # in log-odds; without it, paths would stop about twice as often as the examples do
_STOP_LEADS = (0, -0.5, 0.5, -1, 1, -1.5, 1.5, -2, 2, -3, 3)  # in log-odds
_CONTENDER = 0.05  # labels that are neither predicted nor this likely would drown the others in calibration
# With thresholds, macro-F1 on a small dev swings with single documents, and a choice would chase them.
_MACRO_WEIGHTS = {"best_path": 1.0, "threshold": 0.25}


def merit(rule: Rule, micro: float, macro: float) -> float:
    """What dev chooses by, among rules and among epochs."""
    return macro if rule.mode == "paper" else micro + _MACRO_WEIGHTS[rule.mode] * macro


def initial_rule(
    train: Sequence[Document],
    taxonomy: Taxonomy,
    several_paths: bool,
    recipe: Recipe = OURS,
    vote_weight: float = 0.5,
    spelling_weight: float = 0.0,
    seen_only: bool = True,
) -> Rule:
    """It stands unless dev finds a better one."""
    endings = taxonomy.endings((path for document in train for path in document.labels), seen_only)
    if recipe.decoding == "each_label":
        return Rule(mode="paper", endings=endings, vote_weight=vote_weight)
    rule = Rule(
        mode="best_path",
        endings=endings,
        stops=_stops(train, taxonomy),
        vote_weight=vote_weight,
        spelling_weight=spelling_weight,
    )
    if not several_paths:
        return rule
    first = {name: CHOICES[name][0] for name in ("threshold", "rarity_weight")}
    return rule.model_copy(update={"mode": "threshold", "rarity": _rarity(train, taxonomy), **first})


def starting_rule(splits: Splits, settings: Settings, vote_weight: float, spelling_weight: float) -> Rule:
    """A run's own, with the weights that its fast fit was made for."""
    return initial_rule(
        splits.examples,
        splits.taxonomy,
        splits.several_paths,
        settings.recipe,
        vote_weight * settings.votes,
        spelling_weight,
        settings.keeps_to_seen,
    )


def _stops(train: Sequence[Document], taxonomy: Taxonomy) -> dict[int, float]:
    ending, through = Counter(path for document in train for path in document.labels), label_counts(train)
    return {
        taxonomy.index(path): round(math.log(stops / (max(through[path] - stops, 0) + 1)) - _STOP_COST, 3)
        for path, stops in sorted(ending.items())
        if taxonomy.children(path)
    }


def _rarity(train: Sequence[Document], taxonomy: Taxonomy) -> tuple[float, ...]:
    """Near 0 for a common label, which bears on micro-F1. A rare one bears mostly on macro-F1."""
    found = label_counts(train)
    counts = np.array([found[path] + 1 for path in taxonomy])
    return tuple(np.log1p(counts.mean() / counts).round(3).tolist())


def _choices_to_try(rule: Rule, only_threshold: bool) -> list[str]:
    weights = [name for name in ("spelling_weight", "vote_weight") if getattr(rule, name)]
    if rule.mode == "threshold":
        return ["threshold"] if only_threshold else ["threshold", *weights, "rarity_weight", "threshold"]
    return [] if rule.mode == "paper" or only_threshold else ["ancestor_weight", *weights]


def scores_of(rule: Rule, logits: Logits, dev: Sequence[Document], taxonomy: Taxonomy) -> F1Scores:
    paths = decode(logits, taxonomy, rule).paths
    return f1_scores(taxonomy.golds_for((document.labels for document in dev), paths), paths)


def fit_rule(
    rule: Rule, logits: Logits, dev: Sequence[Document], taxonomy: Taxonomy, only_threshold: bool = False
) -> Rule:
    """Takes the choices in turn, and changes one where another value has clearly more `merit`."""

    def worth(candidate: Rule) -> float:
        scores = scores_of(candidate, logits, dev, taxonomy)
        return merit(rule, scores.micro, scores.macro)

    best = worth(rule)
    for name in _choices_to_try(rule, only_threshold):
        others = [rule.model_copy(update={name: v}) for v in CHOICES[name] if v != getattr(rule, name)]
        found, other = max(((worth(other), other) for other in others), key=lambda pair: pair[0])
        if found > best + _CHANCE / math.sqrt(len(dev)):
            rule, best = other, found
    return _stopping_as_often(rule, logits, dev, taxonomy) if rule.stops else rule


def _stopping_as_often(rule: Rule, logits: Logits, dev: Sequence[Document], taxonomy: Taxonomy) -> Rule:
    """Shifts the odds of ending at an inner label, until answers do so about as often as the documents."""

    def stops(answers: Iterable[Iterable[LabelPath]]) -> int:
        return sum(path in taxonomy and bool(taxonomy.children(path)) for paths in answers for path in paths)

    wanted = stops(document.labels for document in dev)

    def gap(other: Rule) -> float:
        """One that chance could give counts as none."""
        return max(abs(stops(decode(logits, taxonomy, other).paths) - wanted), math.sqrt(wanted + 1))

    shifted = ({label: round(odds + lead, 3) for label, odds in rule.stops.items()} for lead in _STOP_LEADS)
    return min((rule.model_copy(update={"stops": odds}) for odds in shifted), key=gap)


def calibrated(rule: Rule, logits: Logits, dev: Sequence[Document], taxonomy: Taxonomy) -> Rule:
    raw = decode(logits, taxonomy, rule.model_copy(update={"calibration": None}))
    right = label_matrix(taxonomy.golds_for((d.labels for d in dev), raw.paths), taxonomy)
    counted = label_matrix(raw.paths, taxonomy)
    if rule.mode == "best_path":
        rows, labels = np.nonzero(counted)
        spans = (np.searchsorted(rule.endings, side) for side in (labels, branches_of(taxonomy).ends[labels]))
        branches = np.stack([rows, *spans], axis=1)
        calibration = fit_shares(ending_logits(logits, taxonomy, rule), branches, right[counted])
    else:
        counted |= raw.probabilities > _CONTENDER
        calibration = fit_each(logit(raw.probabilities[counted]), right[counted])
    return rule.model_copy(update={"calibration": calibration})


def curve_of(rule: Rule, logits: Logits, dev: Sequence[Document], taxonomy: Taxonomy) -> list[CurvePoint]:
    """How precise the answers are at each least probability."""
    decoded = decode(logits, taxonomy, rule)
    gold = taxonomy.golds_for((document.labels for document in dev), decoded.paths)
    return precision_curve(decoded.scored_paths(taxonomy), gold)
