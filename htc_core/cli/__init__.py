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
    evaluate,
    grow,
    labels,
    predict,
    review,
    revise,
    serve,
    train,
)
from htc_core.cli.terminal import print_text, say
from htc_core.domain.errors import Stopped, UserError, WriteError
from htc_core.domain.version import VERSION
from htc_core.services.train.training import TrainingStopped
from htc_core.services.worker import set_up_process

app = typer.Typer(
    help="Train a hierarchical text classifier, and see why it decides what it decides.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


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
    pass


app.command("app")(dashboard.serve)
for command in (
    *(train.demo, check.doctor, check.check, train.train, train.pretrain, train.resume),
    *(predict.predict, predict.explain, serve.serve),
    *(evaluate.evaluate, evaluate.faithfulness, evaluate.compare, evaluate.ablate),
    *(labels.labels, labels.alike, labels.health, review.review),
):
    app.command()(command)
for command in (grow.propose, grow.accept, grow.dismiss, revise.revise, counts.counts, counts.texts):
    collection.app.command()(command)
app.add_typer(collection.app, name="collection")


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
