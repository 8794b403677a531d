"""Training a run's ablations over several seeds, on that run's own splits."""

from datetime import UTC, datetime

from htc_core.domain.errors import Stopped, UserError
from htc_core.domain.messages import argument, setting
from htc_core.domain.progress import Listener, Tick, part
from htc_core.domain.settings import Settings
from htc_core.evaluation.ablations import Variant, same_model, siblings, summarise, variants
from htc_core.runs.creation import Blueprint, create
from htc_core.runs.pretraining import Pretraining
from htc_core.runs.run import Run
from htc_core.runs.workspace import Workspace, safe_name
from htc_core.services.requests import Request
from htc_core.storage import atomic
from htc_core.training.training_job import execute


class AblateRequest(Request):
    ablations: tuple[str, ...] = ()  # none for all
    seeds: int = 3


def ablate(base: Run, request: AblateRequest, listener: Listener) -> list[Variant]:
    """A whole seed at a time. A finished run is reused, and one that was interrupted goes on."""
    workspace, settings, cpc = Workspace(), base.manifest.settings, Pretraining.within(base)
    if request.seeds < 1:
        raise UserError(f"There cannot be {request.seeds} seeds. Ask for at least 1.")
    if base.manifest.started_from:
        raise UserError(
            f"{base.name} started from another run, whose parts cannot be taken out. Choose that one."
        )
    if base.manifest.data.no_score:
        raise UserError(
            f"{base.name} has no score to compare ablations by. Train it with a file in {argument('test')}."
        )
    possible = variants(settings, base.manifest.data)
    if unknown := [name for name in request.ablations if name not in possible]:
        raise UserError(
            f"{unknown[0]!r} is no ablation of {base.name}. Choose from: {', '.join(possible) or 'none'}."
        )
    if cpc.exists:
        raise UserError(
            f"{base.name} has its own pre-training. "
            f"Train a run with {setting('encoder', str(cpc.folder))}, and ablate that."
        )
    chosen = {"full": settings} | {name: possible[name] for name in request.ablations or possible}
    plan = [
        (name, variant.replacing(seed=(settings.seed + n) % 2**32))
        for n in range(request.seeds)
        for name, variant in chosen.items()
    ]
    for done, (name, wanted) in enumerate(plan):
        tick = listener.tick(f"Run {done + 1} of {len(plan)}: {name}, seed {wanted.seed}")
        _train(base, name, wanted, workspace, part(tick, done / len(plan), (done + 1) / len(plan)))
    return summarise(base, workspace)


class _Relay(Listener):
    """From one run to the whole set. A stop goes back the other way, so that the run saves a checkpoint."""

    def __init__(self, run: Run, tick: Tick) -> None:
        self._run, self._tick = run, tick

    def report(self, activity: str, share: float, seconds_left: float | None = None) -> None:
        try:
            self._tick(share)
        except Stopped:
            self._run.job.request_stop()


def _train(base: Run, name: str, settings: Settings, workspace: Workspace, tick: Tick) -> None:
    def is_it(run: Run) -> bool:
        return same_model(run.manifest.settings, settings) and run.manifest.settings.seed == settings.seed

    earlier = list(filter(is_it, siblings(base, workspace)))
    if any(run.job.status().state == "finished" for run in earlier):
        return
    free = workspace.free_name(safe_name(f"{base.name}-{name}-{settings.seed}"))
    run = earlier[0] if earlier else Run(workspace.home / free)
    with atomic.writing(run.folder):
        run.folder.mkdir(parents=True, exist_ok=True)
    with run.job.locked():
        if not earlier:
            manifest = base.manifest.model_copy(update={"settings": settings, "created": datetime.now(UTC)})
            run = create(run, Blueprint(manifest, base.splits()))
        execute(run, listener=_Relay(run, tick))
