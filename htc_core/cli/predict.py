"""The commands that apply a trained run to texts."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from htc_core.cli.flags import READ_FLAGS, Arithmetic, DeviceOption, RunName, with_flags
from htc_core.cli.terminal import Terminal, print_json_lines, say
from htc_core.domain.read_options import ReadOptions
from htc_core.services.inspect import classify
from htc_core.services.inspect import explain as explaining
from htc_core.services.open_run import OpenRun

Input = Annotated[
    Path, Argument(metavar="INPUT", help="Texts, in any format that training reads, or a .txt file.")
]


PrecisionOption = Annotated[
    float | None, Option(help="Such as 0.95: answer only as deep as each answer is that likely.")
]
OverallPrecision = Annotated[
    float | None, Option(help="Such as 0.9: answer as much as it can while that share of answers is right.")
]
MinDepthOption = Annotated[
    str | None, Option(metavar="N|leaf", help="An answer above this level, or above a leaf, needs review.")
]


def _terminal(out: Path | None) -> Terminal:
    return Terminal(bar=bool(out) or not sys.stdout.isatty())  # a bar would garble the results


@with_flags(options=READ_FLAGS)
def predict(
    run: RunName,
    source: Input,
    out: Annotated[
        Path | None, Option(help="A .csv, .xlsx or .jsonl file. Default: JSON Lines on standard output.")
    ] = None,
    precision: PrecisionOption = None,
    overall_precision: OverallPrecision = None,
    min_depth: MinDepthOption = None,
    top: Annotated[int | None, Option(help="Add this many candidates: the likeliest whole paths.")] = None,
    keywords: Annotated[bool, Option(help="Add each row's top keywords.")] = True,
    device: DeviceOption = "auto",
    dtype: Arithmetic = None,
    *,
    options: ReadOptions,
) -> None:
    """Write the predicted paths for each row, in order, with the row's own columns."""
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
        Path | None, Option(help="The JSON Lines file to write. Default: standard output.")
    ] = None,
    effects: Annotated[
        bool, Option(help="Delete each kept word, and add the label's probability without it.")
    ] = False,
    device: DeviceOption = "auto",
    dtype: Arithmetic = None,
    *,
    options: ReadOptions,
) -> None:
    """Write the keywords for each row's gold labels, or for its predicted ones where it has none."""
    request = explaining.ExplainRequest(source=source, options=options, effects=effects)
    with _terminal(out) as terminal:
        model = OpenRun.named(run, device, terminal, dtype)
        if out:
            explaining.explain_into(model, request, out, terminal)
            say(f"Wrote {out}")
        else:
            print_json_lines(found.to_json() for found in explaining.explain(model, request, terminal))
