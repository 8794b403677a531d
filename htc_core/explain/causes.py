"""Why a label is given or not, from the figures by which the decoder chose."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from htc_core.domain.taxonomy import LabelPath, is_within, lineage
from htc_core.explain.answer import Figures, ModelAnswer
from htc_core.scoring.branches import branches_of

_SENTENCES = {
    "unknown": "{label} is not in this model's tree.",
    "unreachable": "This model cannot answer {label}, as it only gives paths that it was trained on.",
    "no_ending": "This model cannot stop at {label}, as no path that it was trained on ends there.",
    "on_path": "{label} lies on the predicted path to {other}.",
    # Where each text has one path
    "one_path": "This model gives one path for each text.",
    "likeliest": "{path} is the likeliest path, with {has}.",
    "best_within": "The likeliest path through {label} ends at {other}.",
    "outranked": "{path} is the {rank} likeliest path, with {has}, while {given} has {needs}.",
    "tied": "{path} is exactly as likely as the answer, which comes first in the tree.",
    "behind": "The two paths part at level {level}, where {label} has {has} and {other} has {needs}.",
    "ahead": "At level {level}, {label} leads {other} by {has} to {needs}, but that is spread over several "
    "paths, and the model gives the likeliest single one.",
    # Where it can have several
    "over": "{label} has {has}, which passes its cut-off of {needs}.",
    "under": "{label} has {has}, which does not pass its cut-off of {needs}.",
    "best_of_all": "It is given all the same, as the model always gives the likeliest path.",
    "best_below": "It is given all the same, as the likeliest path through {other}, which passes its "
    "cut-off.",
    "best_top": "It is given all the same: no label passes, and it has the highest logit at the top level.",
    # Runs of formats 1 and 2 go down one level at a time
    "stepped_below": "It is given all the same: {other} passes its cut-off but no path may end there, so the "
    "model goes on down, taking the likeliest child at each level.",
    "stepped_from_top": "It is given all the same: no label passes, so the model goes down from the top, "
    "taking the likeliest label at each level.",
    "uncalibrated": "These are the figures before calibration, by which this run chooses.",
}


class Cause(NamedTuple):
    kind: str  # one of the sentences
    label: LabelPath
    other: LabelPath = ()
    has: float = 0.0
    needs: float = 0.0  # a rival's figure, or a cut-off
    rank: int = 0


def _endings_within(answer: ModelAnswer, label: LabelPath) -> np.ndarray:
    """Their indices. For the empty path, all of them."""
    endings = np.array(answer.rule.endings)
    if not label:
        return endings
    first = answer.taxonomy.index(label)
    return endings[(first <= endings) & (endings < branches_of(answer.taxonomy).ends[first])]


def _best_within(answer: ModelAnswer, label: LabelPath, figures: Figures) -> LabelPath:
    endings = _endings_within(answer, label)
    return answer.taxonomy.paths[endings[figures.ends[endings].argmax()]]


def _one_path(answer: ModelAnswer, label: LabelPath, figures: Figures) -> list[Cause]:
    (given,), index = answer.paths, answer.taxonomy.index
    whole = label in (given, *answer.gold) and index(label) in answer.rule.endings
    best = label if whole else _best_within(answer, label, figures)
    has, needs = float(figures.ends[index(best)]), float(figures.ends[index(given)])
    rank = 1 + int((figures.ends[_endings_within(answer, ())] > has).sum())
    if label == given:
        return [Cause("likeliest", label, has=has, rank=rank)]
    steps = [] if best == label else [Cause("best_within", label, best)]
    steps.append(Cause("outranked" if rank > 1 else "tied", best, given, has, needs, rank))
    fork = next(((a, b) for a, b in zip(lineage(best), lineage(given), strict=False) if a != b), None)
    if fork and fork != (best, given):
        has, needs = (float(figures.probabilities[index(branch)]) for branch in fork)
        steps.append(Cause("ahead" if has > needs else "behind", *fork, has, needs))
    return steps + ([Cause("one_path", label)] if given in answer.gold and label in answer.gold else [])


def _several_paths(answer: ModelAnswer, label: LabelPath, figures: Figures) -> list[Cause]:
    def compared(label: LabelPath) -> Cause:
        index = answer.taxonomy.index(label)
        has, needs = float(figures.probabilities[index]), float(figures.cut_offs[index])
        return Cause("over" if figures.passed[index] else "under", label, has=has, needs=needs)

    if (cause := compared(label)).kind == "over" or label not in answer.paths:
        return [cause]
    rule, passed = answer.rule, [above for above in map(compared, lineage(label)) if above.kind == "over"]
    if rule.mode == "paper":
        return [cause, Cause("best_top", label)]
    if not rule.earlier and label == _best_within(answer, (), figures):
        return [cause, Cause("best_of_all", label)]
    if not passed:
        return [cause, Cause("stepped_from_top", label)]
    kind, above = "stepped_below" if rule.earlier else "best_below", passed[-1]
    return [cause, Cause(kind, label, above.label, above.has, above.needs)]


def _claims(steps: list[Cause]) -> list[tuple[object, ...]]:
    return [(step.kind, step.label, step.other, step.rank, np.sign(step.has - step.needs)) for step in steps]


def causes(answer: ModelAnswer, label: LabelPath) -> list[Cause]:
    """For an answer that has a path. They quote the probabilities shown, if those tell the same story."""
    if label not in answer.taxonomy:
        return [Cause("unknown", label)]
    one_path, any_ending = answer.rule.mode == "best_path", answer.rule.mode == "paper"
    if not (any_ending or len(_endings_within(answer, label))):
        return [Cause("unreachable", label)]
    if answer.gives(label) and label not in answer.paths:
        if label in answer.gold and not (any_ending or answer.taxonomy.index(label) in answer.rule.endings):
            return [Cause("no_ending", label)]
        if not (one_path and label in answer.gold):
            return [Cause("on_path", label, next(path for path in answer.paths if is_within(path, label)))]
    find = _one_path if one_path else _several_paths
    shown, deciding = find(answer, label, answer.shown), find(answer, label, answer.deciding)
    return shown if _claims(shown) == _claims(deciding) else [*deciding, Cause("uncalibrated", label)]


def worth_explaining(answer: ModelAnswer) -> list[LabelPath]:
    """The labels whose cause a reader needs: those of a mistake, and any given under its cut-off."""
    missed = [path for path in answer.gold if path not in answer.paths]
    if answer.rule.mode == "best_path":
        return missed
    odd = (p for p in answer.paths if answer.outcome(p) == "extra" or causes(answer, p)[0].kind == "under")
    return [*missed, *odd]


def _percents(*values: float) -> list[str]:
    """With as many decimals as it takes to tell them apart, and none as 0% or 100%."""
    for decimals in range(4):
        least = 0.1**decimals
        texts = [
            f"under {least:g}%"
            if 100 * value <= least / 2
            else f"over {100 - least:g}%"
            if 100 * value >= 100 - least / 2
            else f"{value:.{decimals}%}"
            for value in values
        ]
        if len(set(texts)) == len(set(values)):
            break
    return texts


def _ordinal(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number:,}{ending}"


def reason(answer: ModelAnswer, label: LabelPath, name: Callable[[LabelPath], str]) -> str:
    """The causes as sentences, which hold no markup but what `name` gives."""

    def sentence(cause: Cause) -> str:
        has, needs = _percents(cause.has, cause.needs) if cause.needs else 2 * _percents(cause.has)
        named = name(cause.label)
        return _SENTENCES[cause.kind].format(
            label=named,
            path=f"Stopping at {named}" if answer.taxonomy.children(cause.label) else named,
            given="stopping at the answer" if answer.taxonomy.children(answer.paths[0]) else "the answer",
            other=name(cause.other) if cause.other else "",
            has=has,
            needs=needs,
            rank=_ordinal(cause.rank),
            level=len(cause.label),
        )

    return " ".join(map(sentence, causes(answer, label)))
