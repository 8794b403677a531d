"""The commands that train."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from htc_core.cli.flags import (
    READ_AND_TAXONOMY_FLAGS,
    READ_FLAGS,
    Dev,
    OptionalData,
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
from htc_core.services.train.demo import demo_defaults, demo_request
from htc_core.services.train.planning import TrainRequest

Out = Annotated[
    Path | None,
    Option(metavar="FOLDER", help="Save the run in this folder. The default is a new one in the workspace."),
]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace the run in --out, once the new one has finished.")
]
FromRun = Annotated[Path | None, Option(metavar="RUN", help="Start from what this earlier run has learned.")]


@with_flags(values=setting_flags(), options=READ_AND_TAXONOMY_FLAGS)
def train(
    data: OptionalData = None,
    dev: Dev = None,
    test: Test = None,
    taxonomy: TaxonomyOption = None,
    out: Out = None,
    overwrite: Overwrite = False,
    from_run: FromRun = None,
    unlabelled: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Pre-train the encoder on these texts first. This is slow and gained nothing in our test, "
            "so try --pool instead.",
        ),
    ] = None,
    pool: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Also learn from these unlabelled texts, which should be like those that you will classify. "
            "They help most where labels have few examples.",
        ),
    ] = None,
    index: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Use this coding index, a table of phrases that always get their code. "
            "The phrases also teach the model.",
        ),
    ] = None,
    collection: Annotated[
        str | None, Option(metavar="NAME", help="Train on this collection as it is now, in place of DATA.")
    ] = None,
    *,
    values: dict[str, Any],
    options: ReadOptions,
) -> None:
    """Train a model from labelled texts, a taxonomy or both.

    The result is a run: a folder with the model and its scores, whose path is printed at the end. Other
    commands find it by its name, which is that of DATA. Ctrl-C stops the training, and htc resume goes
    on with it.

    htc train tickets.csv
    htc train receipts.xlsx --taxonomy coicop.csv --preset quick
    htc train --taxonomy tree.csv --pool inbox.csv
    """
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


@with_flags(values=setting_flags(**demo_defaults(None)))
def demo(
    out: Out = None, overwrite: Overwrite = False, from_run: FromRun = None, *, values: dict[str, Any]
) -> None:
    """Train a demo model, with no file of your own.

    Its texts are the docstrings of installed Python libraries, labelled by their module.

    htc demo --preset quick
    """
    carry_out(demo_request(from_run, **values), out, overwrite)


@with_flags(values=setting_flags("encoder", "prefix", "device", "dtype", "seed"), options=READ_FLAGS)
def pretrain(
    texts: Annotated[
        Path, Argument(help="The texts to learn from. Each needs several sentences, and no label.")
    ],
    out: Annotated[
        Path, Option(metavar="FOLDER", help="Save the encoder in this new folder. This flag is required.")
    ],
    exclude: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE",
            help="Leave out the texts of this file, such as a test split. Repeat the flag for each.",
        ),
    ] = None,
    epochs: Annotated[int, Option(metavar="N", help="Go through the texts this many times.")] = 1,
    batch_size: Annotated[
        int | None, Option(metavar="N", help="Give each process this many texts in a step.")
    ] = None,
    learning_rate: Annotated[
        float, Option(metavar="NUMBER", help="Train the encoder at this learning rate.")
    ] = LEARNING_RATE,
    *,
    values: dict[str, Any],
    options: ReadOptions,
) -> None:
    """Adapt an encoder to your unlabelled texts.

    It uses Contrastive Predictive Coding (CPC), and prints a folder that you can then give to htc train
    as --encoder.

    htc pretrain abstracts.txt --out adapted --exclude test.csv
    """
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
    run: Annotated[str, Argument(help="The unfinished run: its name in the workspace, or its folder.")],
    device: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Go on with this device, such as cpu, in place of the one that the run began on.",
        ),
    ] = None,
) -> None:
    """Go on with a training that was stopped.

    A run or a pre-training continues from its last checkpoint.

    htc resume tickets
    """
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
