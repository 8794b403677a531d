"""A run folder: the only truth about a model, its data and its results."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from htc_core.datasets.coding_index import NO_INDEX, CodingIndex
from htc_core.datasets.splits import SplitName, Splits
from htc_core.domain.documents import Document
from htc_core.domain.errors import UserError
from htc_core.domain.messages import action
from htc_core.domain.prediction import Prediction
from htc_core.domain.settings import Settings
from htc_core.domain.taxonomy import LabelPath, Taxonomy
from htc_core.jobs.job import TrainingJob
from htc_core.jobs.status import Score
from htc_core.runs import layout, migrations, replacement
from htc_core.runs.records import (
    CROSS_VALIDATED,
    UNCALIBRATED,
    Keywords,
    LabelKeywords,
    Manifest,
    ModelCard,
    learned_note,
)
from htc_core.storage import atomic
from htc_core.storage.folder import RecordFolder

Result = TypeVar("Result")


class Run(RecordFolder):
    def __init__(self, folder: Path, name: str | None = None) -> None:
        super().__init__(folder, name)
        self.job = TrainingJob(folder, self.name)
        self.predictions_file = folder / layout.PREDICTIONS
        self.keywords_file = folder / layout.KEYWORDS

    @classmethod
    def open(cls, folder: Path, name: str | None = None) -> "Run":
        """What the folder holds now. A replacement that is under way, or was cut short, is finished first."""
        run = cls(folder, name)
        replacement.settle(run.job)
        return run

    @property
    def exists(self) -> bool:
        return (self.folder / layout.MANIFEST).exists()

    @cached_property
    def manifest(self) -> Manifest:
        with self.reading(layout.MANIFEST):
            stored = json.loads((self.folder / layout.MANIFEST).read_bytes())
            migrations.refuse_newer(stored, self.name)
            return migrations.read_manifest(stored, self.folder)

    @property
    def settings(self) -> Settings:
        return self.manifest.settings

    @cached_property
    def taxonomy(self) -> Taxonomy:
        with self.reading(layout.TAXONOMY):
            return Taxonomy.from_json(json.loads((self.folder / layout.TAXONOMY).read_bytes()))

    def require_unreplaced(self) -> None:
        if Run.open(self.folder, self.name).manifest.id != self.manifest.id:
            raise UserError(f"The run {self.name!r} has been replaced since it was opened. Open it again.")

    def documents(self, split: SplitName) -> list[Document]:
        self.require_unreplaced()
        with self.reading(f"{split} split"):
            rows = atomic.read_lines(self.folder / layout.split_file(split))
            if len(rows) != self.manifest.data.documents[split]:
                raise ValueError("documents are missing")
            return [Document.from_json(row) for row in rows]

    def pool(self) -> list[str]:
        """The unlabelled texts that the fast fit used."""
        if not self.manifest.data.pool:
            return []
        with self.reading("pool"):
            return [row["text"] for row in atomic.read_lines(self.folder / layout.POOL)]

    @cached_property
    def index(self) -> CodingIndex:
        if not (self.manifest.data.index or self.manifest.data.guides):
            return NO_INDEX
        with self.reading("coding index"):
            return CodingIndex.from_json(json.loads((self.folder / layout.INDEX).read_bytes()))

    def splits(self) -> Splits:
        train, dev, test = self.documents("train"), self.documents("dev"), self.documents("test")
        return Splits(
            train,
            dev,
            test,
            self.taxonomy,
            self.manifest.data.several_paths,
            pool=self.pool(),
            index=self.index,
        )

    # The best model, and what was worked out from it

    @property
    def model_folder(self) -> Path:
        current, previous = self.folder / layout.MODEL, self.folder / layout.PREVIOUS_MODEL
        return previous if previous.is_dir() and not current.is_dir() else current

    @property
    def has_model(self) -> bool:
        return self.model_folder.is_dir()

    @property
    def model_id(self) -> str | None:
        """Of the model that the folder holds at this moment. None if it has none that can be read."""
        try:
            return Run(self.folder, self.name).model_card().id
        except UserError:
            return None

    def steadily(self, read: Callable[["Run"], Result]) -> tuple[Result, str | None]:
        """What `read` makes of one model's files, with its id. It starts again if another is saved."""
        while True:
            before = (run := Run.open(self.folder, self.name)).model_id
            try:
                result = read(run)
            except UserError:
                if Run.open(self.folder).model_id == before:
                    raise
            else:
                if Run.open(self.folder).model_id == before:
                    return result, before

    @contextmanager
    def replacing_model(self) -> Iterator[Path]:
        """A folder to save into. At every moment the run has one whole model, the old or the new."""
        names = (layout.MODEL, layout.PREVIOUS_MODEL, layout.NEW_MODEL)
        current, previous, new = (self.folder / name for name in names)
        shutil.rmtree(new, ignore_errors=True)
        new.mkdir()
        try:
            yield new
            for file in filter(Path.is_file, new.rglob("*")):
                atomic.sync(file)
            atomic.remove(self.predictions_file)
            if current.is_dir():
                atomic.remove(previous)
                atomic.move(current, previous)
            atomic.move(new, current)
            shutil.rmtree(previous, ignore_errors=True)
        finally:
            shutil.rmtree(new, ignore_errors=True)

    def require_model(self) -> None:
        if not self.has_model:
            status = self.job.status()
            remedy = "Wait for it" if status.active else f"Continue it with {action('resume', self.folder)}"
            raise UserError(f"The run {self.name!r} has no trained model (it is {status.state}). {remedy}.")

    def model_card(self) -> ModelCard:
        self.require_model()
        with self.reading(f"{layout.MODEL}/{layout.CARD}"):
            stored = json.loads((self.model_folder / layout.CARD).read_bytes())
            return ModelCard.model_validate(migrations.upgrade_card(stored, lambda: self.manifest.id))

    def score(self) -> Score | None:
        """On its held-out texts, if they are enough for one."""
        return None if self.manifest.data.no_score else self.job.status().held_out

    def caveats(self) -> list[str]:
        """What to know of the model's probabilities and of its score."""
        data, caveats = self.manifest.data, []
        if not (data.documents["train"] or data.documents["dev"]):
            caveats.append(UNCALIBRATED)
        if data.learned:
            caveats.append(learned_note(data.learned, data.scored_documents))
        if data.held_out == "train" and not data.no_score:
            caveats.append(CROSS_VALIDATED)
        return caveats

    @property
    def has_results(self) -> bool:
        """Whether the dashboard can show the run. The predictions are written last."""
        return self.predictions_file.exists()

    def require_results(self) -> None:
        if not self.has_results:
            raise UserError(f"The run {self.name!r} has no results yet. Let it finish, or resume it.")

    def predictions(self) -> list[Prediction]:
        """One for each held-out document. In cross-validation, by a model that had not seen it."""
        self.require_results()
        with self.reading(layout.PREDICTIONS):
            rows = atomic.read_lines(self.predictions_file)
            if len(rows) != self.manifest.data.documents[self.manifest.data.held_out]:
                raise ValueError("predictions are missing")
            return [Prediction.from_json(row) for row in rows]

    def keywords(self) -> dict[LabelPath, LabelKeywords]:
        with self.reading(layout.KEYWORDS):
            labels = Keywords.model_validate_json(self.keywords_file.read_bytes()).labels
        return {label.path: label for label in labels}
