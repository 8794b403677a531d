"""An evaluation as rows of words and figures, which the page, the report and the terminal all show."""

from htc_core.datasets.splits import FEWEST_SCORED
from htc_core.domain.errors import some
from htc_core.domain.label_names import LabelNames
from htc_core.domain.taxonomy import is_within, show_path
from htc_core.evaluation import baseline
from htc_core.evaluation.comparison import Comparison
from htc_core.evaluation.report import LISTED_CONFUSIONS, Evaluation, describe_score
from htc_core.jobs.status import Score
from htc_core.scoring.intervals import Estimate

TextRows = list[list[str]]  # the first is the header


def _estimate(score: Estimate | None) -> str:
    return "" if score is None else f"{score.value:.3f} ({score.low:.3f} to {score.high:.3f})"


def _share(value: float | None) -> str:
    return "–" if value is None else f"{value:.1%}"


def score_rows(result: Evaluation) -> TextRows:
    rows = [["Score", "Model (95% interval)", *[baseline.NAME] * bool(result.baseline), "What it means"]]
    for key, score in result.scores.items():
        name, meaning = describe_score(key)
        beside = [_estimate(result.baseline.get(key))] if result.baseline else []
        rows.append([name, _estimate(score), *beside, meaning])
    return rows


def _standing(lead: Estimate) -> str:
    if lead.low <= 0 <= lead.high:
        return "does not clearly differ from"
    return "is clearly ahead of" if lead.value > 0 else "is clearly behind"


def against_baseline(result: Evaluation) -> str:
    """Whether the model earns its cost."""
    if not (result.baseline and result.lead):
        return ""
    micro, low, high = (100 * value for value in result.lead)
    macro = 100 * (result.macro_f1 - result.baseline["macro_f1"].value)
    exact = 100 * (result.exact_path_accuracy - result.baseline["exact_path_accuracy"].value)
    return (
        f"The model {_standing(result.lead)} the {baseline.NAME}: "
        f"{micro:+.1f} points of micro-F1 ({low:+.1f} to {high:+.1f}), "
        f"{macro:+.1f} of macro-F1, and {exact:+.1f} of exact-path accuracy."
    )


def precision_rows(result: Evaluation) -> TextRows:
    levels = [f"Ends at level {n + 1}" for n in range(len(result.at_precision[0].by_depth))]
    return [["Chosen precision", "Measured", *levels, "Needs review"]] + [
        [
            f"{entry.chosen * 100:g}% {kind}",
            "out of reach" if entry.threshold is None else _share(entry.precision),
            *map(_share, (*entry.by_depth, entry.needs_review)),
        ]
        for kind, entries in (("overall", result.at_overall_precision), ("each", result.at_precision))
        for entry in entries
    ]


def confusion_rows(result: Evaluation, names: LabelNames, most: int = LISTED_CONFUSIONS) -> TextRows:
    return [["Gold", "Predicted", "Documents"]] + [
        [names.short(gold), names.short(predicted), f"{len(documents):,}"]
        for gold, predicted, documents in result.confusions[:most]
    ]


def label_rows(result: Evaluation) -> TextRows:
    coded = any(label.code for label in result.labels)
    return [["Label", *["Code"] * coded, "Gold", "Predicted", "Precision", "Recall", "F1"]] + [
        [
            show_path(label.path),
            *[label.code or ""] * coded,
            f"{label.gold:,}",
            f"{label.predicted:,}",
            _share(label.precision),
            _share(label.recall),
            f"{label.f1:.3f}",
        ]
        for label in result.labels
    ]


def comparison_rows(result: Comparison, name: str, other: str) -> TextRows:
    rows = [["", name, other, "Difference (95% interval)"]]
    leads = result.difference if result.difference and result.documents >= FEWEST_SCORED else {}
    sides = [dict(Score.of(scores)) for scores in result.scores]
    for key, (lead, low, high) in leads.items():
        values = (f"{side[key]:.3f}" for side in sides)
        rows.append([describe_score(key)[0], *values, f"{lead:+.3f} ({low:+.3f} to {high:+.3f})"])
    return rows + [
        [key.replace("_", " ").capitalize(), *map(str, pair), ""] for key, pair in result.settings.items()
    ]


def comparison_notes(result: Comparison, name: str, other: str) -> list[str]:
    if result.difference and result.documents >= FEWEST_SCORED:
        notes = [f"In micro-F1, {name} {_standing(result.difference['micro_f1'])} {other}."]
    else:
        notes = [
            f"To compare scores takes {FEWEST_SCORED} held-out texts that both runs have and neither has "
            "learned. Train both with the same test file."
        ]
    if pairs := [f"{show_path(ours)} = {show_path(theirs)}" for ours, theirs in result.labels_renamed]:
        notes.append(f"Renamed, going by their texts: {some(pairs)}.")
    for side, (owner, paths) in enumerate(((name, result.labels_added), (other, result.labels_removed))):
        if alone := [
            show_path(p) for p in paths if not any(is_within(p, pair[side]) for pair in result.labels_renamed)
        ]:
            notes.append(f"Only {owner} has {some(alone)}.")
    return notes
