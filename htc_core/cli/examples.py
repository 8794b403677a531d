"""The command that hands out the example files."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from htc_core.cli.terminal import Terminal, print_text
from htc_core.services.examples import copy_examples


def examples(
    folder: Annotated[Path, Argument(help="The folder to put them in.")] = Path("examples"),
) -> None:
    """Copy the tutorial's example files into a folder.

    They are model-written support tickets, with and without labels, and their tree. A file that is
    there already is never replaced.

    htc examples
    """
    with Terminal() as terminal:
        files = copy_examples(folder, terminal)
    print_text(*files)
