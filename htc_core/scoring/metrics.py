"""F1 over all nodes, with gold and predicted sets closed under ancestors, and exact-path accuracy."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from htc_core.domain.taxonomy import LabelPath, with_ancestors

PathSets = Iterable[Iterable[Sequence[str]]]  # the paths of each document


class F1Scores(NamedTuple):
    micro: float
    macro: float  # the mean of `by_label`
    by_label: dict[LabelPath, float]  # for each node that is gold or predicted at least once
    exact: float = 0.0  # the share of documents with all their paths right, and no others


def f1_scores(gold: PathSets, predicted: PathSets) -> F1Scores:
    """
    >>> f1_scores([[("A", "x")]], [[("A", "y")]]).micro
    0.5
    """
    hits: Counter[LabelPath] = Counter()
    mentions: Counter[LabelPath] = Counter()
    exact = []
    for gold_paths, predicted_paths in zip(gold, predicted, strict=True):
        wanted, given = with_ancestors(gold_paths), with_ancestors(predicted_paths)
        exact.append(wanted == given)
        hits.update(wanted & given)
        mentions.update(wanted)
        mentions.update(given)
    if not mentions:
        return F1Scores(0.0, 0.0, {}, float(bool(exact)))
    by_label = {label: 2 * hits[label] / mentions[label] for label in sorted(mentions)}
    micro, macro = 2 * hits.total() / mentions.total(), sum(by_label.values()) / len(by_label)
    return F1Scores(micro, macro, by_label, fmean(exact))
