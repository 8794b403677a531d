"""The commands that make and edit collections."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from htc_core.cli.flags import READ_FLAGS, DeviceOption, TaxonomyOption, setting_flags, with_flags
from htc_core.cli.predict import MinDepthOption, OverallPrecision, PrecisionOption
from htc_core.cli.terminal import Terminal, print_json, print_json_lines, print_text, say
from htc_core.collection import export as exporting
from htc_core.collection.store import Store
from htc_core.domain.errors import UserError
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.verdicts import VerdictKind
from htc_core.runs.workspace import Workspace
from htc_core.services.collections import handouts, lifecycle, queries
from htc_core.services.collections.editor import Editor
from htc_core.services.collections.final_file import FillRequest
from htc_core.services.collections.incoming_files import AddRequest
from htc_core.services.inspect.classify import Answering

AUTHOR = "terminal"

app = typer.Typer(
    help="Label texts, correct keywords and edit the tree.", no_args_is_help=True, rich_markup_mode=None
)
Name = Annotated[str, Argument(help="The collection's.")]
_PATH = "Names joined by ' > ', a JSON list of names, or a code."
LabelName = Annotated[str, Argument(help=_PATH)]


def editor_of(name: str, terminal: Terminal | None = None) -> Editor:
    workspace = Workspace()
    return Editor(Store.find(name, workspace), workspace, AUTHOR, terminal or Terminal())


@app.command()
@with_flags(values=setting_flags("encoder", "prefix"), options=READ_FLAGS)
def create(
    name: Name,
    taxonomy: TaxonomyOption = None,
    from_run: Annotated[Path | None, Option(help="Take this run's tree and documents.")] = None,
    *,
    values: dict[str, Any],
    options: ReadOptions,
) -> None:
    """Start a collection from a taxonomy, from a run, or with no tree, to have one proposed."""
    request = lifecycle.CreateRequest(
        name=name, taxonomy=taxonomy, from_run=from_run, options=options, **values
    )
    lifecycle.create(request, Workspace(), AUTHOR, Terminal())


@app.command()
@with_flags(options=READ_FLAGS)
def add(
    name: Name,
    file: Annotated[Path, Argument(help="Texts, with or without labels.")],
    labels: Annotated[bool, Option(help="Look for labels in the file.")] = True,
    new_labels: Annotated[bool, Option("--new-labels", help="Add labels that the tree lacks.")] = False,
    *,
    options: ReadOptions,
) -> None:
    """Add a file's texts: all of them, or none."""
    say(editor_of(name).add(AddRequest(source=file, options=options, labels=labels, new_labels=new_labels)))


@app.command("next")
def next_texts(
    name: Name,
    count: Annotated[int | None, Option(help="How many. Default: 50, or with --run all.")] = None,
    out: Annotated[
        Path | None, Option(help="A new .xlsx or .csv sheet for colleagues, which label takes back.")
    ] = None,
    label: Annotated[str | None, Option(help=f"This label's likely texts. {_PATH}")] = None,
    search: Annotated[str | None, Option(help="Texts that hold this.")] = None,
    split: Annotated[bool, Option("--split", help="Texts whose label was split by a revision.")] = False,
    suspects: Annotated[bool, Option("--suspects", help="Labelled texts that are likely wrong.")] = False,
    sent: Annotated[bool, Option("--sent", help="Rows that were sent from the Classify page.")] = False,
    random: Annotated[
        bool, Option("--random", help="Texts drawn at random, with no suggestion, for the counts.")
    ] = False,
    skipped: Annotated[bool, Option("--skipped", help="Skipped texts, in the same random order.")] = False,
    run: Annotated[Path | None, Option(help="The texts for which this run's answer needs review.")] = None,
    precision: PrecisionOption = None,
    overall_precision: OverallPrecision = None,
    min_depth: MinDepthOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Print what to label next, as JSON Lines. A text that is held out for the score has no candidates."""
    request = queries.NextRequest(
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
        rows = handouts.batch(editor_of(name, terminal), request, review, out)
    if not out:
        print_json_lines(rows)
    elif rows:
        say(f"Wrote {out}, with {len(rows):,} to label. Send it back with htc collection label.")
    else:
        say(f"There is no such text, so {out} was not written.")


@app.command()
def score(name: Name, device: DeviceOption = "auto") -> None:
    """Print the fast fit's micro-F1 on the held-out texts, and its learning curve, as JSON."""
    with Terminal() as terminal:
        found = queries.score(editor_of(name).store, device, terminal)
    print_json(found)


@app.command()
@with_flags(options=READ_FLAGS)
def label(
    name: Name,
    file: Annotated[Path, Argument(help="A sheet from next, an export, or JSON Lines of id and labels.")],
    *,
    options: ReadOptions,
) -> None:
    """Store labels: all of the file's, or none."""
    say(editor_of(name).label(file, options))


@app.command()
@with_flags(options=READ_FLAGS)
def index(
    name: Name,
    file: Annotated[Path | None, Argument(help="A phrase and its code or label in each row.")] = None,
    replace: Annotated[bool, Option("--replace", help="Remove the phrases that FILE lacks.")] = False,
    *,
    options: ReadOptions,
) -> None:
    """Add phrases that always get their code. They also teach the model."""
    if not (file or replace):
        raise UserError("Name a file of phrases and codes. To remove the whole index, give --replace alone.")
    say(editor_of(name).index(file, options, replace))


@app.command()
def keyword(
    name: Name,
    word: Annotated[str, Argument(help="Or a phrase.")],
    verdict: Annotated[VerdictKind | None, Option(help="ignore without a label holds for all.")] = None,
    label: Annotated[str | None, Option(help=_PATH)] = None,
    withdraw: Annotated[bool, Option("--withdraw", help="Take an earlier verdict away.")] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Store nothing, and print as JSON the answers that it would change.")
    ] = False,
    device: DeviceOption = "auto",
) -> None:
    """Say that a word speaks for a label, against it, or should be ignored."""
    if withdraw == bool(verdict):
        raise UserError("Give --verdict for, against or ignore, or else --withdraw.")
    if not dry_run:
        say(editor_of(name).keyword(word, verdict, label))
        return
    if not verdict:
        raise UserError("--dry-run tries a new verdict. Give one with --verdict.")
    with Terminal() as terminal:
        effect = queries.preview_verdict(editor_of(name, terminal), word, verdict, label, device)
    say(str(effect))
    print_json(effect.to_json())


