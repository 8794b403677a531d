"""The commands that use a trained run."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from htc_core.cli.flags import read_options, with_flags
from htc_core.cli.terminal import check_output, counted, warn, write_results
from htc_core.data.options import ReadOptions
from htc_core.data.reading import read_like, read_texts
from htc_core.errors import count, some
from htc_core.evaluation import report
from htc_core.explain.results import PAPER_WARNING
from htc_core.runs.files import json_line
from htc_core.runs.folder import Run
from htc_core.runs.workspace import Workspace
from htc_core.taxonomy import show_path

if TYPE_CHECKING:
    from htc_core.inference.predictor import Predictor

RunName = Annotated[str, Argument(help="A run's folder, or its name in the workspace.")]
Input = Annotated[
    Path, Argument(metavar="INPUT", help="Texts, in any format that training reads, or a .txt file.")
]
Out = Annotated[Path | None, Option(help="The JSON Lines file to write. Default: standard output.")]
Device = Annotated[str, Option(help="auto, cpu, mps, cuda or cuda:N.")]


def _open(run: Run, device: str) -> "Predictor":
    from htc_core.inference.predictor import Predictor

    return Predictor.open(run, device)


@with_flags(options=read_options)
def predict(
    run: RunName, source: Input, out: Out = None, device: Device = "auto", *, options: ReadOptions
) -> None:
    """Write the predicted paths for each row, in order."""
    check_output(out, source)
    found = Workspace().find(run)
    data = read_texts(source, options=options)
    warn(data.warnings)
    predictions = _open(found, device).predict(document.text for document in data.documents)
    write_results(
        (prediction.to_json() for prediction in predictions), len(data.documents), "Predicting", out
    )


@with_flags(options=read_options)
def explain(
    run: RunName, source: Input, out: Out = None, device: Device = "auto", *, options: ReadOptions
) -> None:
    """Write the keywords for each row's gold labels, or for its predicted ones where it has none."""
    check_output(out, source)
    found = Workspace().find(run)
    data = read_texts(source, found.taxonomy, options)
    warn(data.warnings if found.manifest.settings.aligned else [*data.warnings, PAPER_WARNING])
    from htc_core.explain import keywords

    explanations = keywords.explain(_open(found, device), data.documents)
    write_results(
        (explanation.to_json() for explanation in explanations), len(data.documents), "Explaining", out
    )


@with_flags(options=read_options)
def evaluate(
    run: RunName,
    data: Annotated[Path | None, Argument(help="Labelled texts. Default: the run's held-out split.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    device: Device = "auto",
    *,
    options: ReadOptions,
) -> None:
    """Score a run's predictions."""
    found = Workspace().find(run)
    if data is None and found.has_results:
        result = report.evaluate_stored(found)
    else:
        split = found.manifest.data.held_out
        if data is None:
            documents = found.documents(split)
        else:
            dataset = read_like(data, found.taxonomy, options)
            warn(dataset.warnings)
            documents = dataset.documents
        predictions = _open(found, device).predict(document.text for document in documents)
        paths = (prediction.labels for prediction in counted(predictions, len(documents), "Predicting"))
        result = report.evaluate(documents, paths, found.taxonomy, None if data else split)
    if unknown := [show_path(path) for path in result.unknown_labels]:
        warn(
            [
                f"{count(len(unknown), 'gold label')} that the model never saw, counted as missed: "
                f"{some(unknown)}."
            ]
        )
    if as_json:
        sys.stdout.write(json_line(result.to_json()))
        return
    where = {None: "", "test": " of the test split", "dev": " of the dev split, which training was tuned on"}
    print(f"{count(result.documents, 'document')}{where[result.split]}")
    print(f"Micro-F1  {result.micro_f1:.4f}\nMacro-F1  {result.macro_f1:.4f}")
