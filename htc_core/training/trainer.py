"""Training a run folder, from wherever it stands to its results."""

from htc_core.data.vocabulary import EncoderShape
from htc_core.evaluation.report import evaluate_stored
from htc_core.explain.corpus import corpus_keywords
from htc_core.inference.predictor import Predictor
from htc_core.inference.storage import ENCODER
from htc_core.model.encoder import load_encoder
from htc_core.runs import files
from htc_core.runs.folder import Run
from htc_core.runs.records import Score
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
            WarmStart(model, examples, progress, checkpoints).run(start)
            selection.consider("head", 0, 0, lambda share: progress.advance("head", 0.5 + share / 2))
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


def write_results(run: Run, device: str, progress: Progress) -> Score:
    """Store the best model's corpus keywords and held-out predictions."""
    if not run.has_results:
        progress.advance("results", 0)
        predictor = Predictor.open(run, device)
        run.write_keywords(
            corpus_keywords(
                predictor, run.documents("train"), lambda share: progress.advance("results", share / 4)
            )
        )
        held_out = run.documents(run.manifest.data.held_out)
        rows = []
        for prediction in predictor.predict(document.text for document in held_out):
            rows.append(prediction.to_json())
            progress.advance("results", 0.25 + 0.75 * len(rows) / len(held_out))
        files.write_lines(run.predictions_file, rows)
    report = evaluate_stored(run)
    return Score(micro_f1=report.micro_f1, macro_f1=report.macro_f1)
