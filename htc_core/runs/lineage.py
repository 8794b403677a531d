"""What a run has from the runs that it descends from: texts that they learned, labels, and weights."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from htc_core.datasets.fingerprints import SeenTexts
from htc_core.datasets.splits import History
from htc_core.domain.errors import UserError
from htc_core.domain.taxonomy import Taxonomy
from htc_core.runs import layout, migrations
from htc_core.runs.records import Lineage
from htc_core.runs.run import Run
from htc_core.runs.workspace import Workspace


def descent(parent: Run, taxonomy: Taxonomy, learned: SeenTexts) -> Lineage:
    return Lineage(
        parent=parent.name,
        parent_id=parent.manifest.id,
        carried=[path for path in taxonomy if path in parent.taxonomy],
        added=[path for path in taxonomy if path not in parent.taxonomy],
        dropped=[path for path in parent.taxonomy if path not in taxonomy],
        learned=learned.to_stored(),
    )


def _stored(run: Run) -> Lineage | None:
    with run.reading(layout.LINEAGE):
        return migrations.read_lineage(run.folder, run.manifest)


def find_parent(run: Run) -> Run | None:
    """Under whatever name it has now."""
    if not (stored := _stored(run)):
        return None
    place = Path(run.manifest.started_from or "")
    homes = dict.fromkeys([place.parent, run.folder.resolve().parent, Workspace().home])
    for other in (Run(place), *(found for home in homes for found in Workspace(home).runs())):
        with suppress(UserError):
            if other.manifest.id == stored.parent_id:
                return other
    return None


def learned_texts(run: Run, cross_validated: bool = False) -> SeenTexts:
    """What the run or an ancestor learned, or has in its index. One that is gone has left fingerprints.

    Predictions that are `cross_validated` come from fits that had not learned the run's own.
    """
    documents, stored = [] if cross_validated else run.documents("train"), _stored(run)
    texts = [*(document.text for document in documents), *run.index.texts]
    with suppress(UserError):  # a damaged ancestor counts as gone
        if (parent := find_parent(run)) and parent.manifest.created < run.manifest.created:
            texts += learned_texts(parent).texts
    return SeenTexts(texts, frozenset(stored.learned if stored else ()))


def history(parent: Run) -> History:
    return History(parent.name, learned_texts(parent), parent.documents("dev"), parent.documents("test"))


def keep_start(parent: Run, child: Run) -> None:
    """The child's own copy of the weights that it starts from, until it has finished."""

    def link(source: str | Path, target: str | Path) -> None:
        try:
            os.link(source, target)
        except OSError:  # another disk, or one without links
            shutil.copyfile(source, target)

    def copy(steady: Run) -> None:
        shutil.rmtree(start := child.folder / layout.START, ignore_errors=True)
        steady.require_model()
        shutil.copytree(steady.model_folder, start / layout.MODEL, copy_function=link)
        shutil.copyfile(steady.folder / layout.TAXONOMY, start / layout.TAXONOMY)
        child.write_record(start / layout.MANIFEST, steady.manifest)

    parent.steadily(copy)


def start_of(run: Run) -> Run | None:
    """The model that a run's training begins with, if any."""
    if run.manifest.started_from is None:
        return None
    copy = Run(run.folder / layout.START, run.name)
    if not (start := copy if copy.exists else find_parent(run)):
        raise UserError(
            f"The run to start from, {run.manifest.started_from}, is gone. Put it back, or train anew."
        )
    return start
