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
from htc_core.runs import layout
from htc_core.runs.workspace import Workspace
from htc_core.services.collections.review import DecideRequest, Review
from htc_core.services.open_run import OpenRun
from htc_core.services.requests import check_output

_EXAMPLE = """'12=[["Billing", "Refund"]]'"""


def review(
    run: RunName,
    accept: Annotated[list[int] | None, Option(help="Take the suggestion for this document.")] = None,
    correct: Annotated[list[str] | None, Option(help=f"Give a document its paths, as in {_EXAMPLE}.")] = None,
    skip: Annotated[list[int] | None, Option(help="Leave this document's labels as they are.")] = None,
    undo: Annotated[list[int] | None, Option(help="Forget the decision on this document.")] = None,
    export: Annotated[
        Path | None, Option(help="Write the mended training split: .csv, .xlsx or .jsonl.")
    ] = None,
    train: Annotated[bool, Option("--train", help="Train a new run on the mended data.")] = False,
    device: DeviceOption = "auto",
) -> None:
    """List the training labels that are likely wrong, or decide on them. Flags can be repeated."""
    workspace = Workspace()
    found = workspace.find(run)
    check_output(export, found.folder / layout.split_file("train"))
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
