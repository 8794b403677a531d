"""The commands that say how good a run is."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from htc_core.cli.flags import (
    READ_FLAGS,
    Arithmetic,
    AsJson,
    DeviceOption,
    MinDepthOption,
    RunName,
    with_flags,
)
from htc_core.cli.terminal import Terminal, print_json, print_table, print_text, say
from htc_core.datasets.splits import FEWEST_SCORED
from htc_core.domain.errors import count
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.settings import ABLATIONS
from htc_core.evaluation import tables
from htc_core.evaluation.ablations import variant_rows
from htc_core.explain import trust
from htc_core.runs.workspace import Workspace
from htc_core.scoring.precision import USUAL_PRECISIONS
from htc_core.services.inspect import compare as comparing
from htc_core.services.inspect import evaluate as evaluating
from htc_core.services.inspect.faithfulness import FaithfulnessRequest, measure_faithfulness
from htc_core.services.open_run import OpenRun
from htc_core.services.train import ablate as ablating

_LISTED = 5


@with_flags(options=READ_FLAGS)
def evaluate(
    run: RunName,
    data: Annotated[
        Path | None, Argument(help="The labelled texts to score. The default is the run's held-out split.")
    ] = None,
    as_json: AsJson = False,
    baseline: Annotated[
        bool, Option(help="Compare the model with a simple baseline, an SVM on the same training texts.")
    ] = True,
    precision: Annotated[
        list[float] | None,
        Option(
            metavar="P",
            help="Show how many texts the model answers at this precision. Repeat the flag for each. "
            "The defaults are 0.9, 0.95 and 0.99.",
        ),
    ] = None,
    min_depth: MinDepthOption = None,
    report: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the scores as one HTML file that opens offline.")
    ] = None,
    device: DeviceOption = "auto",
    dtype: Arithmetic = None,
    *,
    options: ReadOptions,
) -> None:
    """Measure how often a model is right.

    It prints the scores with their 95% intervals, and the labels that are confused most. Texts that the
    model was trained on are left out.

    htc evaluate tickets
    htc evaluate tickets march.csv --report march.html
    """
    precisions = tuple(precision or USUAL_PRECISIONS)
    request = evaluating.EvaluateRequest(
        source=data,
        options=options,
        baseline=baseline,
        precisions=precisions,
        min_depth=min_depth,
        report=report,
    )
    with Terminal() as terminal:
        model = OpenRun.named(run, device, terminal, dtype)
        result = evaluating.evaluate(model, request, terminal)
    if report:
        say(f"Wrote {report}")
    if as_json:
        print_json(result.to_json())
        return
    if result.too_few:
        print_text(f"{result.scope}. {result.too_few}")
        return
    print_text(f"{result.scope}. {tables.against_baseline(result)}".strip())
    print_table([row[:-1] for row in tables.score_rows(result)])
    print_table(tables.precision_rows(result))
    print_text(f"Calibration error: {result.calibration_error:.1%}")
    if result.confusions:
        print_table(tables.confusion_rows(result, model.run.taxonomy.names, _LISTED))


def faithfulness(
    run: RunName,
    documents: Annotated[
        int, Option(min=trust.FEWEST_DOCUMENTS, metavar="N", help="Test on this many held-out texts.")
    ] = trust.FULL_DOCUMENTS,
    as_json: AsJson = False,
    device: DeviceOption = "auto",
    dtype: Arithmetic = None,
) -> None:
    """Test whether the answers really depend on the keywords.

    It deletes each text's keywords, and measures how far the answer's probability falls. It does the
    same with random words, and with those that Integrated Gradients ranks highest. The run keeps the
    result.

    htc faithfulness tickets --documents 200
    """
    with Terminal() as terminal:
        model = OpenRun.named(run, device, terminal, dtype)
        result = measure_faithfulness(model, FaithfulnessRequest(documents=documents), terminal)
    if as_json:
        print_json(result.to_json())
        return
    print_text(model.trust)
    for name in ("comprehensiveness", "sufficiency", "overturned"):
        rows = [
            [trust.METHOD_NAMES[method], *(f"{value:.3f}" for value in getattr(curves, name))]
            for method, curves in result.methods.items()
        ]
        print_table([[name.capitalize(), *(f"{share:.0%}" for share in result.shares)], *rows])


def compare(
    run: RunName, other: Annotated[str, Argument(help="The run to compare it with.")], as_json: AsJson = False
) -> None:
    """Compare two runs on the held-out texts that they share.

    htc compare tickets tickets-2
    """
    first, second = Workspace().find(run), Workspace().find(other)
    result = comparing.compare(first, second, Terminal())
    if as_json:
        print_json(result.to_json())
        return
    shared = count(result.documents, "held-out text")
    print_text(
        f"They share {shared}, and disagree on {len(result.disagreements):,}.",
        *tables.comparison_notes(result, first.name, second.name),
    )
    rows = tables.comparison_rows(result, first.name, second.name)
    changes = result.label_changes if result.documents >= FEWEST_SCORED else []
    for path, ours, theirs in dict.fromkeys(changes[:_LISTED] + changes[-_LISTED:]):
        name = first.taxonomy.names.short(path)
        rows.append([f"F1 of {name}", f"{ours:.3f}", f"{theirs:.3f}", f"{ours - theirs:+.3f}"])
    print_table(rows)


def ablate(
    run: RunName,
    ablation: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Train this variant. Repeat the flag for each. "
            f"The default is all of {', '.join(ABLATIONS)}.",
        ),
    ] = None,
    seeds: Annotated[
        int,
        Option(metavar="N", help="Train each variant with this many seeds, starting from the run's own."),
    ] = 3,
    as_json: AsJson = False,
) -> None:
    """Measure what each part of the model adds.

    It trains the run again with one part left out or replaced, over several seeds, and prints each
    variant's mean scores and their spread.

    htc ablate tickets --ablation no-graph --ablation no-contrast
    """
    request = ablating.AblateRequest(ablations=tuple(ablation or ()), seeds=seeds)
    with Terminal(log=True) as terminal:
        variants = ablating.ablate(Workspace().find(run), request, terminal)
    if as_json:
        print_json({"variants": [variant.to_json() for variant in variants]})
    else:
        print_table(variant_rows(variants))
