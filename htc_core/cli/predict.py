"""The commands that apply a trained run to texts."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from htc_core.cli.flags import (
    READ_FLAGS,
    Arithmetic,
    DeviceOption,
    MinDepthOption,
    OverallPrecision,
    PrecisionOption,
    RunName,
    with_flags,
)
from htc_core.cli.terminal import Terminal, print_json_lines, say
from htc_core.domain.read_options import ReadOptions
from htc_core.services.inspect import classify
from htc_core.services.inspect import explain as explaining
from htc_core.services.open_run import OpenRun

Input = Annotated[
    Path,
    Argument(
        metavar="INPUT",
        help="The texts: a table such as CSV or Excel, JSON, or a .txt file with one on each line.",
    ),
]


def _terminal(out: Path | None) -> Terminal:
    return Terminal(bar=bool(out) or not sys.stdout.isatty())  # a bar would garble the results


@with_flags(options=READ_FLAGS)
def predict(
    run: RunName,
    source: Input,
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Write a .csv, .tsv, .xlsx or .jsonl file. By default JSON Lines are printed.",
        ),
    ] = None,
    precision: PrecisionOption = None,
    overall_precision: OverallPrecision = None,
    min_depth: MinDepthOption = None,
    top: Annotated[
        int | None, Option(metavar="N", help="Add the N likeliest paths to each row, as candidates.")
    ] = None,
    keywords: Annotated[bool, Option(help="Add the words that led to each answer.")] = True,
    device: DeviceOption = "auto",
    dtype: Arithmetic = None,
    *,
    options: ReadOptions,
) -> None:
    """Give each text in a file its labels.

    Every row comes back in its order and with its own columns, beside the model's answer, its
    probability and its keywords. With a precision, the model leaves doubtful rows for review.

    htc predict tickets monday.xlsx --out coded.xlsx
    htc predict tickets monday.xlsx --overall-precision 0.95 --min-depth leaf --out coded.xlsx
    """
    answering = classify.Answering(
        precision=precision,
        overall_precision=overall_precision,
        min_depth=min_depth,
        keywords=keywords,
        top=top,
    )
    request = classify.ClassifyRequest(source=source, options=options, answering=answering)
    with _terminal(out) as terminal:
        model = OpenRun.named(run, device, terminal, dtype)
        if out:
            classify.classify_into(model, request, out, terminal)
            say(f"Wrote {out}")
        else:
            print_json_lines(row.to_json() for row in classify.classify(model, request, terminal))


@with_flags(options=READ_FLAGS)
def explain(
    run: RunName,
    source: Input,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the JSON Lines to this file. By default they are printed."),
    ] = None,
    effects: Annotated[
        bool, Option(help="Add what the label's probability would be without each keyword. This is slower.")
    ] = False,
    device: DeviceOption = "auto",
    dtype: Arithmetic = None,
    *,
    options: ReadOptions,
) -> None:
    """Show which words speak for each text's labels.

    It scores every word for the labels that a row has, or for the predicted labels where it has none.

    htc explain tickets monday.csv --effects --out explained.jsonl
    """
    request = explaining.ExplainRequest(source=source, options=options, effects=effects)
    with _terminal(out) as terminal:
        model = OpenRun.named(run, device, terminal, dtype)
        if out:
            explaining.explain_into(model, request, out, terminal)
            say(f"Wrote {out}")
        else:
            print_json_lines(found.to_json() for found in explaining.explain(model, request, terminal))
