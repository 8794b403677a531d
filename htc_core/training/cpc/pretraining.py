"""A pre-training job: its steps, its held-out curves and its saved encoder."""

import shutil

import numpy as np
import torch

from htc_core.datasets.sentences import MOST_SENTENCES
from htc_core.encoders.tokens import Tokens
from htc_core.model.cpc import CPC, Forecasts
from htc_core.runs.pretraining import Example, Pretraining
from htc_core.storage import atomic
from htc_core.training.checkpoints import Checkpoint, Checkpoints
from htc_core.training.cpc.steps import Briefing, CpcStepper, build_cpc
from htc_core.training.process_group import ProcessGroup
from htc_core.training.progress import Progress

_HELD_OUT = (4, 64)  # the fewest and the most; between them, a twentieth of the documents
_MEASUREMENTS = 8


def pretrain(job: Pretraining, group: ProcessGroup, progress: Progress) -> None:
    """From wherever the job stands, until its folder holds the encoder."""
    settings, documents = job.plan.settings, job.documents()
    order = np.random.default_rng(settings.seed).permutation(len(documents))
    held_out, train = (
        [documents[i] for i in part] for part in np.split(order, [np.clip(len(order) // 20, *_HELD_OUT)])
    )
    model = build_cpc(settings, group.device)
    tokens = [model.encoder.tokenizer(document[:MOST_SENTENCES]) for document in held_out]
    progress.records = job
    checkpoints = Checkpoints(model, progress)
    briefing = group.share(Briefing(settings, train, checkpoints.restore() or Checkpoint("pretraining", 0)))
    stepper = CpcStepper(model, briefing, group)

    def measure() -> None:
        progress.log("pretraining", stepper.step, **held_out_scores(_guess(model, tokens)))

    if not progress.points:
        measure()
    while (before := stepper.step) < stepper.steps:
        progress.advance("pretraining", before / stepper.steps)
        checkpoints.pause_point(stepper.state)
        (loss,) = stepper.lead(progress)
        progress.log("pretraining", stepper.step, loss=loss)
        if _MEASUREMENTS * before // stepper.steps < _MEASUREMENTS * stepper.step // stepper.steps:
            measure()
    group.share(0)
    _save(job, model, _example(held_out, _guess(model, tokens)))
    progress.records = progress.run


@torch.no_grad()
def _guess(model: CPC, documents: list[list[Tokens]]) -> list[Forecasts]:
    """All held-out documents are one batch, which the leader scores alone."""
    return model.eval()(documents, together=False)


def held_out_scores(steps: list[Forecasts]) -> dict[str, float]:
    scores = {}
    for ahead, guesses in enumerate(steps, 1):
        if len(guesses.loss):
            scores[f"accuracy_{ahead}"] = float((guesses.rank == 1).float().mean())
            scores[f"bound_{ahead}"] = float(guesses.bound)
    return scores | {"ceiling": float(steps[0].candidates.log().mean())}


def _example(documents: list[list[str]], steps: list[Forecasts]) -> Example:
    """The first document, whose guesses come first at each step ahead."""
    sentences = documents[0][:MOST_SENTENCES]
    ranks = [
        guesses.rank[: max(0, len(sentences) - ahead)].tolist() for ahead, guesses in enumerate(steps, 1)
    ]
    return Example(sentences=sentences, ranks=ranks, candidates=int(steps[0].candidates[0]))


def _save(job: Pretraining, model: CPC, example: Example) -> None:
    """config.json arrives last, so the folder never passes for an encoder too soon."""
    staging = job.folder / "encoder.new"
    model.encoder.save(staging)
    for file in sorted(staging.iterdir(), key=lambda file: file.name == "config.json"):
        atomic.sync(file)
        file.replace(job.folder / file.name)
    shutil.rmtree(staging)
    job.write_record(job.example_file, example)
    job.checkpoint_file.unlink(missing_ok=True)
    job.sentences_file.unlink()
