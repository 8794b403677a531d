"""The commands that count a collection's texts, and list those of a label."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from htc_core.cli.collection import LabelName, Name, editor_of
from htc_core.cli.flags import DeviceOption
from htc_core.cli.terminal import Terminal, print_json, print_json_lines, print_table, print_text, say
from htc_core.services.collections import counts as counting
from htc_core.teaching.counts.groups import DateOrder, Period

if TYPE_CHECKING:
    from htc_core.teaching.counts.findings import Findings


def counts(
    name: Name,
    by: Annotated[
        str | None,
        Option(
            metavar="COLUMN", help="Split the counts by one of your own columns, such as a region or a date."
        ),
    ] = None,
    period: Annotated[
        Period | None,
        Option(
            help="Group dates by this period. The default is month, or week if they span under two months."
        ),
    ] = None,
    date_order: Annotated[DateOrder | None, Option(help="Say how to read dates such as 03/04/2024.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the counts of every label as JSON.")] = False,
    report: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE",
            help="Write a report as .html, or the counts as .xlsx or .csv. Repeat the flag for both.",
        ),
    ] = None,
    quotations: Annotated[bool, Option(help="Quote a few texts of each label in the report.")] = True,
    device: DeviceOption = "auto",
) -> None:
    """Count each label's texts, with a 95% interval.

    The model's counts are corrected by the texts that you have labelled at random. Until you have
    labelled some from htc collection next --random, the counts are a guess and have no interval.

    htc collection counts complaints --by region --report findings.html
    """
    request = counting.CountsRequest(
        by=by,
        period=period,
        date_order=date_order,
        reports=report or (),
        quotations=quotations,
        device=device,
    )
    with Terminal() as terminal:
        findings = counting.find(editor_of(name, terminal), request)
    if as_json:
        print_json(findings.to_json())
    else:
        _print_tables(findings)
    say(f"{findings.basis} {findings.advice}".strip())
    if findings.sample.more:
        say(f"Get them with: htc collection next {name} --random --count {findings.sample.more}")
    if findings.sample.skipped:
        say(f"Get the skipped ones with: htc collection next {name} --skipped")
    for out in request.reports:
        say(f"Wrote {out}.")


def _print_tables(findings: "Findings") -> None:
    """For a group, only the top level, and the labels in which it differs."""
    entries, groups = [entry for entry in findings.entries() if findings.figure(entry).size], findings.groups
    for group in (None, *range(len(groups.values) if groups else 0)):
        figures = {entry: findings.figure(entry, group) for entry in entries}
        heading = f"{groups.column}: {groups.name(group)}" if groups and group is not None else "All texts"
        rows = [[heading, f"{figures[entries[0]].texts:,}", "95% interval", "Share", ""]]
        for entry, figure in figures.items():
            depth = len(entry.path) + entry.remainder - 1
            if group is None or not depth or figure.difference:
                title = "  " * depth + findings.title(entry) if group is None else findings.name(entry)
                numbers = f"{figure.size:,}", figure.interval or "guess", f"{figure.share:.1%}"
                rows.append([title, *numbers, figure.difference or ""])
        print_table(rows)
    print_text("", findings.method)


def texts(name: Name, path: LabelName, device: DeviceOption = "auto") -> None:
    """List the texts that have a label.

    It prints a line of JSON for each text, with its keywords and whether a person, the coding index or
    the model gave the label.

    htc collection texts complaints "Baggage > Lost luggage"
    """
    with Terminal() as terminal:
        rows = counting.texts_of(editor_of(name, terminal), path, device)
    print_json_lines(rows)
