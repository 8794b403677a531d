"""Why a label is given or not, from the figures by which the decoder chose."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from htc_core.domain.taxonomy import ROOT, LabelPath, is_within, lineage
from htc_core.explain.answer import Figures, ModelAnswer

_SENTENCES = {
    "unknown": "{label} is not in this model's tree.",
    "unreachable": "This model cannot answer {label}, as it only gives paths that it was trained on.",
    "no_ending": "This model cannot stop at {label}, as no path that it was trained on ends there.",
    "on_path": "{label} lies on the predicted path to {other}.",
    # Where each text has one path
    "one_path": "This model gives one path for each text.",
    "likeliest": "{path} is the likeliest path, with {has}.",
    "best_within": "The likeliest path through {label} ends at {other}.",
    "outranked": "{path} is the {rank} likeliest path, with {has}, while the answer has {needs}.",
    "tied": "{path} is exactly as likely as the answer, which comes first in the tree.",
    "behind": "The two paths part at level {level}, where {label} has {has} and {other} has {needs}.",
    "ahead": "At level {level}, {label} leads {other} by {has} to {needs}, but that is spread over several "
    "paths, and the model gives the likeliest single one.",
    # Where it can have several
    "over": "{label} has {has}, which is over its cut-off of {needs}.",
    "under": "{label} has {has}, and needs more than its cut-off of {needs}.",
    "followed": "It is given because {other} passes its cut-off and no path may end there, so the model "
    "takes the likeliest child at each level below.",
    "fallback": "It is given because no label passes its cut-off, so the model starts at the top and takes "
    "the likeliest label at each step.",
}
_UNCALIBRATED = "These are the figures before calibration, by which this run chooses."


class Cause(NamedTuple):
    kind: str  # one of the sentences
    label: LabelPath
    other: LabelPath = ()
    has: float = 0.0
    needs: float = 0.0  # a rival's figure, or a cut-off
    rank: int = 0


class Causes(NamedTuple):
    steps: list[Cause]
    figures: Literal["shown", "uncalibrated"]


def _ending_shares(answer: ModelAnswer, figures: Figures) -> dict[LabelPath, float]:
    """The probability of each whole path. A label's own is what its children leave of it."""
    parents, shares = np.array(answer.taxonomy.parents), figures.probabilities.copy()
    np.subtract.at(shares, parents[parents != ROOT], figures.probabilities[parents != ROOT])
    return {answer.taxonomy.paths[index]: float(shares[index]) for index in answer.rule.endings}


def _one_path(answer: ModelAnswer, label: LabelPath, figures: Figures) -> list[Cause]:
    (given,), shares = answer.paths, _ending_shares(answer, figures)
    best = label
    if label not in shares or label not in (*answer.gold, given):
        best = max((path for path in shares if is_within(path, label)), key=shares.__getitem__)
    rank = 1 + sum(share > shares[best] for share in shares.values())
    if label == given:
        return [Cause("likeliest", label, has=shares[label], rank=rank)]
    steps = [] if best == label else [Cause("best_within", label, best)]
    steps.append(Cause("outranked" if rank > 1 else "tied", best, given, shares[best], shares[given], rank))
    fork = next(((a, b) for a, b in zip(lineage(best), lineage(given), strict=False) if a != b), None)
    if fork and fork != (best, given):
        has, needs = (float(figures.probabilities[answer.taxonomy.index(branch)]) for branch in fork)
        steps.append(Cause("ahead" if has > needs else "behind", *fork, has, needs))
    return steps + ([Cause("one_path", label)] if given in answer.gold and label in answer.gold else [])


def _several_paths(answer: ModelAnswer, label: LabelPath, figures: Figures) -> list[Cause]:
    def compared(label: LabelPath) -> Cause:
        has, needs = (float(values[answer.taxonomy.index(label)]) for values in figures)
        return Cause("over" if has > needs else "under", label, has=has, needs=needs)

    if (cause := compared(label)).kind == "over" or label not in answer.paths:
        return [cause]
    passed = [above for above in lineage(label) if compared(above).kind == "over"]
    return [cause, Cause("followed", label, passed[-1]) if passed else Cause("fallback", label)]


def _claims(steps: list[Cause]) -> list[tuple[object, ...]]:
    return [(step.kind, step.label, step.other, step.rank, np.sign(step.has - step.needs)) for step in steps]


def causes(answer: ModelAnswer, label: LabelPath) -> Causes:
    """For an answer that has a path. They quote the probabilities shown, if those tell the same story."""
    taxonomy, one_path = answer.taxonomy, answer.rule.mode == "best_path"
    endings = [taxonomy.paths[index] for index in answer.rule.endings]
    if label not in taxonomy:
        return Causes([Cause("unknown", label)], "shown")
    if answer.rule.mode != "paper" and not any(is_within(ending, label) for ending in endings):
        return Causes([Cause("unreachable", label)], "shown")
    if answer.gives(label) and label not in answer.paths:
        if label in answer.gold and answer.rule.mode != "paper" and label not in endings:
            return Causes([Cause("no_ending", label)], "shown")
        if not (one_path and label in answer.gold):
            below = next(path for path in answer.paths if is_within(path, label))
            return Causes([Cause("on_path", label, below)], "shown")
    find = _one_path if one_path else _several_paths
    shown, deciding = find(answer, label, answer.shown), find(answer, label, answer.deciding)
    return Causes(shown, "shown") if _claims(shown) == _claims(deciding) else Causes(deciding, "uncalibrated")


def worth_explaining(answer: ModelAnswer) -> list[LabelPath]:
    """The labels whose cause a reader needs: those of a mistake, and any given under its cut-off."""
    mistaken = [] if answer.is_right else [path for path in answer.gold if path not in answer.paths]
    if answer.rule.mode == "best_path":
        return mistaken
    odd = (p for p in answer.paths if answer.outcome(p) == "extra" or causes(answer, p).steps[1:])
    return [*mistaken, *odd]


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
            other=name(cause.other) if cause.other else "",
            has=has,
            needs=needs,
            rank=_ordinal(cause.rank),
            level=len(cause.label),
        )

    steps, figures = causes(answer, label)
    return " ".join([*map(sentence, steps), *([_UNCALIBRATED] if figures == "uncalibrated" else [])])
