"""From data and settings to a run folder that trains in this process."""

from dataclasses import replace
from pathlib import Path

from htc_core.data.documents import Dataset
from htc_core.data.splits import make_splits
from htc_core.errors import UserError
from htc_core.jobs.execution import execute
from htc_core.runs.creation import make_manifest, new_run
from htc_core.runs.folder import Run
from htc_core.runs.workspace import Workspace
from htc_core.settings import Settings
from htc_core.training.progress import Watcher


def train_run(
    data: Dataset,
    dev: Dataset | None,
    test: Dataset | None,
    settings: Settings,
    out: str | Path | None,
    from_run: str | Path | None = None,
    overwrite: bool = False,
    watcher: Watcher | None = None,
) -> Run:
    workspace = Workspace()
    folder = Path(out).expanduser() if out else workspace.home / workspace.free_name(data.stem)
    earlier = None if from_run is None else workspace.find(from_run)
    if earlier:
        settings = settings_from(earlier, settings)
        if earlier.folder.resolve() == folder.resolve():
            raise UserError(
                f"A run cannot replace the one it starts from, {earlier.name!r}. Choose another --out."
            )
    elif Path(settings.encoder).expanduser().is_dir():  # so that the job can go on from any folder
        settings = settings.model_copy(update={"encoder": str(Path(settings.encoder).expanduser().resolve())})
    splits = make_splits(data, dev, test, settings.seed)
    warnings = [warning for dataset in (data, dev, test) if dataset for warning in dataset.warnings]
    manifest = make_manifest(replace(data, warnings=warnings), splits, settings, earlier)
    with new_run(folder, manifest, splits, overwrite) as run:
        execute(run, watcher=watcher)
    return run


def settings_from(earlier: Run, settings: Settings) -> Settings:
    """`settings`, with the encoder of the run to start from."""
    before = earlier.manifest.settings
    if not earlier.has_model:
        raise UserError(f"The run {earlier.name!r} has no trained model to start from. Choose another.")
    if before.aligned != settings.aligned:
        raise UserError(
            f"The run {earlier.name!r} has the {before.preset} preset, whose model differs from "
            f"{settings.preset}'s. Use --preset {before.preset}."
        )
    if settings.changes().get("encoder", before.encoder) != before.encoder:
        raise UserError(f"The run {earlier.name!r} brings its own encoder. Leave --encoder out.")
    return settings.model_copy(update={"encoder": before.encoder})
