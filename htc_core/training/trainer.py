"""Training a run folder, from wherever it stands."""

import numpy as np

from htc_core.datasets.sentences import sentences_read
from htc_core.encoders.batches import encode
from htc_core.encoders.devices import device_name, measure
from htc_core.encoders.encoder import TextEncoder, load_encoder
from htc_core.encoders.lower_states import LowerStates
from htc_core.inference.vectors import save_vectors
from htc_core.runs import layout
from htc_core.runs.lineage import start_of
from htc_core.runs.pretraining import Pretraining
from htc_core.runs.run import Run
from htc_core.training import fine_tuning
from htc_core.training.best_model import BestModel
from htc_core.training.building import build_model, inherit
from htc_core.training.checkpoints import Checkpoint, Checkpoints
from htc_core.training.cpc import pretraining, steps
from htc_core.training.examples import Examples
from htc_core.training.process_group import ProcessGroup, assemble
from htc_core.training.progress import Progress
from htc_core.training.time_estimate import plan_seconds, pretraining_seconds
from htc_core.training.warm_start import WarmStart


def fit(run: Run, group: ProcessGroup, progress: Progress) -> LowerStates | None:
    """Train until the run's best model is final. Returns what the frozen layers gave, if that was kept."""
    settings, splits, cpc = run.manifest.settings, run.splits(), Pretraining.within(run)
    progress.set(state="training", phase="loading", detail="")
    # A checkpoint holds every weight that trains. The frozen ones are the same in any saved encoder.
    source = run if run.has_model and run.job.checkpoint_file.exists() else start_of(run)
    saved = source.model_folder / layout.ENCODER if source else cpc.folder if cpc.has_encoder else None
    encoder = load_encoder(settings, saved)
    progress.set(device=_describe(encoder, group))
    examples = Examples(splits.examples, splits.taxonomy, encoder.tokenizer)
    due = cpc.exists and not cpc.has_encoder
    sentences = sentences_read(cpc.documents(), settings.pretrain_epochs) if due else 0
    lengths = np.array([len(text) for text in encoder.tokenizer(splits.sample_texts)])
    progress.start_clock(
        plan_seconds(settings, encoder.shape, lengths, splits, measure(group.device), group.size, sentences)
    )
    if due:
        pretraining.pretrain(cpc, group, progress)
        group.release()
        encoder = load_encoder(settings, cpc.folder)

    model = build_model(encoder, splits.taxonomy, examples, settings)
    model.to(group.device)
    checkpoints, warm, earlier = (
        Checkpoints(model, progress),
        None,
        start_of(run) if source is not run or not splits.dev else None,
    )
    if settings.recipe.warm_start:
        warm = WarmStart(model, splits, examples, earlier, progress, checkpoints)
    elif earlier:
        inherit(model, splits.taxonomy, earlier)
    best = BestModel(model, splits, run, progress, warm.snapshot.vote_weight if warm else 0.5)
    fine_tunes = settings.epochs > 0 and splits.trains_by_steps
    if fine_tunes and group.size == 1:
        encoder.remember([*examples.tokens, *best.tokens])
    start = checkpoints.restore()
    if start is None or start.phase in ("generator", "reading"):
        if warm:
            vectors = warm.run(start, best)
            save_vectors(run.model_folder, vectors)  # they go if a later model is better
        checkpoints.save(start := Checkpoint("joint", 0))
    if start.phase == "joint" and fine_tunes:
        if encoder.remembered and not encoder.remembered.has(examples.tokens):
            # In the warm start's batches, so that a resumed job goes on exactly.
            progress.set(phase="joint", detail="reading the texts again")
            encode(model.eval().encoder, examples.tokens, lambda _: checkpoints.pause_point(lambda: start))
        group.share((settings, encoder.own_pooling, splits.taxonomy, splits.examples, start))
        fine_tuning.lead(fine_tuning.FineTuner(model, examples, group, start), best, progress, checkpoints)
    checkpoints.save(Checkpoint("results", 0))
    return encoder.remembered


def _describe(encoder: TextEncoder, group: ProcessGroup) -> str:
    name, precision = device_name(group.device), encoder.precision(group.device)
    place = "" if group.device.type == "cpu" else f"{group.device}, "
    return name if precision == "fp32" else f"{name} ({place}{precision})"


def fit_encoder(job: Pretraining, group: ProcessGroup, progress: Progress) -> None:
    """Pre-training on its own."""
    if job.has_encoder:
        return
    settings = job.plan.settings
    progress.set(state="training", phase="loading", detail="")
    encoder = load_encoder(settings)
    progress.set(device=_describe(encoder, group))
    shape, device = encoder.shape, measure(group.device).set_for(settings.dtype, encoder.shape.width)
    del encoder
    sentences = sentences_read(job.documents(), settings.epochs)
    progress.start_clock({"pretraining": pretraining_seconds(shape, sentences, device) / group.size})
    pretraining.pretrain(job, group, progress)


def follow(device: str) -> None:
    """The part of every process but the first: help with the steps, and touch no folder.

    Making a stepper copies the leader's weights.
    """
    with assemble(device) as group:
        briefing = group.share()
        if isinstance(briefing, steps.Briefing):
            stepper = steps.CpcStepper(steps.build_cpc(briefing.settings, group.device), briefing, group)
            briefing = group.share() if stepper.follow() else None
            del stepper
            group.release()
        if briefing:
            settings, pooling, taxonomy, documents, start = briefing
            encoder = load_encoder(settings, pooling=pooling)
            examples = Examples(documents, taxonomy, encoder.tokenizer)
            model = build_model(encoder, taxonomy, examples, settings).to(group.device)
            fine_tuning.FineTuner(model, examples, group, start).follow()
