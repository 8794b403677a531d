"""Training a run folder, from wherever it stands."""

from htc_core.data.vocabulary import EncoderShape
from htc_core.explain.similar import save_vectors
from htc_core.inference.storage import ENCODER
from htc_core.model.encoder import load_encoder
from htc_core.runs.folder import Run
from htc_core.training import joint
from htc_core.training.building import build_model, earlier_run, inherit
from htc_core.training.checkpoints import Checkpoint, Checkpoints
from htc_core.training.cost import plan_seconds
from htc_core.training.examples import Examples
from htc_core.training.progress import Progress
from htc_core.training.selection import Selection
from htc_core.training.team import Team, assemble
from htc_core.training.warm_start import WarmStart


def fit(run: Run, team: Team, progress: Progress) -> None:
    """Train until the run's best model is final."""
    settings, splits = run.manifest.settings, run.splits()
    progress.set(state="training", phase="loading", detail="")
    # A checkpoint holds every weight that trains. The frozen ones are the same in any saved encoder.
    source = run if run.has_model and run.checkpoint_file.exists() else earlier_run(run)
    encoder = load_encoder(settings, source.model_folder / ENCODER if source else None)
    examples = Examples(splits.train, splits.taxonomy, encoder.tokenizer)
    model = build_model(encoder, splits.taxonomy, examples, settings)
    if source and source is not run:
        inherit(model, splits.taxonomy, source)
    model.to(team.device)

    shape = EncoderShape.from_config(encoder.transformer.config.to_dict())
    progress.start_clock(plan_seconds(settings, shape, examples.lengths, splits, team.device, team.size))
    checkpoints = Checkpoints(model, progress)
    selection = Selection(model, splits, progress)
    start = checkpoints.restore()
    if start is None or start.phase in ("generator", "reading"):
        if settings.aligned:
            vectors = WarmStart(model, examples, progress, checkpoints).run(start)
            selection.consider("head", 0, 0, lambda share: progress.advance("head", 0.5 + share / 2))
            save_vectors(run, vectors.numpy())  # they go with this model, should a later one be better
        checkpoints.save(start := Checkpoint("joint", 0))
    if start.phase == "joint" and settings.epochs:
        team.share((settings, splits.taxonomy, splits.train, start))
        joint.lead(joint.Stepper(model, examples, team, start), selection, progress, checkpoints)
    checkpoints.save(Checkpoint("results", 0))


def follow(device: str) -> None:
    """The part of every process but the first: help with the joint steps, and touch no run folder."""
    with assemble(device) as team:
        if not (briefing := team.share()):
            return
        settings, taxonomy, documents, start = briefing
        encoder = load_encoder(settings)
        examples = Examples(documents, taxonomy, encoder.tokenizer)
        model = build_model(encoder, taxonomy, examples, settings).to(team.device)
        joint.follow(joint.Stepper(model, examples, team, start))  # which copies the leader's weights
