"""The commands that make and edit collections."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from htc_core.cli.flags import (
    READ_AND_TAXONOMY_FLAGS,
    READ_FLAGS,
    DeviceOption,
    MinDepthOption,
    OverallPrecision,
    PrecisionOption,
    TaxonomyOption,
    setting_flags,
    with_flags,
)
from htc_core.cli.terminal import Terminal, print_json, print_json_lines, print_text, say
from htc_core.collection.store import Store
from htc_core.domain.errors import UserError
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.verdicts import VerdictKind
from htc_core.runs.workspace import Workspace
from htc_core.services.collections import (
    exporting,
    lifecycle,
    verdict_preview,
)
from htc_core.services.collections import score as scoring
from htc_core.services.collections.editor import Editor
from htc_core.services.collections.final_file import FillRequest
from htc_core.services.collections.incoming_files import AddRequest
from htc_core.services.collections.next_texts import NextRequest, batch
from htc_core.services.inspect.classify import Answering

AUTHOR = "terminal"

Name = Annotated[str, Argument(help="The collection's name.")]
NewName = Annotated[str, Argument(help="A name for the new collection.")]
LabelName = Annotated[
    str,
    Argument(
        help='The label: its code, its name if no other label has it, or its path, as in "Billing > Refund".'
    ),
]


def editor_of(name: str, terminal: Terminal | None = None) -> Editor:
    workspace = Workspace()
    return Editor(Store.find(name, workspace), workspace, AUTHOR, terminal or Terminal())


@with_flags(values=setting_flags("encoder", "prefix"), options=READ_AND_TAXONOMY_FLAGS)
def create(
    name: NewName,
    taxonomy: TaxonomyOption = None,
    from_run: Annotated[
        Path | None, Option(metavar="RUN", help="Take the tree and the texts of this run.")
    ] = None,
    *,
    values: dict[str, Any],
    options: ReadOptions,
) -> None:
    """Start a collection.

    Its tree comes from a taxonomy file or from a run. With neither, it has no tree, and htc collection
    propose can suggest one from your texts.

    htc collection create jobs --taxonomy isco.csv
    """
    request = lifecycle.CreateRequest(
        name=name, taxonomy=taxonomy, from_run=from_run, options=options, **values
    )
    lifecycle.create(request, Workspace(), AUTHOR, Terminal())


@with_flags(options=READ_FLAGS)
def add(
    name: Name,
    file: Annotated[Path, Argument(help="A file of texts, with or without labels.")],
    labels: Annotated[bool, Option(help="Read the labels that the file has.")] = True,
    new_labels: Annotated[
        bool,
        Option(
            "--new-labels",
            help="Add the file's unknown labels to the tree. Otherwise such a file is refused.",
        ),
    ] = False,
    *,
    options: ReadOptions,
) -> None:
    """Add a file of texts.

    Your other columns are kept, and come back in the export. Rows that the collection already has are
    not added again. If one row is refused, none is added.

    htc collection add jobs titles.csv
    """
    say(editor_of(name).add(AddRequest(source=file, options=options, labels=labels, new_labels=new_labels)))


def next_texts(
    name: Name,
    count: Annotated[
        int | None,
        Option(metavar="N", help="Give this many texts. The default is 50, or with --run all of them."),
    ] = None,
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Write a new .xlsx or .csv sheet to fill in. By default JSON Lines are printed.",
        ),
    ] = None,
    label: Annotated[
        str | None, Option(metavar="PATH", help="Give the texts that most likely have this label.")
    ] = None,
    search: Annotated[
        str | None, Option(metavar="TEXT", help="Give the texts that contain these words.")
    ] = None,
    split: Annotated[
        bool, Option("--split", help="Give the texts whose label has been split into several.")
    ] = False,
    suspects: Annotated[
        bool, Option("--suspects", help="Give the labelled texts whose labels are likely wrong.")
    ] = False,
    sent: Annotated[
        bool, Option("--sent", help="Give the rows that were sent from the Classify page.")
    ] = False,
    random: Annotated[
        bool, Option("--random", help="Give texts at random and with no suggestion, as the counts need them.")
    ] = False,
    skipped: Annotated[
        bool, Option("--skipped", help="Give the texts that were skipped, in the same random order.")
    ] = False,
    run: Annotated[
        Path | None,
        Option("--run", metavar="RUN", help="Give the texts for which this run's answer needs review."),
    ] = None,
    precision: PrecisionOption = None,
    overall_precision: OverallPrecision = None,
    min_depth: MinDepthOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Get the texts to label next.

    By default these are the texts from which the model would learn most, each with its candidate labels.
    A text that is held out for the score has no candidates. Fill in the answers, and give the file to
    htc collection label.

    htc collection next jobs --count 100 --out sheet.xlsx
    htc collection next jobs --random --count 200 --out sample.xlsx
    """
    request = NextRequest(
        count=count,
        label=label,
        search=search,
        suspects=suspects,
        split=split,
        sent=sent,
        random=random,
        skipped=skipped,
        device=device,
    )
    answering = Answering(precision=precision, overall_precision=overall_precision, min_depth=min_depth)
    review = FillRequest(run=run, answering=answering, device=device)
    with Terminal() as terminal:
        rows = batch(editor_of(name, terminal), request, review, out)
    if not out:
        print_json_lines(rows)
    elif rows:
        say(f"Wrote {out}, with {len(rows):,} to label. Send it back with htc collection label.")
    else:
        say(f"There is no such text, so {out} was not written.")


def score(name: Name, device: DeviceOption = "auto") -> None:
    """Show how good the collection's own model is so far.

    It prints JSON with the scores on the held-out texts that you have labelled, the learning curve, and
    advice on whether more labels would help.

    htc collection score jobs
    """
    with Terminal() as terminal:
        found = scoring.score(editor_of(name).store, device, terminal)
    print_json(found)


