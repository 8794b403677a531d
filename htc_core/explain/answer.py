"""What the model answers for one text, and the real cause of each difference from the gold labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from htc_core.domain.prediction import Prediction
from htc_core.domain.taxonomy import LabelPath, Taxonomy, is_within, lineage, with_ancestors
from htc_core.scoring.decoding import Logits, Rule, decode

CauseKind = Literal[
    "unknown",  # the tree lacks the label
    "unreachable",  # no path that the model may give passes through it
    "one_path",  # another gold path took the only answer
    "lost",  # to a sibling, the `other`
    "stopped",  # the answer ends at its parent, the `other`
    "overshot",  # the answer goes on below the gold label, the `other`
    "under",  # its cut-off
    "over",  # its cut-off
    "filled",  # it is the likeliest way to end a path under `other`, the deepest label over its cut-off
]


class Cause(NamedTuple):
    kind: CauseKind
    label: LabelPath
    other: LabelPath = ()


@dataclass(frozen=True, eq=False)
class ModelAnswer:
    taxonomy: Taxonomy
    rule: Rule
    prediction: Prediction
    probabilities: np.ndarray  # (labels,)
    logits: Logits  # each (1, labels)
    labelled: tuple[LabelPath, ...] = ()  # as the data has it

    @property
    def paths(self) -> tuple[LabelPath, ...]:
        return self.prediction.labels

    @cached_property
    def gold(self) -> tuple[LabelPath, ...]:
        return self.taxonomy.gold_for(self.labelled, self.paths)

    def probability(self, label: LabelPath) -> float:
        return float(self.probabilities[self.taxonomy.index(label)]) if label in self.taxonomy else 0.0

    def logit_parts(self, label: LabelPath) -> tuple[float, float]:
        """The keyword vote's and the encoder's, which add up to the label's logit."""
        column, weight = self.taxonomy.index(label), self.rule.vote_weight
        keywords, encoder = float(self.logits.keywords[0, column]), float(self.logits.encoder[0, column])
        return weight * keywords, (1 - weight) * encoder

    def likeliest(self, parent: LabelPath) -> list[LabelPath]:
        """Its children, the likeliest first."""
        return sorted(self.taxonomy.children(parent), key=self.probability, reverse=True)

    def runners_up(self, labels: set[LabelPath], most: int) -> set[LabelPath]:
        """The likeliest other children of each one's parent."""
        families = (self.likeliest(parent) for parent in {label[:-1] for label in labels})
        return {rival for family in families for rival in [c for c in family if c not in labels][:most]}

    @cached_property
    def _thresholds(self) -> np.ndarray:
        given = self.rule.threshold if self.rule.mode == "paper" else self.rule.thresholds()
        return np.broadcast_to(given, (1, len(self.taxonomy)))

    @cached_property
    def _cut_offs(self) -> np.ndarray:
        calibration = self.rule.calibration
        return calibration.scaled(self._thresholds, self.taxonomy) if calibration else self._thresholds

    def cut_off(self, label: LabelPath) -> float | None:
        """On the scale of the probabilities. None where labels compete for one path instead."""
        if self.rule.mode == "best_path" or label not in self.taxonomy:
            return None
        return float(self._cut_offs[0, self.taxonomy.index(label)])

    @cached_property
    def _passed(self) -> np.ndarray:
        raw = decode(self.logits, self.taxonomy, self.rule.model_copy(update={"calibration": None}))
        return (raw.probabilities > self._thresholds)[0]

    def why_not(self, label: LabelPath) -> Cause:
        """For a label on no predicted path. The cause lies at the first level where it is left out."""
        if label not in self.taxonomy:
            return Cause("unknown", label)
        endings = (self.taxonomy.paths[index] for index in self.rule.endings)
        if self.rule.mode != "paper" and not any(is_within(ending, label) for ending in endings):
            return Cause("unreachable", label)
        fork = next(step for step in lineage(label) if step not in with_ancestors(self.paths))
        if self.rule.mode != "best_path":
            return Cause("under", fork)
        (path,) = self.paths
        return Cause("stopped", fork, path) if path == fork[:-1] else Cause("lost", fork, path[: len(fork)])

    def why(self, path: LabelPath) -> Cause:
        """For a predicted path, where each label has its own cut-off."""
        passed = max((s for s in lineage(path) if self._passed[self.taxonomy.index(s)]), key=len, default=())
        return Cause("over", path) if passed == path else Cause("filled", path, passed)

    @cached_property
    def mistakes(self) -> list[Cause]:
        """The missed paths, and then the extra ones."""
        if not (self.gold and self.paths):
            return []
        predicted, gold = with_ancestors(self.paths), with_ancestors(self.gold)
        missed = [path for path in self.gold if path not in predicted]
        extra = [path for path in self.paths if path not in gold]
        if self.rule.mode != "best_path":
            return list(dict.fromkeys([*map(self.why_not, missed), *map(self.why, extra)]))
        if self.paths[0] in self.gold:
            return [Cause("one_path", path) for path in missed]
        overshot = [Cause("overshot", p, g) for p in extra for g in self.gold if is_within(p, g)]
        return list(dict.fromkeys([*map(self.why_not, missed), *overshot]))
