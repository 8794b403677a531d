"""Finding likely wrong training labels, deciding on them, and training on the mended data."""

from dataclasses import replace

from pydantic import Field

from htc_core.domain.documents import Dataset, Document
from htc_core.domain.errors import UserError
from htc_core.domain.progress import Listener
from htc_core.domain.taxonomy import LabelPath, Taxonomy
from htc_core.evaluation.review import Review
from htc_core.runs import layout, lineage
from htc_core.runs.pretraining import Pretraining
from htc_core.runs.run import Run
from htc_core.runs.workspace import Workspace
from htc_core.services.open_run import OpenRun
from htc_core.services.requests import Request
from htc_core.services.train.planning import TrainRequest


class DecideRequest(Request):
    """Documents go by their number in the training split, from 1."""

    correct: dict[int, tuple[LabelPath, ...]] = Field(default_factory=dict)
    accept: tuple[int, ...] = ()
    skip: tuple[int, ...] = ()
    undo: tuple[int, ...] = ()


def open_review(model: OpenRun, listener: Listener) -> Review:
    """The first call works the queue out, and stores it."""
    if not model.run.manifest.data.documents["train"]:
        raise UserError(f"The run {model.run.name!r} has no labelled texts to review. Train it with some.")
    review = Review(model.run)
    if not (file := model.run.folder / layout.SUSPECTS).exists():
        predictor = model.predictor()
        from htc_core.evaluation.suspects import find_suspects

        found = find_suspects(
            model.run, predictor, listener.tick("Judging each label by the other documents")
        )
        model.store(file, found, listener)
        review.suspects = found.suspects
    return review


def decide(review: Review, request: DecideRequest, workspace: Workspace) -> None:
    workspace.require_writable()
    for number, paths in request.correct.items():
        review.correct(number, paths)
    for action, numbers in (
        (review.accept, request.accept),
        (review.skip, request.skip),
        (review.undo, request.undo),
    ):
        for number in numbers:
            action(number)


def mended_request(run: Run, listener: Listener) -> TrainRequest:
    """With the same settings, tree and held-out splits, so that the two runs can be compared."""
    manifest, adapted, parent = run.manifest, Pretraining.within(run), lineage.find_parent(run)

    def dataset(name: str, documents: list[Document]) -> Dataset:
        return Dataset(name, documents, Taxonomy(path for document in documents for path in document.labels))

    if manifest.started_from and not (parent and parent.has_model):
        listener.warn(
            f"The run that {run.name} started from is gone, so this one starts from the encoder alone."
        )
        parent = None
    data, test = dataset(f"{run.name}-mended.jsonl", Review(run).corrected()), run.documents("test")
    tree = run.taxonomy
    return TrainRequest(
        data=replace(
            data, taxonomy=tree.extended(data.taxonomy), given_taxonomy=tree, options=manifest.data.options
        ),
        dev=dataset("The dev split", dev) if (dev := run.documents("dev")) else None,
        pool=dataset("The pool", [*map(Document, pool)]) if (pool := run.pool()) else None,
        test=dataset("The test split", test) if test else None,
        settings=manifest.settings.replacing(encoder=str(adapted.folder))
        if adapted.has_encoder
        else manifest.settings,
        from_run=parent.folder if parent else None,
    )