@app.command("add-label")
def add_label(name: Name, path: LabelName, description: str | None = None, code: str | None = None) -> None:
    """Add a label, under a parent that is there."""
    say(editor_of(name).add_label(path, description, code))


@app.command()
def rename(name: Name, path: LabelName, new_name: str) -> None:
    """Rename a label. It keeps its documents and verdicts."""
    say(editor_of(name).rename(path, new_name))


@app.command()
def describe(name: Name, path: LabelName, description: str) -> None:
    """Give a label a description, which the model reads."""
    say(editor_of(name).describe(path, description))


@app.command()
def move(
    name: Name, path: LabelName, parent: Annotated[str, Argument(help="Left out, the top level.")] = ""
) -> None:
    """Move a label, with all below it, under another parent."""
    say(editor_of(name).move(path, parent))


@app.command()
def merge(name: Name, path: LabelName, into_path: LabelName) -> None:
    """Give a label's documents, children and verdicts to another, and remove it."""
    say(editor_of(name).merge(path, into_path))


@app.command()
def remove(name: Name, path: LabelName) -> None:
    """Remove a label and all below it. Their texts stay, to be labelled again."""
    say(editor_of(name).remove(path))


@app.command()
def undo(
    name: Name, revision: Annotated[int | None, Option(min=1, max=2**62, help="This change instead.")] = None
) -> None:
    """Take back the last change that was made in a terminal."""
    say(editor_of(name).undo(revision))


@app.command()
def redo(name: Name) -> None:
    """Take back the last undo that was made in a terminal."""
    say(editor_of(name).redo())


@app.command()
def history(name: Name, count: Annotated[int, Option(min=1, max=2**62)] = 50) -> None:
    """Print the latest changes, newest first."""
    print_json_lines(entry._asdict() for entry in editor_of(name).store.history(count))


@app.command()
def export(
    name: Name,
    out: Annotated[Path | None, Option(help=".csv, .xlsx or .jsonl; .sqlite for all of it.")] = None,
    tree: Annotated[bool, Option("--tree", help="Write the tree to --out, and not the labels.")] = False,
    fill: Annotated[
        bool, Option("--fill", help="The final file: the index or the model answers where no person has.")
    ] = False,
    run: Annotated[
        Path | None, Option(help="The run that fills it in. Default: the collection's own model.")
    ] = None,
    precision: PrecisionOption = None,
    overall_precision: OverallPrecision = None,
    min_depth: MinDepthOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Write every text with its id and labels, as JSON Lines unless --out says otherwise."""
    answering = Answering(precision=precision, overall_precision=overall_precision, min_depth=min_depth)
    request = FillRequest(run=run, answering=answering, device=device)
    if handouts.wants_filling(fill, tree, request):
        with Terminal(bar=bool(out) or not sys.stdout.isatty()) as terminal:
            if out:
                say(handouts.write_final(editor_of(name, terminal), request, out))
            else:
                print_json_lines(handouts.final_lines(editor_of(name, terminal), request))
        return
    editor = editor_of(name)
    if out:
        editor.export(out, tree)
    elif tree:
        raise UserError("Name a file for the tree, as in --out tree.csv.")
    else:
        print_json_lines(exporting.lines(editor.store))


@app.command("import")
def import_file(name: Name, file: Annotated[Path, Argument(help="An exported .sqlite file.")]) -> None:
    """Make a collection from one that was exported."""
    print_text(lifecycle.import_collection(file, name, Workspace()).name)


@app.command("list")
def list_all() -> None:
    """Print each collection, with its numbers of texts."""
    print_json_lines(lifecycle.listing(Workspace(), Terminal()))


@app.command()
def delete(name: Name, yes: Annotated[bool, Option("--yes", help="Do not ask.")] = False) -> None:
    """Delete a collection, with all its labels. Its runs stay."""
    store = editor_of(name).store
    if not (yes or (sys.stdin.isatty() and typer.confirm(f"Delete {name!r} for good?", err=True))):
        raise UserError(f"{name!r} was not deleted. To delete it and all its labels, add --yes.")
    lifecycle.delete(store, Workspace())
    say(f"Deleted {name!r}.")
