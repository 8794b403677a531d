"""Label health in words, as the Hierarchy page and the command both give it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath
from htc_core.evaluation.label_health import (
    FEWEST_EXAMPLES,
    Finding,
    Misplaced,
    MixUp,
    Rivals,
    Sparse,
    Weak,
    labels_of,
)
from htc_core.services.inspect.inspected_run import InspectedRun

NO_FINDINGS = "No weak label, frequent mix-up, misplaced label, lack of examples or shortcut was found."

Namer = Callable[[LabelPath], str]


class FindingKind(NamedTuple):
    title: str
    remedy: str


KINDS = {
    "weak": FindingKind(
        "Weak labels",
        "Those with the most mistakes come first.",
    ),
    "mix_ups": FindingKind(
        "Labels it cannot tell apart",
        "If people cannot tell the two apart either, merge them. Otherwise describe what sets them apart.",
    ),
    "misplaced": FindingKind(
        "Labels that may sit under the wrong parent",
        "If the other parent makes sense to you too, move the label there.",
    ),
    "sparse": FindingKind(
        "Labels with too few examples",
        f"Give each at least {FEWEST_EXAMPLES} examples, or describe it.",
    ),
    "shortcuts": FindingKind(
        "Possible shortcuts",
        "Such a word pulls texts towards the label. If it has nothing to do with the label, have it ignored.",
    ),
}


def listed(run: InspectedRun, findings: Sequence[Finding]) -> tuple[list[Finding], str]:
    """Labels that no text has put nothing at stake, so they get one sentence in place of an entry each."""

    def is_unused(finding: Finding) -> bool:
        return isinstance(finding, Sparse) and not (finding.documents or run.held_out_counts[finding.label])

    used = [finding for finding in findings if not is_unused(finding)]
    unused = len(findings) - len(used)
    said = f"There is no training or held-out text for {count(unused, 'further label' if used else 'label')}."
    return used, f"{said} The model knows such a label only by its name and description." if unused else ""


def mistakes(weak: Weak, name_of: Namer) -> str:
    """What its texts were taken for, and whose texts it was given to."""

    def named(rivals: Rivals, texts: int) -> str:
        some = " and ".join(f"{name_of(other)} ({count(times, 'text')})" for other, times in rivals)
        return some if sum(times for _, times in rivals) >= texts else f"labels such as {some}"

    said = []
    if weak.missed:
        taken = f"and taken for {named(weak.taken_for, weak.missed)}"
        instead = taken if weak.taken_for else "with no other label in its place"
        said.append(f"It is missed in {weak.missed:,} of its {count(weak.among, 'text')}, {instead}.")
    if extra := len(weak.documents) - weak.missed:
        owners = f", in place of {named(weak.taken_from[:1], extra)}" if weak.taken_from else ""
        said.append(f"It is wrongly given to {count(extra, 'text')}{owners}.")
    return " ".join(said)


def next_step(run: InspectedRun, weak: Weak, name_of: Namer) -> str:
    if (examples := run.training_counts[weak.label]) < FEWEST_EXAMPLES:
        return f"It has {count(examples, 'training example')}, so label more texts for it."
    if weak.rival:
        return f"Describe what sets it apart from {name_of(weak.rival)}, or merge the two."
    return "Label more texts that look like it, to show the model where it ends."


def describe(run: InspectedRun, finding: Finding) -> tuple[str, str]:
    """Its title and its evidence."""
    name_of = run.taxonomy.names.short
    names = [*map(name_of, labels_of(finding))]
    match finding:
        case Weak():
            return names[0], f"{mistakes(finding, name_of)} {next_step(run, finding, name_of)}"
        case MixUp(_, _, documents, among):
            evidence = f"One is taken for the other in {len(documents):,} of their {among:,} held-out texts."
            return " versus ".join(names), evidence
        case Misplaced(label, _, documents, among):
            evidence = (
                f"{len(documents):,} of its {among:,} training texts are more like those under {names[1]} "
                f"than like the others under {name_of(label[:-1])}."
            )
            return f"{names[0]}: under {names[1]}?", evidence
        case Sparse(label, documents):
            evidence = f"It has {count(len(documents), 'training example')}."
            return names[0], f"{evidence} {mistakes(run.mistakes.of(label), name_of)}".strip()
    evidence = (
        f"The model gave this label to {finding.among:,} held-out texts with “{finding.word}”, "
        f"and it was wrong in {len(finding.documents):,}."
    )
    return f"“{finding.word}” for {names[0]}", evidence
