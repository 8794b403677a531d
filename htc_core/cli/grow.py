"""The commands that grow a collection's tree from its texts."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from htc_core.cli.collection import Name, editor_of
from htc_core.cli.flags import DeviceOption
from htc_core.cli.terminal import Terminal, print_json_lines, say
from htc_core.services.collections import growing

ProposalFile = Annotated[Path, Argument(help="Lines from propose, edited or not.")]


def propose(
    name: Name,
    count: Annotated[
        int | None, Option(help="How many leaves a new tree has. With a tree, only the best so many.")
    ] = None,
    device: DeviceOption = "auto",
) -> None:
    """Print labels for the texts as JSON Lines, best first: a whole tree, or what the tree is missing."""
    with Terminal() as terminal:
        lines = growing.proposal_lines(editor_of(name, terminal), count, device)
    print_json_lines(lines)


def accept(name: Name, file: ProposalFile) -> None:
    """Add proposed labels to the tree. Their texts guide the model, and stay unlabelled."""
    say(growing.accept(editor_of(name), file))


def dismiss(name: Name, file: ProposalFile) -> None:
    """Keep proposals from being made again."""
    say(growing.dismiss(editor_of(name), file))
