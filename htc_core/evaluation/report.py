"""How well predicted paths match the gold ones."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from htc_core.datasets.near_copies import has_copy
from htc_core.datasets.splits import FEWEST_SCORED
from htc_core.domain.errors import count, some
from htc_core.domain.label_names import LabelNames
from htc_core.domain.prediction import Requirement
from htc_core.domain.taxonomy import LabelPath, with_ancestors
from htc_core.evaluation.confidence import AtPrecision, at_precision, reliability_bins, trade_on
from htc_core.evaluation.confusions import Confusion, most_confused
from htc_core.evaluation.predicted_documents import PredictedDocuments, nothing_to_score
from htc_core.runs.records import ModelCard, learned_note
from htc_core.runs.run import Run
from htc_core.scoring.calibration import Bin, calibration_error
from htc_core.scoring.intervals import Estimate, estimates, side_by_side
from htc_core.scoring.precision import USUAL_PRECISIONS, CurvePoint, Target, TradePoint, cut_off

LISTED_CONFUSIONS = 20
_SCORES = {
    "micro_f1": ("Micro-F1", "Every label decision counts alike, so common labels weigh most."),
    "macro_f1": ("Macro-F1", "The mean of the labels' F1, so rare labels weigh as much as common ones."),
    "hierarchical_precision": (
        "Hierarchical precision",
        "Of the labels on predicted paths, the share that is gold.",
    ),
    "hierarchical_recall": (
        "Hierarchical recall",
        "Of the labels on gold paths, the share that is predicted.",
    ),
    "hierarchical_f1": ("Hierarchical F1", "The harmonic mean of those two, which equals micro-F1."),
    "exact_path_accuracy": (
        "Exact-path accuracy",
        "The share of documents with all their paths right, and no others.",
    ),
}


def describe_score(key: str) -> tuple[str, str]:
    """Its name, and what it means."""
    level = key.split("_")[1]
    return _SCORES.get(key) or (f"Level {level} F1", f"Micro-F1 over the labels of level {level} alone.")


class LabelScore(NamedTuple):
    path: LabelPath
    gold: int
    predicted: int
    right: int
    code: str | None = None

    @property
    def precision(self) -> float | None:
        return self.right / self.predicted if self.predicted else None

    @property
    def recall(self) -> float | None:
        return self.right / self.gold if self.gold else None

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.gold + self.predicted)


@dataclass(frozen=True)
class Evaluation:
    documents: int
    split: str | None  # the run's split that was scored; None for other documents
    scores: dict[str, Estimate]
    baseline: dict[str, Estimate] | None
    lead: Estimate | None  # in micro-F1, over the baseline
    labels: list[LabelScore]  # each one that is gold or predicted at least once
    unknown_labels: list[LabelPath]  # gold labels that the model never saw; they count as missed
    learned: int  # further documents, not scored: the run or an ancestor learned them, or near-copies
    confusions: list[Confusion]
    reliability: list[Bin]
    at_precision: list[AtPrecision]  # that each answer must reach
    at_overall_precision: list[AtPrecision]
    trade: list[TradePoint]
    pooled: int = 0  # documents whose text, or a near-copy, was in the run's pool

    @property
    def micro_f1(self) -> float:
        return self.scores["micro_f1"].value

    @property
    def macro_f1(self) -> float:
        return self.scores["macro_f1"].value

    @property
    def exact_path_accuracy(self) -> float:
        return self.scores["exact_path_accuracy"].value

    @property
    def calibration_error(self) -> float:
        return calibration_error(self.reliability)

    @property
    def scope(self) -> str:
        where = {
            None: "",
            "train": " of the training split, by cross-validation",
            "test": " of the test split",
            "dev": " of the dev split, which training was tuned on",
        }
        return count(self.documents, "document") + where[self.split]

    @property
    def too_few(self) -> str:
        """What is shown in place of the scores, where they would mean nothing. Else it is empty."""
        if self.documents >= FEWEST_SCORED:
            return ""
        right = round(self.exact_path_accuracy * self.documents)
        return (
            f"The model gets {right} of {count(self.documents, 'text')} right. "
            f"A score takes at least {FEWEST_SCORED}, so label more."
        )

    @property
    def warnings(self) -> list[str]:
        warnings = []
        if self.learned:
            warnings.append(learned_note(self.learned, self.documents))
        if self.pooled:
            warnings.append(
                f"The model's pool had {self.pooled:,} of these {count(self.documents, 'text')}, without "
                "their labels. New texts may score a little lower."
            )
        if self.unknown_labels:
            gold = {label.path: label.gold for label in self.labels}
            codes = {label.path: label.code for label in self.labels if label.code}
            name = LabelNames(gold, codes).short
            names = [f"{name(path)} in {count(gold[path], 'document')}" for path in self.unknown_labels]
            unknown = count(len(names), "gold label")
            warnings.append(f"{unknown} that the model never saw, counted as missed: {some(names, 4)}.")
        return warnings

    def to_json(self) -> dict[str, Any]:
        return {
            "documents": self.documents,
            **_scores_json(self.scores),
            "split": self.split,
            "baseline": self.baseline and _scores_json(self.baseline),
            "lead": self.lead and self.lead._asdict(),
            "unknown_labels": [list(path) for path in self.unknown_labels],
            "learned": self.learned,
            "pooled": self.pooled,
            "calibration_error": self.calibration_error,
            "reliability": [entry._asdict() for entry in self.reliability],
            "at_precision": [entry._asdict() for entry in self.at_precision],
            "at_overall_precision": [entry._asdict() for entry in self.at_overall_precision],
            "trade": [point._asdict() | {"right": point.right._asdict()} for point in self.trade],
            "labels": [
                label._asdict()
                | {
                    "path": list(label.path),
                    "precision": label.precision,
                    "recall": label.recall,
                    "f1": label.f1,
                }
                for label in self.labels
            ],
            "confusions": [
                {"gold": list(gold), "predicted": list(predicted), "documents": len(documents)}
                for gold, predicted, documents in self.confusions[:LISTED_CONFUSIONS]
            ],
        }


def _scores_json(scores: dict[str, Estimate]) -> dict[str, Any]:
    intervals = {name: [score.low, score.high] for name, score in scores.items()}
    return {name: score.value for name, score in scores.items()} | {"intervals": intervals}


def label_scores(sample: PredictedDocuments) -> list[LabelScore]:
    gold, predicted, right = Counter[LabelPath](), Counter[LabelPath](), Counter[LabelPath]()
    for wanted, given in zip(
        map(with_ancestors, sample.gold), map(with_ancestors, sample.predicted), strict=True
    ):
        gold.update(wanted)
        predicted.update(given)
        right.update(wanted & given)
    codes = sample.taxonomy.codes
    return [
        LabelScore(path, gold[path], predicted[path], right[path], codes.get(path))
        for path in sorted(gold | predicted)
    ]


def evaluate(
    run: Run,
    card: ModelCard,
    sample: PredictedDocuments,
    precisions: Sequence[float] = USUAL_PRECISIONS,
    ends: frozenset[LabelPath] | None = None,
    curve: Sequence[CurvePoint] | None = None,
) -> Evaluation:
    """Of a `sample` that `unlearned` has given. With a least depth, `ends` and dev's `curve` are its own."""
    if not sample.documents:
        raise nothing_to_score(run)
    labels = label_scores(sample)
    trained = with_ancestors(run.taxonomy.paths[index] for index in card.rule.endings)
    rival = None if sample.baseline is None else (sample.gold_for(sample.baseline), sample.baseline)
    ours = sample.gold, sample.predicted
    scores, baseline, lead = side_by_side(ours, rival) if rival else (estimates(*ours), None, None)

    def held_to(target: Target) -> AtPrecision:
        required = Requirement(
            cut_off(curve or card.precision_curve, target, ends is not None).threshold, ends
        )
        return at_precision(sample, target.precision, required, run.taxonomy.depth)

    each, overall = ([held_to(Target(p, kind)) for p in precisions] for kind in (False, True))
    return Evaluation(
        documents=len(sample.documents),
        split=sample.split,
        scores=scores,
        baseline=baseline,
        lead=lead["micro_f1"] if lead else None,
        labels=labels,
        unknown_labels=[label.path for label in labels if label.gold and label.path not in trained],
        learned=sample.learned,
        confusions=most_confused(sample.gold, sample.predicted),
        reliability=reliability_bins(sample),
        at_precision=each,
        at_overall_precision=overall,
        trade=trade_on(sample, ends),
        pooled=sum(has_copy([document.text for document in sample.documents], run.pool())),
    )
