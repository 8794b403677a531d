"""The commands that train."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from htc_core.cli.flags import (
    READ_FLAGS,
    Dev,
    OptionalData,
    RunName,
    TaxonomyOption,
    Test,
    setting_flags,
    with_flags,
)
from htc_core.cli.terminal import Terminal, print_text, say
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.settings import Settings
from htc_core.explain import trust
from htc_core.jobs.status import duration
from htc_core.runs.pretraining import LEARNING_RATE, Pretraining
from htc_core.runs.run import Run
from htc_core.services.train import pretrain as pretraining
from htc_core.services.train import training
from htc_core.services.train.demo import demo_request
from htc_core.services.train.planning import TrainRequest

Out = Annotated[Path | None, Option(help="The run folder. Default: a new one in the workspace.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the run that --out holds.")]
FromRun = Annotated[Path | None, Option(help="A run whose weights to start from.")]


@with_flags(values=setting_flags(), options=READ_FLAGS)
def train(
    data: OptionalData = None,
    dev: Dev = None,
    test: Test = None,
    taxonomy: TaxonomyOption = None,
    out: Out = None,
    overwrite: Overwrite = False,
    from_run: FromRun = None,
    unlabelled: Annotated[
        Path | None, Option(help="Texts to pre-train the encoder on first. It gained no F1 in our test.")
    ] = None,
    pool: Annotated[
        Path | None, Option(help="Unlabelled texts like those to classify, to learn from.")
    ] = None,
    index: Annotated[
        Path | None, Option(help="A coding index: phrases that always get their code, and teach the model.")
    ] = None,
    collection: Annotated[str | None, Option(help="Train on its present state, in place of DATA.")] = None,
    *,
    values: dict[str, Any],
    options: ReadOptions,
) -> None:
    """Train a model, from labelled texts, a taxonomy or both, and print its run folder."""
    request = TrainRequest(
        data=data,
        dev=dev,
        test=test,
        taxonomy=taxonomy,
        unlabelled=unlabelled,
        pool=pool,
        index=index,
        options=options,
        settings=Settings(**values),
        from_run=from_run,
        collection=collection,
    )
    carry_out(request, out, overwrite)


@with_flags(values=setting_flags())
def demo(
    out: Out = None, overwrite: Overwrite = False, from_run: FromRun = None, *, values: dict[str, Any]
) -> None:
    """Build the demo corpus from installed libraries' docstrings, and train on it."""
    carry_out(demo_request(from_run, **values), out, overwrite)


@with_flags(values=setting_flags("encoder", "prefix", "device", "dtype", "seed"), options=READ_FLAGS)
def pretrain(
    texts: Annotated[Path, Argument(help="Documents of several sentences. Labels are not needed.")],
    out: Annotated[Path, Option(help="A new folder, which then serves as --encoder.")],
    exclude: Annotated[
        list[Path] | None, Option(help="Texts to keep out, such as a test split. Repeatable.")
    ] = None,
    epochs: Annotated[int, Option(help="Epochs over the texts.")] = 1,
    batch_size: Annotated[int | None, Option(min=2, help="Documents in a step, for each process.")] = None,
    learning_rate: Annotated[float, Option(help="The learning rate of the encoder.")] = LEARNING_RATE,
    *,
    values: dict[str, Any],
    options: ReadOptions,
) -> None:
    """Adapt an encoder to unlabelled texts with Contrastive Predictive Coding, and print its folder."""
    settings = Settings(epochs=epochs, batch_size=batch_size, learning_rate=learning_rate, **values)
    if training.followed(settings.device):
        return
    request = pretraining.PretrainRequest(
        source=texts, settings=settings, exclude=tuple(exclude or ()), options=options
    )
    with Terminal(log=True) as terminal:
        job = pretraining.pretrain(request, out, terminal)
    _conclude(job)


def _print_forecasts(job: Pretraining) -> None:
    points = [point for point in job.metrics() if "ceiling" in point]
    for ahead in (
        name.removeprefix("bound_") for name in (points[-1] if points else ()) if name.startswith("bound_")
    ):
        (accuracy, bound), (first_accuracy, first_bound) = (
            (p[f"accuracy_{ahead}"], p[f"bound_{ahead}"]) for p in (points[-1], points[0])
        )
        say(
            f"{ahead} ahead, held out: accuracy {accuracy:.1%} (from {first_accuracy:.1%}), "
            f"bound {bound:.2f} nats (from {first_bound:.2f}) of at most {points[-1]['ceiling']:.2f}."
        )


def resume(
    run: RunName,
    device: Annotated[str | None, Option(help="Another device than the run began on.")] = None,
) -> None:
    """Go on with an interrupted run or pre-training from its last checkpoint."""
    if training.followed(device or "auto"):
        return
    with Terminal(log=True) as terminal:
        job = training.resume(run, device, terminal)
    _conclude(job)


def carry_out(request: TrainRequest, out: Path | None, overwrite: bool) -> None:
    if training.followed(request.settings.device):
        return
    with Terminal(log=True) as terminal:
        run = training.train(request, out, overwrite, terminal)
    _conclude(run)


def _conclude(run: Run | Pretraining) -> None:
    if isinstance(run, Pretraining):
        _print_forecasts(run)
    else:
        status = run.job.status()
        data, took = run.manifest.data, f"{duration(status.seconds)} on {status.device}"
        if score := run.score():
            say(f"{score} {data.scored_on}, after {took}.")
        else:
            say(f"Finished in {took}. {data.no_score}")
        for caveat in run.caveats():
            say(caveat)
        say(str(trust.of_run(run)))
    print_text(run.folder)
