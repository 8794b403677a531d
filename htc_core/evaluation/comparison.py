"""Two runs side by side, on the held-out texts that they share."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath, Paths, Taxonomy, lineage, with_ancestors
from htc_core.evaluation.predicted_documents import (
    PredictedDocuments,
    PredictedPaths,
    held_out_predictions,
    unlearned,
)
from htc_core.runs.run import Run
from htc_core.scoring.intervals import Estimate, leads
from htc_core.scoring.metrics import F1Scores, f1_scores


class LabelChange(NamedTuple):
    path: LabelPath
    f1: float
    other_f1: float


class Disagreement(NamedTuple):
    document: int  # its position in the first run's held-out split
    text: str
    gold: Paths
    predicted: Paths
    other_predicted: Paths


@dataclass(frozen=True)
class Comparison:
    """Each run is scored against its own gold labels. A renamed label goes by the first one's name for it."""

    settings: dict[str, tuple[Any, Any]]  # those that differ
    documents: int
    learned: int  # further shared texts, not scored: one of the runs has learned them, or near-copies
    scores: tuple[F1Scores, F1Scores]
    difference: dict[str, Estimate] | None  # in the headline scores, the first run's less the other's
    labels_added: list[LabelPath]  # in the first run's tree alone
    labels_removed: list[LabelPath]
    labels_renamed: list[tuple[LabelPath, LabelPath]]  # in the first run, and in the other
    label_changes: list[LabelChange]  # the first run's largest gain first
    disagreements: list[Disagreement]
    warnings: list[str]

    def to_json(self) -> dict[str, Any]:
        return {
            "settings": self.settings,
            "documents": self.documents,
            "learned": self.learned,
            "micro_f1": [scores.micro if self.documents else None for scores in self.scores],
            "macro_f1": [scores.macro if self.documents else None for scores in self.scores],
            "exact_path_accuracy": [scores.exact if self.documents else None for scores in self.scores],
            "difference": self.difference
            and {name: lead._asdict() for name, lead in self.difference.items()},
            "labels_renamed": self.labels_renamed,
            "labels_added": self.labels_added,
            "labels_removed": self.labels_removed,
            "label_changes": [change._asdict() for change in self.label_changes],
            "disagreements": [
                case._asdict() | {"document": case.document + 1} for case in self.disagreements
            ],
        }


def _facts(run: Run) -> dict[str, Any]:
    manifest = run.manifest
    data = f"{manifest.data.name} ({manifest.data.fingerprint[:8]})"
    return {"data": data, "training_documents": manifest.data.documents["train"], **dict(manifest.settings)}


def compare(run: Run, other: Run) -> Comparison:
    wholes = held_out_predictions(run), held_out_predictions(other)
    ours, theirs = unlearned(run, wholes[0]), unlearned(other, wholes[1])
    places, other_places = _places(ours), _places(theirs)
    shared = sorted(places.keys() & other_places.keys())  # in an order that is the same either way round
    learned = len(_places(wholes[0]).keys() & _places(wholes[1]).keys()) - len(shared)
    gold, predicted = _answers(ours, [places[key] for key in shared])
    other_gold, other_predicted = _answers(theirs, [other_places[key] for key in shared])
    renamed = _renamed(gold, other_gold, run.taxonomy, other.taxonomy)

    def in_our_names(answers: PredictedPaths) -> PredictedPaths:
        return [tuple(_translated(path, renamed) for path in paths) for paths in answers]

    other_gold, other_predicted = in_our_names(other_gold), in_our_names(other_predicted)
    first, second = f1_scores(gold, predicted), f1_scores(other_gold, other_predicted)
    changes = [
        LabelChange(path, first.by_label.get(path, 0.0), second.by_label.get(path, 0.0))
        for path in sorted(first.by_label | second.by_label)
    ]
    cases = (
        Disagreement(ours.place(places[key]), key[0], *paths)
        for key, *paths in zip(shared, gold, predicted, other_predicted, strict=True)
    )
    warnings = []
    if learned:
        warnings.append(
            f"The scores leave out {count(learned, 'shared text')} that one of the runs has learned from, "
            "or from near-copies of."
        )
    concepts = ([{run.taxonomy.twins(p)[0] for p in paths} for paths in side] for side in (gold, other_gold))
    if relabelled := sum(one != another for one, another in zip(*concepts, strict=True)):
        warnings.append(
            f"The runs' gold labels differ for {count(relabelled, 'text')}. Each is scored against its own."
        )
    facts, other_facts = _facts(run), _facts(other)
    return Comparison(
        settings={
            name: (value, other_facts[name]) for name, value in facts.items() if value != other_facts[name]
        },
        documents=len(shared),
        learned=learned,
        scores=(first, second),
        difference=leads((gold, predicted), (other_gold, other_predicted)) if shared else None,
        labels_added=[path for path in run.taxonomy if path not in other.taxonomy],
        labels_removed=[path for path in other.taxonomy if path not in run.taxonomy],
        labels_renamed=sorted((new, old) for old, new in renamed.items() if new[-1] != old[-1]),
        label_changes=sorted((c for c in changes if c.f1 != c.other_f1), key=lambda c: c.other_f1 - c.f1),
        disagreements=sorted(case for case in cases if set(case.predicted) != set(case.other_predicted)),
        warnings=warnings,
    )


def _places(held_out: PredictedDocuments) -> dict[tuple[str, int], int]:
    """Each document's position, by its text and how often that has come before."""
    seen, places = Counter[str](), {}
    for index, document in enumerate(held_out.documents):
        places[document.text, seen[document.text]] = index
        seen[document.text] += 1
    return places


def _answers(held_out: PredictedDocuments, places: list[int]) -> tuple[PredictedPaths, PredictedPaths]:
    return [held_out.gold[i] for i in places], [held_out.predictions[i].labels for i in places]


def _renamed(
    gold: PredictedPaths, other_gold: PredictedPaths, tree: Taxonomy, other_tree: Taxonomy
) -> dict[LabelPath, LabelPath]:
    """From the other run's labels to ours, where each tree lacks the other's and their texts agree."""

    def by_texts(answers: PredictedPaths, lacking: Taxonomy) -> dict[tuple[int, ...], LabelPath]:
        texts: dict[LabelPath, list[int]] = {}
        for index, paths in enumerate(answers):
            for label in with_ancestors(paths):
                texts.setdefault(label, []).append(index)
        keys = {label: (len(label), *indices) for label, indices in texts.items() if label not in lacking}
        sharers = Counter(keys.values())
        return {key: label for label, key in keys.items() if sharers[key] == 1}

    ours, theirs = by_texts(gold, other_tree), by_texts(other_gold, tree)
    matched = {theirs[key]: ours[key] for key in ours.keys() & theirs.keys() if ours[key] != theirs[key]}
    renamed: dict[LabelPath, LabelPath] = {}
    for old in sorted(matched):  # a label that moved to another parent is another label
        if _translated(old[:-1], renamed) == matched[old][:-1]:
            renamed[old] = matched[old]
    return renamed


def _translated(path: LabelPath, renamed: dict[LabelPath, LabelPath]) -> LabelPath:
    return tuple(renamed.get(label, label)[-1] for label in lineage(path))
