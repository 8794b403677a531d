"""The commands that look at a run's labels."""

from typing import Annotated

from typer import Option

from htc_core.cli.flags import AsJson, RunName
from htc_core.cli.terminal import Terminal, print_json, print_json_lines, print_text
from htc_core.collection.tree import as_path
from htc_core.services.inspect.health import KINDS, NO_FINDINGS, describe, listed
from htc_core.services.inspect.inspected_run import InspectedRun
from htc_core.services.open_run import OpenRun

# The command of `htc collection` that carries out the remedy for each kind of finding.
_REMEDIES = {
    "weak": "next NAME --label PATH",
    "mix_ups": "merge NAME PATH INTO_PATH",
    "misplaced": "move NAME PATH PARENT",
    "sparse": "next NAME --label PATH",
    "shortcuts": "keyword NAME WORD --verdict ignore --label PATH",
}


def labels(
    run: RunName,
    positions: Annotated[
        bool,
        Option("--positions", help="Add each label's position on a map on which similar labels lie close."),
    ] = False,
) -> None:
    """List a run's labels with their scores and keywords.

    It prints a line of JSON for each label, with its numbers of texts and its held-out F1.

    htc labels tickets > labels.jsonl
    """
    found = InspectedRun.of(OpenRun.named(run, "cpu", Terminal())).labels(positions)
    print_json_lines(label._asdict() for label in found)


def alike(
    run: RunName,
    branch: Annotated[
        str,
        Option(
            metavar="PATH", help='Compare only the branches under this label, such as "Billing > Refund".'
        ),
    ] = "",
    head: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Use this attention head. The default is the average of all heads."),
    ] = None,
) -> None:
    """List the labels that the model treats as alike.

    It prints a line of JSON for each pair of labels, in different branches, that attend to each other
    most in the Graphormer.

    htc alike tickets --branch Billing
    """
    inspected = InspectedRun.of(OpenRun.named(run, "cpu", Terminal()))
    print_json_lines(pair._asdict() for pair in inspected.alike(as_path(branch or ()), head))


def health(
    run: RunName,
    most: Annotated[
        int, Option(min=1, metavar="N", help="Print this many findings of each kind; --json has them all.")
    ] = 10,
    as_json: AsJson = False,
) -> None:
    """Find the labels that deserve a look.

    A label may be weak, mixed up with another, under the wrong parent, short of examples, or given
    because of a misleading word. Each finding comes with its evidence and a remedy.

    htc health tickets
    """
    inspected = InspectedRun.of(OpenRun.named(run, "cpu", Terminal()))
    if as_json:
        print_json(inspected.health.to_json())
        return
    lines = []
    for name, found in inspected.health.by_kind().items():
        kind, (findings, rest) = KINDS[name], listed(inspected, found)
        if found:
            lines += [
                "",
                f"{kind.title} ({len(found):,})",
                f"{kind.remedy} (htc collection {_REMEDIES[name]})",
            ]
        for title, evidence in (describe(inspected, finding) for finding in findings[:most]):
            lines += [f"- {title}", f"  {evidence}"]
        if len(findings) > most:
            lines.append(f"- and {len(findings) - most:,} more")
        if rest:
            lines.append(rest)
    print_text(*(lines[1:] or [NO_FINDINGS]))
