"""Making a new run folder, before any model is loaded."""

import hashlib
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from htc_core.datasets.sentences import Corpus
from htc_core.datasets.splits import Splits
from htc_core.domain.documents import Dataset
from htc_core.domain.errors import UserError
from htc_core.domain.messages import argument, for_terminal
from htc_core.domain.settings import Settings
from htc_core.jobs.status import Status
from htc_core.runs import layout, replacement
from htc_core.runs.lineage import keep_start
from htc_core.runs.migrations import FORMAT_VERSION
from htc_core.runs.pretraining import Pretraining, pretraining_settings
from htc_core.runs.records import DataSummary, Lineage, Manifest
from htc_core.runs.run import Run
from htc_core.storage import atomic

_LIBRARIES = ("htc-lens", "torch", "transformers", "accelerate", "tokenizers", "numpy")


class Blueprint(NamedTuple):
    """All that a new run's folder is made from."""

    manifest: Manifest
    splits: Splits
    corpus: Corpus | None = None
    descent: tuple[Run, Lineage] | None = None  # the run to start from


def _fingerprint(splits: Splits) -> str:
    digest = hashlib.sha256()
    for name, documents in splits.by_name().items():
        digest.update(name.encode())
        for document in documents:
            digest.update(atomic.json_line(document.to_json()).encode())
    for text in splits.pool:
        digest.update(atomic.json_line(text).encode())
    if splits.index.texts:
        digest.update(atomic.json_line(splits.index.to_json()).encode())
    return digest.hexdigest()


def make_manifest(data: Dataset, splits: Splits, settings: Settings, started_from: Run | None) -> Manifest:
    versions = {
        package.name: package.version for name in _LIBRARIES for package in metadata.distributions(name=name)
    }
    summary = DataSummary(
        name=data.name,
        fingerprint=_fingerprint(splits),
        documents={name: len(documents) for name, documents in splits.by_name().items()},
        held_out=splits.held_out,
        pool=len(splits.pool),
        index=len(splits.index),
        guides=len(splits.index.guides),
        learned=splits.learned,
        several_paths=splits.several_paths,
        options=data.options,
        reading=data.reading,
        warnings=[*map(for_terminal, data.warnings)],
        collection=data.origin._asdict() if data.origin else None,
    )
    return Manifest(
        format_version=FORMAT_VERSION,
        created=datetime.now(UTC),
        settings=settings,
        libraries=versions,
        data=summary,
        started_from=str(started_from.folder.resolve()) if started_from else None,
    )


def require_free(folder: Path, overwrite: bool) -> None:
    """`overwrite` allows a run to be there, and never any other folder."""
    run = Run.open(folder)
    if run.exists and (folder / layout.SPLITS).is_dir():
        if not overwrite:
            raise UserError(
                f"{folder} already holds a run. "
                f"Choose another folder with {argument('out')}, or add {argument('overwrite', True)}."
            )
        return
    with atomic.writing(folder):
        names = {entry.name for entry in folder.iterdir()} if folder.exists() else set()
    # A job that died while it made the folder has left its lock, and at most what it wrote first.
    begun = (
        {layout.SPLITS, layout.TAXONOMY, layout.STATUS, layout.PRETRAINING} if layout.LOCK in names else ()
    )
    left = names.intersection(layout.LOCAL).union(begun) if begun else {layout.LAUNCH_LOCK, layout.LOG}
    if any(name not in left and not name.endswith(atomic.PARTIAL) for name in names):
        raise UserError(f"{folder} is not empty. Choose a new or empty folder with {argument('out')}.")


def create(run: Run, blueprint: Blueprint) -> Run:
    """The queued run, in a folder whose lock this process holds. It is written whole, or not at all.

    Where the folder has a model already, the new run stays in its `replacement/` until it has finished.
    """
    (manifest, splits, corpus, descent), new = blueprint, Run(run.folder / layout.REPLACEMENT, run.name)
    try:
        with atomic.writing(run.folder):
            atomic.remove(new.folder)
            (new.folder / layout.SPLITS).mkdir(parents=True)
            for name, documents in splits.by_name().items():
                atomic.write_lines(new.folder / layout.split_file(name), (d.to_json() for d in documents))
            if splits.pool:
                atomic.write_lines(new.folder / layout.POOL, ({"text": text} for text in splits.pool))
            if splits.index.texts:
                atomic.write_text(new.folder / layout.INDEX, atomic.json_line(splits.index.to_json()))
            atomic.write_text(new.folder / layout.TAXONOMY, atomic.json_line(splits.taxonomy.to_json()))
            if corpus:
                Pretraining.within(new).prepare(corpus, pretraining_settings(manifest.settings))
            if descent:
                keep_start(descent[0], new)
                new.write_record(new.folder / layout.LINEAGE, descent[1])
            new.job.write_status(Status())
            atomic.write_text(new.folder / layout.MANIFEST, manifest.model_dump_json(indent=2))  # marks a run
    except BaseException:
        atomic.remove(new.folder)
        raise
    if run.has_model:
        return new
    replacement.promote(run.job)
    return Run(run.folder)
