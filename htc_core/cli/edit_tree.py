"""The commands that edit one label of a collection's tree."""

from typing import Annotated

from typer import Argument, Option

from htc_core.cli.collection import LabelName, Name, editor_of
from htc_core.cli.terminal import say


def add_label(
    name: Name,
    path: Annotated[
        str, Argument(help='The new label\'s path, such as "Billing > Refund". Its parent must exist.')
    ],
    description: Annotated[
        str | None,
        Option(metavar="TEXT", help="Say what belongs under the label. The model learns from this."),
    ] = None,
    code: Annotated[str | None, Option(metavar="TEXT", help="Give the label this code.")] = None,
) -> None:
    """Add a label to the tree.

    htc collection add-label tickets "Billing > Refund" --description "Money that we pay back"
    """
    say(editor_of(name).add_label(path, description, code))


def rename(
    name: Name,
    path: LabelName,
    new_name: Annotated[str, Argument(help="The label's new name, without its ancestors.")],
) -> None:
    """Rename a label. It keeps its texts and its keyword verdicts."""
    say(editor_of(name).rename(path, new_name))


def describe(
    name: Name,
    path: LabelName,
    description: Annotated[str, Argument(help="A sentence or some words on what belongs under the label.")],
) -> None:
    """Give a label a description, from which the model learns."""
    say(editor_of(name).describe(path, description))


def move(
    name: Name,
    path: LabelName,
    parent: Annotated[
        str, Argument(help="The new parent. If you leave it out, the label goes to the top level.")
    ] = "",
) -> None:
    """Move a label, with all that is below it, under another parent."""
    say(editor_of(name).move(path, parent))


def merge(
    name: Name, path: LabelName, into_path: Annotated[str, Argument(help="The label that remains.")]
) -> None:
    """Merge a label into another.

    The other label takes its texts, its children and its keyword verdicts.

    htc collection merge tickets "Billing > Chargeback" "Billing > Refund"
    """
    say(editor_of(name).merge(path, into_path))


def remove(name: Name, path: LabelName) -> None:
    """Remove a label and all that is below it.

    Their texts stay in the collection, and wait to be labelled again.
    """
    say(editor_of(name).remove(path))
