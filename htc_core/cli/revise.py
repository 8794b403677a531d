"""The command that revises a collection's tree."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from htc_core.cli.collection import Name, editor_of
from htc_core.cli.flags import READ_FLAGS, with_flags
from htc_core.cli.terminal import print_json_lines, say
from htc_core.domain.errors import UserError
from htc_core.domain.read_options import ReadOptions
from htc_core.services.collections import revision


@with_flags(options=READ_FLAGS)
def revise(
    name: Name,
    taxonomy: Annotated[Path, Argument(help="The revised taxonomy.")],
    send: Annotated[
        list[str] | None,
        Option(help="Where a retired label's documents go, as 'OLD => NEW'. 'OLD =>' unlabels them."),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only print the differences.")] = False,
    *,
    options: ReadOptions,
) -> None:
    """Bring the tree into line with a taxonomy file, matching by code and then by path."""
    editor, heirs = editor_of(name), dict[Any, Any]()
    for old, arrow, new in (text.partition("=>") for text in send or ()):
        if not arrow:
            raise UserError(f"--send cannot be {old!r}. Write it as 'OLD => NEW'.")
        heirs[old.strip()] = new.strip() or None
    revised = revision.taxonomy_of(taxonomy, options, editor.listener)
    print_json_lines(entry._asdict() for entry in revision.differences(editor, revised))
    if not dry_run:
        say(revision.revise(editor, revised, heirs))
