"""The command that revises a collection's tree."""

import json
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from htc_core.cli.collection import Name, editor_of
from htc_core.cli.flags import READ_AND_TAXONOMY_FLAGS, with_flags
from htc_core.cli.terminal import print_json_lines, say
from htc_core.collection.revision.plan import Difference, coded
from htc_core.collection.tree import StoredTree
from htc_core.domain.errors import UserError, count
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.taxonomy import LabelPath
from htc_core.services.collections import revision
from htc_core.services.collections.correspondence import Correspondence


@with_flags(options=READ_AND_TAXONOMY_FLAGS)
def revise(
    name: Name,
    taxonomy: Annotated[Path, Argument(help="The file of the revised taxonomy.")],
    correspondence: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Use the publisher's table, which has a row for each pair of old and new code.",
        ),
    ] = None,
    send: Annotated[
        list[str] | None,
        Option(
            metavar="'OLD => NEW'",
            help="Say which new label takes an old label's texts. With no NEW, they lose the label. "
            "Repeat the flag with the same OLD to split a label.",
        ),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Change nothing, and only print the differences and the questions.")
    ] = False,
    *,
    options: ReadOptions,
) -> None:
    """Move to a new edition of the taxonomy.

    It prints the differences as JSON Lines, and applies them. Where it is unclear what becomes of a
    label, it asks, changes nothing and exits with 2. Answer with --send or --correspondence.

    htc collection revise firms nace-2.1.csv --correspondence 2.0-to-2.1.xlsx
    """
    editor, heirs = editor_of(name), dict[str, set[str]]()
    for old, arrow, new in (text.partition("=>") for text in send or ()):
        if not arrow:
            raise UserError(f"--send cannot be {old!r}. Write it as 'OLD => NEW'.")
        heirs.setdefault(old.strip(), set()).add(new.strip())
    table = Correspondence(correspondence, options) if correspondence else None
    request = revision.ReviseRequest(revision.taxonomy_of(taxonomy, options, editor.listener), table, heirs)
    differences = revision.differences(editor, request)
    print_json_lines(entry._asdict() for entry in differences)
    questions = [entry for entry in differences if entry.question]
    ours, revised = editor.store.tree(), StoredTree.of(request.taxonomy)
    for entry in questions:
        _ask(entry, ours, revised)
    if dry_run:
        return
    if questions:
        raise UserError(
            f"Nothing was changed, with {count(len(questions), 'question')} open. Answer with --send as "
            "shown above, or give the publisher's table of old and new codes with --correspondence."
        )
    say(revision.revise(editor, request))


def _typed(tree: StoredTree, path: LabelPath) -> str:
    """The shortest way to give a label that --send cannot mistake."""
    for named in (tree.taxonomy.codes.get(path), " > ".join(path)):
        with suppress(UserError):
            if named and "=>" not in named and tree.find(named) == tree.ids.get(path):
                return named
    return json.dumps(path, ensure_ascii=False).replace("=>", r"=\u003e")


def _ask(entry: Difference, ours: StoredTree, revised: StoredTree) -> None:
    def flag(new: str) -> str:
        return "--send " + shlex.quote(f"{_typed(ours, entry.before)} => {new}".strip())

    say(
        f"{entry.question} It has {count(entry.documents, 'text')}."
        if entry.documents
        else f"{entry.question}"
    )
    for text in entry.texts:
        say(f"    {text!r}")
    for verdict in entry.lost_verdicts:
        say(f"    Verdict: {verdict}")
    for path in entry.candidates:
        say(f"  {flag(_typed(revised, path))} makes it {coded(revised.taxonomy, path)}.")
    say(f"  {flag('NEW')} makes it any revised label, and {flag('')} removes it.")
