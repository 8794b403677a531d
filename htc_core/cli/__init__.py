"""The `htc` command. Results go to standard output; progress and warnings go to standard error."""

import io
import os
import sys
from typing import Annotated

import typer

from htc_core.cli import (
    check,
    collection,
    counts,
    dashboard,
    edit_tree,
    evaluate,
    examples,
    grow,
    labels,
    predict,
    review,
    revise,
    serve,
    train,
)
from htc_core.cli.flags import CommandFunction
from htc_core.cli.help_text import HelpCommand, HelpGroup
from htc_core.cli.terminal import print_text, say
from htc_core.domain.errors import Stopped, UserError, WriteError
from htc_core.domain.version import VERSION
from htc_core.services.train.training import TrainingStopped
from htc_core.services.worker import set_up_process

app = typer.Typer(
    cls=HelpGroup,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_collection_app = typer.Typer(cls=HelpGroup, no_args_is_help=True, rich_markup_mode=None)


def _print_version(wanted: bool) -> None:
    if wanted:
        print_text(f"htc {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Sort texts into a tree of labels, and see which words led to each answer.

    Start with the dashboard, or train a model and apply it to a new file. Every command explains itself,
    as in htc train --help.

    htc app
    htc train tickets.csv
    htc predict tickets monday.xlsx --out coded.xlsx
    """


@_collection_app.callback()
def _collection_options() -> None:
    """Label texts, build a tree, and export a coded file and its counts.

    A collection holds a tree, your texts and the labels that you have given them. It is what the
    dashboard's Teach page edits.

    htc collection create jobs --taxonomy isco.csv
    htc collection add jobs titles.csv
    htc collection next jobs --out sheet.xlsx
    htc collection label jobs sheet.xlsx
    htc collection export jobs --fill --out final.xlsx
    """


def _add(group: typer.Typer, heading: str, /, **commands: CommandFunction) -> None:
    for name, command in commands.items():
        group.command(name.strip("_").replace("_", "-"), cls=HelpCommand, rich_help_panel=heading)(command)


_add(
    app, "Get started", app=dashboard.serve, examples=examples.examples, demo=train.demo, doctor=check.doctor
)
_add(app, "Train a model", check=check.check, train=train.train, resume=train.resume)
_add(app, "Use a model", predict=predict.predict, explain=predict.explain, serve=serve.serve)
_add(
    app,
    "Judge and improve a model",
    evaluate=evaluate.evaluate,
    compare=evaluate.compare,
    labels=labels.labels,
    health=labels.health,
    review=review.review,
    faithfulness=evaluate.faithfulness,
)
_add(app, "Study the method", alike=labels.alike, ablate=evaluate.ablate, pretrain=train.pretrain)
app.add_typer(_collection_app, name="collection", rich_help_panel="Label your own texts")

_add(_collection_app, "Start", create=collection.create, add=collection.add, index=collection.index)
_add(
    _collection_app,
    "Label texts",
    next=collection.next_texts,
    label=collection.label,
    keyword=collection.keyword,
    score=collection.score,
)
_add(_collection_app, "Get the results", export=collection.export, counts=counts.counts, texts=counts.texts)
_add(_collection_app, "Grow the tree", propose=grow.propose, accept=grow.accept, dismiss=grow.dismiss)
_add(
    _collection_app,
    "Edit the tree",
    add_label=edit_tree.add_label,
    rename=edit_tree.rename,
    describe=edit_tree.describe,
    move=edit_tree.move,
    merge=edit_tree.merge,
    remove=edit_tree.remove,
    revise=revise.revise,
)
_add(
    _collection_app,
    "Look after collections",
    history=collection.history,
    undo=collection.undo,
    redo=collection.redo,
    list=collection.list_all,
    import_=collection.import_file,
    delete=collection.delete,
)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # JSON is UTF-8, whatever the locale
    set_up_process()
    try:
        app(prog_name="htc")
    except Stopped as stop:
        if isinstance(stop, TrainingStopped):
            print_text(stop.folder)
        say(stop.message or "Stopped. The same command goes on from here.")
        sys.exit(130)
    except UserError as error:
        say(f"Error: {error.message}")
        if isinstance(error, WriteError) and sys.stdout is sys.__stdout__:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would try to flush it again as it exits
        sys.exit(2)
