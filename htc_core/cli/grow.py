"""The commands that grow a collection's tree from its texts."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from htc_core.cli.collection import Name, editor_of
from htc_core.cli.flags import DeviceOption
from htc_core.cli.terminal import Terminal, print_json_lines, say
from htc_core.services.collections import growing

ProposalFile = Annotated[Path, Argument(help="A file of lines that propose printed, edited or not.")]


def propose(
    name: Name,
    count: Annotated[
        int | None,
        Option(
            metavar="N", help="Give a new tree N leaves. If there is a tree, print only the N best proposals."
        ),
    ] = None,
    device: DeviceOption = "auto",
) -> None:
    """Propose a tree for the texts, or the labels that your tree lacks.

    It prints a line of JSON for each proposed label, best first, and stores nothing. Edit or delete
    lines, and give the file to htc collection accept.

    htc collection propose complaints > proposals.jsonl
    """
    with Terminal() as terminal:
        lines = growing.proposal_lines(editor_of(name, terminal), count, device)
    print_json_lines(lines)


def accept(name: Name, file: ProposalFile) -> None:
    """Add proposed labels to the tree.

    Their typical texts guide the model, but no text is labelled.

    htc collection accept complaints proposals.jsonl
    """
    say(growing.accept(editor_of(name), file))


def dismiss(name: Name, file: ProposalFile) -> None:
    """Reject proposed labels, so that they are not proposed again."""
    say(growing.dismiss(editor_of(name), file))
