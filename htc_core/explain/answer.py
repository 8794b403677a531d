"""What the model answers for one text, and how that compares with the gold labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from htc_core.domain.prediction import Prediction
from htc_core.domain.taxonomy import LabelPath, Taxonomy, with_ancestors
from htc_core.explain.results import Outcome
from htc_core.scoring.branches import branches_of
from htc_core.scoring.decoding import Logits, Rule, decode

_LEAST_RIVAL = 0.01
_LEAST_RIVAL_PATH = 0.05


class Figures(NamedTuple):
    """The decoder's record for one text. Each is (labels,)."""

    probabilities: np.ndarray
    ends: np.ndarray  # the probability that a path ends at a label
    passed: np.ndarray
    cut_offs: np.ndarray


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

    @property
    def is_right(self) -> bool:
        return bool(self.gold) and set(self.gold) == set(self.paths)

    def gives(self, label: LabelPath) -> bool:
        return label in with_ancestors(self.paths)

    def outcome(self, label: LabelPath) -> Outcome | None:
        """None for a label that is on no gold and no predicted path."""
        wanted = label in with_ancestors(self.gold)
        if self.gives(label):
            return "right" if wanted else "extra" if self.gold else "predicted"
        return "missed" if wanted else None

    @cached_property
    def outcomes(self) -> dict[LabelPath, Outcome]:
        """Of every gold and predicted path: the right ones, the missed ones and then the extra ones."""
        order = ("right", "predicted", "missed", "extra")
        paths = sorted({*self.gold, *self.paths}, key=lambda path: (-self.probability(path), path))
        return {path: kind for kind in order for path in paths if self.outcome(path) == kind}

    def probability(self, label: LabelPath) -> float:
        return float(self.probabilities[self.taxonomy.index(label)]) if label in self.taxonomy else 0.0

    def logit_parts(self, label: LabelPath) -> dict[str, float]:
        """They add up to the label's logit. A part that this model lacks is left out."""
        column = self.taxonomy.index(label)
        encoder, keywords, spelling = (float(part[0, column]) for part in self.logits.parts(self.rule))
        parts = {"Keyword vote": keywords} if self.rule.vote_weight else {}
        return parts | ({"Spelling": spelling} if self.rule.spelling_weight else {}) | {"Encoder": encoder}

    def likeliest(self, parent: LabelPath) -> list[LabelPath]:
        """Its children, the likeliest first."""
        return sorted(self.taxonomy.children(parent), key=self.probability, reverse=True)

    def likely_children(self, parent: LabelPath) -> list[LabelPath]:
        """Those with 1% or more."""
        return [child for child in self.likeliest(parent) if self.probability(child) >= _LEAST_RIVAL]

    def runners_up(self, labels: set[LabelPath], most: int) -> set[LabelPath]:
        """The likeliest other children of each one's parent."""
        families = (self.likeliest(parent) for parent in {label[:-1] for label in labels})
        return {rival for family in families for rival in [c for c in family if c not in labels][:most]}

    def rivals(self, labels: set[LabelPath], most: int) -> set[LabelPath]:
        """The runners-up that have a chance, and the likeliest other whole paths that have a fair one."""
        endings = np.array(self.rule.endings, dtype=int)
        likely = endings[self.shown.ends[endings] >= _LEAST_RIVAL_PATH]
        others = {self.taxonomy.paths[index] for index in likely} - labels
        siblings = (
            rival for rival in self.runners_up(labels, most) if self.probability(rival) >= _LEAST_RIVAL
        )
        return {*sorted(others, key=self.probability, reverse=True)[:most], *siblings}

    def _figures(self, rule: Rule) -> Figures:
        record, size = decode(self.logits, self.taxonomy, rule), len(self.taxonomy)
        leaves = branches_of(self.taxonomy).ends == np.arange(size) + 1
        ends = np.where(leaves, record.probabilities, record.ends)[0]  # as earlier models cap their ends
        return Figures(record.probabilities[0], ends, record.passed[0], rule.cut_offs(self.taxonomy))

    @cached_property
    def shown(self) -> Figures:
        return self._figures(self.rule)

    @cached_property
    def deciding(self) -> Figures:
        """What the decoder compared. That is what is shown, except in a model of run format 1 or 2."""
        if not self.rule.earlier:
            return self.shown
        uncalibrated = self.rule.earlier.model_copy(update={"slopes": ()})
        return self._figures(self.rule.model_copy(update={"earlier": uncalibrated}))

    def cut_off(self, label: LabelPath) -> float | None:
        """On the scale of the probabilities. None where labels compete for one path instead."""
        if self.rule.mode == "best_path" or label not in self.taxonomy:
            return None
        return float(self.shown.cut_offs[self.taxonomy.index(label)])