@with_flags(options=READ_FLAGS)
def label(
    name: Name,
    file: Annotated[
        Path,
        Argument(help="A sheet or JSON Lines from next with the answers filled in, or an edited export."),
    ],
    *,
    options: ReadOptions,
) -> None:
    """Store the answers from a sheet or an export.

    If one row is refused, the message names it and nothing is stored.

    htc collection label jobs sheet.xlsx
    """
    say(editor_of(name).label(file, options))


@with_flags(options=READ_FLAGS)
def index(
    name: Name,
    file: Annotated[
        Path | None, Argument(help="A table with a phrase and its code or label in each row.")
    ] = None,
    replace: Annotated[
        bool, Option("--replace", help="Remove the phrases that FILE lacks, or with no FILE all of them.")
    ] = False,
    *,
    options: ReadOptions,
) -> None:
    """Add phrases that always get their code.

    Together they are the collection's coding index. A text that is such a phrase needs no review, and
    the phrases also teach the model.

    htc collection index till index.csv
    """
    say(editor_of(name).index(file, options, replace))


def keyword(
    name: Name,
    word: Annotated[str, Argument(help="The word or phrase.")],
    verdict: Annotated[
        VerdictKind | None,
        Option(help="Say that the word speaks for the label, speaks against it, or should be ignored."),
    ] = None,
    label: Annotated[
        str | None,
        Option(
            metavar="PATH",
            help="Name the label that the verdict is about. Without one, ignore holds for every label.",
        ),
    ] = None,
    withdraw: Annotated[bool, Option("--withdraw", help="Take an earlier verdict on the word away.")] = False,
    dry_run: Annotated[
        bool,
        Option(
            "--dry-run", help="Store nothing, and print as JSON the answers that the verdict would change."
        ),
    ] = False,
    device: DeviceOption = "auto",
) -> None:
    """Correct what the model makes of a word.

    htc collection keyword tickets chargeback --verdict for --label "Billing > Refund"
    htc collection keyword tickets "sent from my phone" --verdict ignore
    """
    if withdraw == bool(verdict):
        raise UserError("Give --verdict for, against or ignore, or else --withdraw.")
    if not dry_run:
        say(editor_of(name).keyword(word, verdict, label))
        return
    if not verdict:
        raise UserError("--dry-run tries a new verdict. Give one with --verdict.")
    with Terminal() as terminal:
        effect = verdict_preview.preview_verdict(editor_of(name, terminal), word, verdict, label, device)
    say(str(effect))
    print_json(effect.to_json())


def undo(
    name: Name,
    revision: Annotated[
        int | None,
        Option(metavar="N", help="Take back this change instead, by its number in the history."),
    ] = None,
) -> None:
    """Take back the last change that was made in a terminal."""
    say(editor_of(name).undo(revision))


def redo(name: Name) -> None:
    """Make the last undone change again."""
    say(editor_of(name).redo())


def history(
    name: Name,
    count: Annotated[int, Option(metavar="N", help="Print this many changes.")] = 50,
) -> None:
    """List the latest changes as JSON Lines, newest first."""
    print_json_lines(entry._asdict() for entry in editor_of(name).history(count))


def export(
    name: Name,
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Write a .csv, .xlsx or .jsonl file, or the whole collection as .sqlite. "
            "By default JSON Lines are printed.",
        ),
    ] = None,
    tree: Annotated[bool, Option("--tree", help="Write the tree to --out, in place of the texts.")] = False,
    fill: Annotated[
        bool, Option("--fill", help="Where no person has answered, let the coding index or the model answer.")
    ] = False,
    run: Annotated[
        Path | None,
        Option(
            "--run",
            metavar="RUN",
            help="With --fill, let this run answer. The default is the collection's own model, "
            "which takes no precision.",
        ),
    ] = None,
    precision: PrecisionOption = None,
    overall_precision: OverallPrecision = None,
    min_depth: MinDepthOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Write every row with its labels.

    A plain export has only people's labels. With --fill it is the final file: the coding index or the
    model answers the other rows, and each row says who coded it.

    htc collection export jobs --out labelled.xlsx
    htc collection export jobs --fill --run jobs-run --overall-precision 0.95 --out final.xlsx
    """
    answering = Answering(precision=precision, overall_precision=overall_precision, min_depth=min_depth)
    filling = FillRequest(run=run, answering=answering, device=device)
    request = exporting.ExportRequest(tree=tree, fill=fill, filling=filling)
    with Terminal(bar=bool(out) or not sys.stdout.isatty()) as terminal:
        if out:
            exporting.write(editor_of(name, terminal), request, out)
        else:
            print_json_lines(exporting.lines(editor_of(name, terminal), request))
    if out:
        say(f"Wrote {out}")


def import_file(
    name: NewName, file: Annotated[Path, Argument(help="A .sqlite file that export wrote.")]
) -> None:
    """Make a collection from a copy that was exported.

    htc collection import jobs-copy jobs.sqlite
    """
    print_text(lifecycle.import_collection(file, name, Workspace()).name)


def list_all() -> None:
    """List the collections and their numbers of texts, as JSON Lines."""
    print_json_lines(lifecycle.listing(Workspace(), Terminal()))


def delete(
    name: Name, yes: Annotated[bool, Option("--yes", help="Delete it without asking first.")] = False
) -> None:
    """Delete a collection with all its labels. Its runs stay."""
    store = editor_of(name).store
    if not (yes or (sys.stdin.isatty() and typer.confirm(f"Delete {name!r} for good?", err=True))):
        raise UserError(f"{name!r} was not deleted. To delete it and all its labels, add --yes.")
    lifecycle.delete(store, Workspace())
    say(f"Deleted {name!r}.")
