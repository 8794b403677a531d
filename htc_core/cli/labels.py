"""The commands that look at a run's labels."""

from typing import Annotated

from typer import Option

from htc_core.cli.flags import AsJson, RunName
from htc_core.cli.terminal import Terminal, print_json, print_json_lines, print_text
from htc_core.domain.taxonomy import show_path
from htc_core.services.inspect.findings import KINDS, NO_FINDINGS, describe
from htc_core.services.inspect.inspected_run import InspectedRun
from htc_core.services.open_run import OpenRun


def labels(
    run: RunName,
    positions: Annotated[
        bool, Option("--positions", help="Add each label's place on a map of the labels' vectors.")
    ] = False,
) -> None:
    """Print each label with its numbers of documents, its F1 and its keywords, as JSON Lines."""
    found = InspectedRun.of(OpenRun.named(run, "cpu", Terminal())).labels(positions)
    print_json_lines(label._asdict() for label in found)


def health(
    run: RunName,
    most: Annotated[int, Option(min=1, help="How many findings of each kind to print. --json has all.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Find the labels that are mixed up, misplaced, short of examples or given by a shortcut."""
    inspected = InspectedRun.of(OpenRun.named(run, "cpu", Terminal()))
    if as_json:
        print_json(inspected.health.to_json())
        return
    lines = []
    for kind, findings in inspected.health.by_kind().items():
        if findings:
            lines += ["", f"{KINDS[kind].title} ({len(findings):,})", KINDS[kind].remedy]
        for title, evidence in (describe(inspected, finding, show_path) for finding in findings[:most]):
            lines += [f"- {title}", f"  {evidence}"]
        if len(findings) > most:
            lines.append(f"- and {len(findings) - most:,} more")
    print_text(*(lines[1:] or [NO_FINDINGS]))
