"""Label health in words, as the Hierarchy page and the command both give it."""

from collections.abc import Callable
from typing import NamedTuple

from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath
from htc_core.evaluation.label_health import FEWEST_EXAMPLES, Finding, Misplaced, MixUp, Sparse, labels_of
from htc_core.services.inspect.inspected_run import InspectedRun

NO_FINDINGS = "No frequent mix-up, misplaced label, lack of examples or shortcut was found."


class FindingKind(NamedTuple):
    title: str
    remedy: str


KINDS = {
    "mix_ups": FindingKind(
        "Labels it cannot tell apart",
        "Merge the two, or add examples and descriptions that set them apart.",
    ),
    "misplaced": FindingKind(
        "Labels that may sit under the wrong parent",
        "If the other parent makes sense to you too, move the label there.",
    ),
    "sparse": FindingKind(
        "Labels with too few examples",
        f"Give each at least {FEWEST_EXAMPLES}, describe it, or merge it with a sibling.",
    ),
    "shortcuts": FindingKind(
        "Possible shortcuts",
        "Such a word pulls texts towards the label. If it has nothing to do with the label, have it "
        "ignored, or add examples that use it otherwise.",
    ),
}


def describe(run: InspectedRun, finding: Finding, name_of: Callable[[LabelPath], str]) -> tuple[str, str]:
    """Its title and its evidence."""
    names = [*map(name_of, labels_of(finding))]
    match finding:
        case MixUp(_, _, documents, among):
            evidence = f"One is taken for the other in {len(documents):,} of their {among:,} held-out texts."
            return " versus ".join(names), evidence
        case Misplaced(label, _, documents, among):
            evidence = (
                f"{len(documents):,} of its {among:,} training texts are more like those under {names[1]} "
                f"than like the others under {label[-2]}."
            )
            return f"{names[0]}: under {names[1]}?", evidence
        case Sparse(label, documents):
            evidence = f"It has {count(len(documents), 'training example')}."
            if held_out := run.held_out_counts[label]:
                missed = len(run.missed.get(label, ()))
                evidence += f" It is missed in {missed:,} of its {count(held_out, 'held-out text')}."
            return names[0], evidence
    evidence = (
        f"The model gave this label to {finding.among:,} held-out texts with this keyword, "
        f"and was wrong in {len(finding.documents):,}."
    )
    return f"“{finding.word}” for {names[0]}", evidence
