"""Reading and checking data, and training on it, in Python."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from htc_core.api.model import Model, load
from htc_core.api.reporting import WARN, unfinished_raises
from htc_core.datasets.checks import Check
from htc_core.domain.devices import Machine
from htc_core.domain.documents import Dataset
from htc_core.domain.messages import for_python
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.settings import Settings
from htc_core.domain.taxonomy import Taxonomy
from htc_core.files import read
from htc_core.files.read import Source, TaxonomySource
from htc_core.services.requests import Labelled, Texts
from htc_core.services.train import check as checking
from htc_core.services.train import doctor as examining
from htc_core.services.train import pretrain as pretraining
from htc_core.services.train import training
from htc_core.services.train.inputs import DataRequest
from htc_core.services.train.planning import TrainRequest


def read_dataset(
    path: "Source | None" = None, taxonomy: TaxonomySource = None, options: ReadOptions | None = None
) -> Dataset:
    """Labelled texts with their tree, from a file or a DataFrame. With no `path`, the taxonomy alone."""
    data = read.read_dataset(path, taxonomy, options)
    return replace(data, warnings=[*map(for_python, data.warnings)])


def check(
    data: Labelled | None = None,
    settings: Settings | None = None,
    *,
    dev: Labelled | None = None,
    test: Labelled | None = None,
    taxonomy: str | Path | Taxonomy | None = None,
    options: ReadOptions | None = None,
) -> Check:
    """How the files are read, and in `warnings` what is wrong with them. Nothing is trained."""
    tree = Path(taxonomy) if isinstance(taxonomy, str) else taxonomy
    request = DataRequest(data=data, dev=dev, test=test, taxonomy=tree, options=options or ReadOptions())
    found = checking.check(request, settings or Settings())
    return replace(found, warnings=[*map(for_python, found.warnings)])


def train(
    data: Labelled | None = None,
    settings: Settings | None = None,
    *,
    dev: Labelled | None = None,
    test: Labelled | None = None,
    out: str | Path | None = None,
    from_run: str | Path | None = None,
    overwrite: bool = False,
    unlabelled: Texts | None = None,
    taxonomy: str | Path | Taxonomy | None = None,
    options: ReadOptions | None = None,
    pool: Texts | None = None,
    index: Texts | None = None,
) -> Model:
    """Train in this process, into `out` or else into the workspace, and load the best model.

    With a `taxonomy`, `data` may be left out. A `pool` is unlabelled texts like those to classify.
    An `index` is a table of phrases that always get their code.
    Ctrl-C saves a checkpoint for `resume`, and then raises KeyboardInterrupt.
    """
    request = TrainRequest(
        data=data,
        dev=dev,
        test=test,
        unlabelled=unlabelled,
        pool=pool,
        index=index,
        taxonomy=Path(taxonomy) if isinstance(taxonomy, str) else taxonomy,
        options=options or ReadOptions(),
        settings=settings or Settings(),
        from_run=Path(from_run) if from_run else None,
    )
    return trained(request, out, overwrite)


def trained(request: TrainRequest, out: str | Path | None, overwrite: bool) -> Model:
    with unfinished_raises():
        run = training.train(request, Path(out) if out else None, overwrite, WARN)
    return load(run.folder, run.settings.device)


def pretrain(
    texts: Texts,
    out: str | Path,
    settings: Settings | None = None,
    *,
    exclude: Iterable[Texts] = (),
    options: ReadOptions | None = None,
) -> Path:
    """Adapt an encoder to unlabelled texts, for `pretrain_epochs`. Its folder then serves as `encoder`."""
    settings = settings or Settings()
    request = pretraining.PretrainRequest(
        source=texts,
        settings=settings.replacing(epochs=settings.pretrain_epochs),
        exclude=tuple(exclude),
        options=options or ReadOptions(),
    )
    with unfinished_raises():
        return pretraining.pretrain(request, Path(out), WARN).folder


def resume(run: str | Path, device: str | None = None) -> Model:
    """Go on with a run that was stopped or failed, and load its best model."""
    with unfinished_raises():
        finished = training.resume(run, device, WARN)
    return load(finished.folder, device or finished.settings.device)


def doctor() -> Machine:
    """This machine's devices, each tried with a tiny model."""
    machine = examining.doctor(examining.DoctorRequest(), WARN)
    return machine.model_copy(update={"problems": [*map(for_python, machine.problems)]})
