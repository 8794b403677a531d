"""What can be told of a run's labels and documents. Each part is worked out once, when it is asked for."""

from collections import Counter
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple, NoReturn

import numpy as np

from htc_core.datasets.splits import SplitName
from htc_core.domain.documents import Document
from htc_core.domain.errors import UserError
from htc_core.domain.taxonomy import LabelPath
from htc_core.evaluation import label_health
from htc_core.evaluation.predicted_documents import (
    PredictedDocuments,
    held_out_predictions,
    unlearned,
)
from htc_core.inference.vectors import has_vectors, load_vectors
from htc_core.runs.records import LabelKeywords, ModelCard
from htc_core.runs.run import Run
from htc_core.scoring.metrics import f1_scores
from htc_core.services.open_run import OpenRun

if TYPE_CHECKING:
    from htc_core.explain.report import DocumentReport
    from htc_core.inference.predictor import Predictor

WEAK_F1 = 0.8
ENOUGH_HELD_OUT = 3  # documents, for a label's F1 to mean something


class LabelSummary(NamedTuple):
    path: LabelPath
    code: str | None
    training_documents: int  # its descendants' included
    held_out_documents: int
    f1: float | None  # None where no held-out document has the label or is given it
    keywords: list[str]
    position: tuple[float, float] | None  # on a map of the graph encoder's vectors


class InspectedRun:
    def __init__(self, run: Run, model: OpenRun | None) -> None:
        """Without a `model`, which a run gets with its results, there are only the tree and the documents."""
        self.run, self._model = run, model
        self.name, self.settings, self.taxonomy = run.name, run.settings, run.taxonomy
        self.held_out = run.manifest.data.held_out
        self.ready = model is not None
        self._documents: dict[SplitName, list[Document]] = {}
        self.report = lru_cache(16)(self._report)  # so that a second look does not run the encoder again
        self.members = lru_cache(self._members)
        self.label_map = lru_cache(8)(self._label_map)

    @classmethod
    def of(cls, model: OpenRun) -> "InspectedRun":
        model.run.require_results()
        return cls(model.run, model)

    def documents(self, split: SplitName) -> list[Document]:
        if split not in self._documents:
            self._documents[split] = self.run.documents(split)
        return self._documents[split]

    @property
    def model(self) -> OpenRun:
        assert self._model, "only a run that is ready has one"
        return self._model

    @property
    def card(self) -> ModelCard:
        return self.model.card

    @cached_property
    def sample(self) -> PredictedDocuments:
        """The held-out documents with their predictions."""
        found = self.model.stored(lambda _: held_out_predictions(self.run))  # whose tree is read already
        return found or self._outdated()

    def _outdated(self) -> NoReturn:
        raise UserError(f"The run {self.name!r} has saved another model since it was opened. Open it again.")

    @cached_property
    def _label_f1(self) -> dict[LabelPath, float]:
        checked = self.run.manifest.data.learned is not None and self.held_out != "train"
        scored = self.sample if checked else unlearned(self.run, self.sample)  # seconds for a large run
        return f1_scores(scored.gold, scored.predicted).by_label

    def f1(self, label: LabelPath) -> float | None:
        return self._label_f1.get(label) if self.ready else None

    @cached_property
    def training_counts(self) -> Counter[LabelPath]:
        return self._counts("train")

    @cached_property
    def held_out_counts(self) -> Counter[LabelPath]:
        return self._counts(self.held_out)

    def _counts(self, split: SplitName) -> Counter[LabelPath]:
        return Counter({label: len(documents) for label, documents in self.members(split).items()})

    @cached_property
    def keywords(self) -> dict[LabelPath, LabelKeywords]:
        return self.run.keywords()

    @cached_property
    def vectors(self) -> np.ndarray:
        return load_vectors(self.run)

    def _members(self, split: SplitName) -> label_health.Members:
        return label_health.members_of(self.documents(split))

    @cached_property
    def missed(self) -> label_health.Members:
        return label_health.missed(self.sample.gold, self.sample.predicted)

    @cached_property
    def health(self) -> label_health.LabelHealth:
        members = self.members("train")
        compared = members and has_vectors(self.run)
        return label_health.LabelHealth(
            label_health.mix_ups(self.sample.gold, self.sample.predicted),
            label_health.misplaced(self.taxonomy, members, self.vectors) if compared else [],
            label_health.sparse(self.taxonomy, members, self.missed),
            label_health.shortcuts(self.taxonomy, self.keywords, self.sample) if self.settings.votes else [],
        )

    @cached_property
    def weakest(self) -> list[LabelPath]:
        """Weak leaves, by F1. One with a document or two to be judged on comes after the others."""
        sizes, tree = self.held_out_counts, self.taxonomy
        scores = self._label_f1
        leaves = (label for label in sizes if label in tree and not tree.children(label))
        weak = (label for label in leaves if scores.get(label, 1) < WEAK_F1)
        return sorted(
            weak, key=lambda label: (sizes[label] < ENOUGH_HELD_OUT, scores[label], -sizes[label], label)
        )

    def labels(self, positions: bool = False) -> list[LabelSummary]:
        """In the tree's order."""
        paths = self.taxonomy.paths
        places = [(x, y) for x, y in self.label_map(paths).tolist()] if positions else [None] * len(paths)
        return [
            LabelSummary(
                path,
                self.taxonomy.codes.get(path),
                self.training_counts[path],
                self.held_out_counts[path],
                self.f1(path),
                [keyword.word for keyword in self.keywords[path].keywords] if path in self.keywords else [],
                place,
            )
            for path, place in zip(paths, places, strict=True)
        ]

    def predictor(self) -> "Predictor":
        return self.model.predictor()

    def _report(self, document: Document) -> "DocumentReport":
        predictor = self.predictor()
        from htc_core.explain.report import DocumentReport

        return DocumentReport(predictor, document)

    def _label_map(self, labels: tuple[LabelPath, ...]) -> np.ndarray:
        predictor = self.predictor()
        from htc_core.explain.label_map import label_map

        return label_map(predictor, labels)
