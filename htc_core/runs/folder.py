"""A run folder: the only truth about a model and about the job that trains it."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from htc_core.data.documents import Document
from htc_core.data.splits import SplitName, Splits
from htc_core.errors import UserError
from htc_core.runs import files
from htc_core.runs.job import Job
from htc_core.runs.records import FORMAT_VERSION, Keywords, LabelKeywords, Manifest, ModelCard
from htc_core.taxonomy import LabelPath, Taxonomy

MANIFEST = "manifest.json"
TASKS = "tasks"

Record = TypeVar("Record", bound=BaseModel)


class Run(Job):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.checkpoint_file = folder / "checkpoint.safetensors"
        self.predictions_file = folder / "predictions.jsonl"
        self.keywords_file = folder / "keywords.json"
        self._metrics_file = folder / "metrics.jsonl"

    @cached_property
    def manifest(self) -> Manifest:
        with self.reading(MANIFEST):
            stored = json.loads((self.folder / MANIFEST).read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise UserError(
                    f"The run {self.name!r} has format {stored['format_version']}, newer than this release's "
                    f"{FORMAT_VERSION}. Upgrade HTC Lens to open it."
                )
            return Manifest.model_validate(stored)

    @cached_property
    def taxonomy(self) -> Taxonomy:
        with self.reading("taxonomy.json"):
            return Taxonomy.from_json(json.loads((self.folder / "taxonomy.json").read_bytes()))

    def documents(self, split: SplitName) -> list[Document]:
        with self.reading(f"{split} split"):
            rows = files.read_lines(self.folder / "splits" / f"{split}.jsonl")
            if len(rows) != self.manifest.data.documents[split]:
                raise ValueError("documents are missing")
            return [Document.from_json(row) for row in rows]

    def splits(self) -> Splits:
        return Splits(self.documents("train"), self.documents("dev"), self.documents("test"), self.taxonomy)

    # The curves

    def metrics(self) -> list[dict[str, Any]]:
        """The curves' points. A line that is still being written is left out."""
        with self.reading("metrics.jsonl"):
            if not self._metrics_file.exists():
                return []
            return [json.loads(line) for line in self._metrics_file.read_bytes().split(b"\n")[:-1]]

    def append_metrics(self, point: dict[str, Any]) -> None:
        with self._metrics_file.open("a", encoding="utf-8") as file:
            file.write(files.json_line(point))

    def cut_metrics(self, points: int) -> None:
        kept = self._metrics_file.read_bytes().split(b"\n")[:-1][:points] if points else []
        files.write_text(self._metrics_file, "".join(f"{line.decode()}\n" for line in kept))

    # The best model, and what was worked out from it

    @property
    def model_folder(self) -> Path:
        current, previous = self.folder / "model", self.folder / "model.previous"
        return previous if previous.is_dir() and not current.is_dir() else current

    @property
    def has_model(self) -> bool:
        return self.model_folder.is_dir()

    @contextmanager
    def replacing_model(self) -> Iterator[Path]:
        """A folder to save into. At every moment the run has one whole model, the old or the new."""
        current, previous, new = (self.folder / name for name in ("model", "model.previous", "model.new"))
        shutil.rmtree(new, ignore_errors=True)
        new.mkdir()
        try:
            yield new
            for file in filter(Path.is_file, new.rglob("*")):
                files.sync(file)
            self.predictions_file.unlink(missing_ok=True)
            if current.is_dir():
                shutil.rmtree(previous, ignore_errors=True)
                current.rename(previous)
            new.rename(current)
            shutil.rmtree(previous, ignore_errors=True)
        finally:
            shutil.rmtree(new, ignore_errors=True)

    def require_model(self) -> None:
        if not self.has_model:
            status = self.status()
            remedy = "Wait for it" if status.active else f"Continue it with htc resume {self.folder}"
            raise UserError(f"The run {self.name!r} has no trained model (it is {status.state}). {remedy}.")

    def model_card(self) -> ModelCard:
        self.require_model()
        with self.reading("model/card.json"):
            return ModelCard.model_validate_json((self.model_folder / "card.json").read_bytes())

    @property
    def has_results(self) -> bool:
        """Whether the dashboard can show the run. The predictions are written last."""
        return self.predictions_file.exists()

    def read_record(self, file: Path, kind: type[Record]) -> Record | None:
        """None where it has not been worked out yet."""
        with self.reading(file.name):
            return kind.model_validate_json(file.read_bytes()) if file.exists() else None

    def write_record(self, file: Path, record: BaseModel) -> None:
        files.write_text(file, record.model_dump_json())

    def keywords(self) -> dict[LabelPath, LabelKeywords]:
        with self.reading("keywords.json"):
            return {
                label.path: label
                for label in Keywords.model_validate_json(self.keywords_file.read_bytes()).labels
            }
