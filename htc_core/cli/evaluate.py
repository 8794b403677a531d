"""The commands that say how good a run is."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from htc_core.cli.flags import READ_FLAGS, Arithmetic, AsJson, DeviceOption, RunName, with_flags
from htc_core.cli.predict import MinDepthOption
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
from htc_core.services.inspect import evaluate as evaluating
from htc_core.services.inspect.explain import FaithfulnessRequest, measure_faithfulness
from htc_core.services.open_run import OpenRun
from htc_core.services.train import ablate as ablating

_LISTED = 5


@with_flags(options=READ_FLAGS)
def evaluate(
    run: RunName,
    data: Annotated[Path | None, Argument(help="Labelled texts. Default: the run's held-out split.")] = None,
    as_json: AsJson = False,
    baseline: Annotated[bool, Option(help="Train an n-gram SVM on the same split, to compare.")] = True,
    precision: Annotated[
        list[float] | None, Option(help="A precision to try, such as 0.8. Default: 0.9, 0.95 and 0.99.")
    ] = None,
    min_depth: MinDepthOption = None,
    report: Annotated[Path | None, Option(help="Also write a self-contained HTML report.")] = None,
    device: DeviceOption = "auto",
    dtype: Arithmetic = None,
    *,
    options: ReadOptions,
) -> None:
    """Score a run's predictions."""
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
        int, Option(min=trust.FEWEST_DOCUMENTS, help="Held-out documents to try.")
    ] = trust.FULL_DOCUMENTS,
    as_json: AsJson = False,
    device: DeviceOption = "auto",
    dtype: Arithmetic = None,
) -> None:
    """Test the keywords against Integrated Gradients and chance, and store the result in the run."""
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


def compare(run: RunName, other: RunName, as_json: AsJson = False) -> None:
    """Compare two runs on the held-out texts that they share."""
    first, second = Workspace().find(run), Workspace().find(other)
    result = evaluating.compare(first, second, Terminal())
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
        list[str] | None, Option(help=f"Repeatable. Default: all of {', '.join(ABLATIONS)}.")
    ] = None,
    seeds: Annotated[int, Option(min=1, help="For each variant, counting from the run's own.")] = 3,
    as_json: AsJson = False,
) -> None:
    """Train a run again with parts left out, over several seeds, and print the means and spreads."""
    request = ablating.AblateRequest(ablations=tuple(ablation or ()), seeds=seeds)
    with Terminal(log=True) as terminal:
        variants = ablating.ablate(Workspace().find(run), request, terminal)
    if as_json:
        print_json({"variants": [variant.to_json() for variant in variants]})
    else:
        print_table(variant_rows(variants))
