"""Fitting the decoding rule and its calibration on dev."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from htc_core.datasets.splits import Splits
from htc_core.domain.documents import Document, label_counts
from htc_core.domain.recipe import OURS, Recipe
from htc_core.domain.settings import Settings
from htc_core.domain.taxonomy import Taxonomy
from htc_core.scoring.calibration import fit_calibration
from htc_core.scoring.decoding import Logits, Rule, decode
from htc_core.scoring.metrics import F1Scores, f1_scores
from htc_core.scoring.precision import CurvePoint, precision_curve

# The first value of each wins a tie. Dev never switches the vote off: the keywords shown always count.
CHOICES = {
    "vote_weight": (0.5, 0.4, 0.6, 0.3, 0.7, 0.2),
    "child_weight": (0.5, 0.0),
    "threshold": (0.4, 0.45, 0.5, 0.6, 0.3, 0.25, 0.2, 0.15, 0.1),
    "rarity_weight": (0.7, 0.9, 1.1),
}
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
    vote: bool = True,
    seen_only: bool = True,
) -> Rule:
    endings = taxonomy.endings((path for document in train for path in document.labels), seen_only)
    first: dict[str, Any] = {name: values[0] for name, values in CHOICES.items()}
    if not vote:
        first["vote_weight"] = 0.0
    if recipe.decoding == "each_label":
        return Rule(mode="paper", endings=endings, vote_weight=first["vote_weight"])
    if several_paths:
        return Rule(mode="threshold", endings=endings, rarity=_rarity(train, taxonomy), **first)
    del first["rarity_weight"]  # which acts on thresholds only
    return Rule(mode="best_path", endings=endings, **first)


def starting_rule(splits: Splits, settings: Settings, vote_weight: float | None) -> Rule:
    """A run's own. After a fast fit, the rule that it was made for stands unless dev finds a better one."""
    train, votes = splits.examples, settings.votes
    rule = initial_rule(
        train, splits.taxonomy, splits.several_paths, settings.recipe, votes, settings.keeps_to_seen
    )
    if vote_weight is None:
        return rule
    return rule.model_copy(update={"vote_weight": vote_weight if votes else 0.0, "child_weight": 1.0})


def _rarity(train: Sequence[Document], taxonomy: Taxonomy) -> tuple[float, ...]:
    """Near 0 for a common label, which bears on micro-F1. A rare one bears mostly on macro-F1."""
    found = label_counts(train)
    counts = np.array([found[path] + 1 for path in taxonomy])
    return tuple(np.log1p(counts.mean() / counts).round(3).tolist())


def _choices_to_try(rule: Rule, only_threshold: bool) -> list[str]:
    vote = ["vote_weight"] if rule.vote_weight else []
    if rule.mode == "threshold":
        return ["threshold"] if only_threshold else ["threshold", *vote, "rarity_weight", "threshold"]
    return [] if rule.mode == "paper" or only_threshold else ["child_weight", *vote]


def fit_rule(
    rule: Rule, logits: Logits, dev: Sequence[Document], taxonomy: Taxonomy, only_threshold: bool = False
) -> tuple[Rule, F1Scores]:
    """Try each choice in turn, and keep what has the most `merit`."""

    def score(candidate: Rule) -> F1Scores:
        paths = decode(logits, taxonomy, candidate).paths
        return f1_scores(taxonomy.golds_for((document.labels for document in dev), paths), paths)

    best = score(rule)
    for name in _choices_to_try(rule, only_threshold):
        for value in [other for other in CHOICES[name] if other != getattr(rule, name)]:
            candidate = rule.model_copy(update={name: value})
            scores = score(candidate)
            if merit(rule, scores.micro, scores.macro) > merit(rule, best.micro, best.macro):
                rule, best = candidate, scores
    return rule, best


def calibrate(
    rule: Rule, logits: Logits, dev: Sequence[Document], taxonomy: Taxonomy
) -> tuple[Rule, list[CurvePoint]]:
    """The rule with its calibration, and how precise its answers are at each least probability."""
    probabilities, paths = decode(logits, taxonomy, rule.model_copy(update={"calibration": None}))
    gold = taxonomy.golds_for((document.labels for document in dev), paths)
    calibration = fit_calibration(probabilities, paths, gold, taxonomy, rule.mode == "best_path")
    rule = rule.model_copy(update={"calibration": calibration})
    return rule, precision_curve(decode(logits, taxonomy, rule).scored_paths(taxonomy), gold)
