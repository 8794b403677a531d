"""The command that finds and mends wrong training labels."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from htc_core.cli.collection import AUTHOR
from htc_core.cli.flags import DeviceOption, RunName
from htc_core.cli.terminal import Terminal, print_json_lines, say
from htc_core.cli.train import carry_out
from htc_core.domain.errors import UserError, count
from htc_core.domain.taxonomy import LabelPath
from htc_core.runs.workspace import Workspace
from htc_core.services.collections.review import DecideRequest, Review
from htc_core.services.open_run import OpenRun
from htc_core.services.outputs import check_output

_EXAMPLE = """'12=[["Billing", "Refund"]]'"""


def review(
    run: RunName,
    accept: Annotated[
        list[int] | None, Option(metavar="N", help="Give text N the labels that were suggested for it.")
    ] = None,
    correct: Annotated[
        list[str] | None, Option(metavar="N=PATHS", help=f"Give text N these labels, as in {_EXAMPLE}.")
    ] = None,
    skip: Annotated[
        list[int] | None, Option(metavar="N", help="Keep the labels of text N, and stop suspecting them.")
    ] = None,
    undo: Annotated[list[int] | None, Option(metavar="N", help="Take back your decision on text N.")] = None,
    export: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the corrected training texts to a .csv, .xlsx or .jsonl file."),
    ] = None,
    train: Annotated[bool, Option("--train", help="Train a new run on the corrected labels.")] = False,
    device: DeviceOption = "auto",
) -> None:
    """Find and correct training labels that are likely wrong.

    With no flags it prints the suspects as JSON Lines, each with its number under "document". The flags
    decide on texts by that number, and each can be repeated. Decisions are saved in the run's
    collection, and your own file never changes.

    htc review tickets > suspects.jsonl
    htc review tickets --accept 12 --skip 40 --export corrected.xlsx
    """
    workspace = Workspace()
    found = workspace.find(run)
    if export:
        check_output(export)  # before any decision is stored
    request = DecideRequest(
        correct=dict(map(_correction, correct or ())),
        accept=tuple(accept or ()),
        skip=tuple(skip or ()),
        undo=tuple(undo or ()),
    )
    with Terminal() as terminal:
        queue = Review(OpenRun(found, device, terminal), workspace, AUTHOR, terminal)
        listing = None if any((accept, correct, skip, undo, export, train)) else queue.queue_json()
        queue.decide(request)
    if listing is not None:
        print_json_lines(listing)
        return
    say(
        f"{count(len(queue.decisions), 'decision')} saved in the collection {queue.collection}; "
        f"{queue.changed():,} change a label."
    )
    if export:
        queue.export(export)
        say(f"Wrote {export}")
    if train:
        carry_out(queue.mended_request(), None, overwrite=False)


def _correction(text: str) -> tuple[int, tuple[LabelPath, ...]]:
    number, _, labels = text.partition("=")
    try:
        paths = json.loads(labels)
        if all(isinstance(path, list) and all(isinstance(name, str) for name in path) for path in paths):
            return int(number), tuple(map(tuple, paths))
    except (ValueError, TypeError):
        pass
    raise UserError(
        f"--correct cannot be {text!r}. Give a document's number and its paths, as in {_EXAMPLE}."
    )
