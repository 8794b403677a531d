"""What can be told of a run's labels and documents. Each part is worked out once, when it is asked for."""

from collections import Counter
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple, NoReturn

import numpy as np

from htc_core.datasets.splits import SplitName
from htc_core.domain.documents import Document
from htc_core.domain.errors import UserError, count
from htc_core.domain.taxonomy import LabelPath, Taxonomy, is_within, show_path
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

MOST_COMPARED = 800  # labels, among which alike pairs are sought
_PAIRS = 24


class LabelSummary(NamedTuple):
    path: LabelPath
    code: str | None
    training_documents: int  # its descendants' included
    held_out_documents: int
    f1: float | None  # None where no held-out document has the label or is given it
    keywords: list[str]
    position: tuple[float, float] | None  # on a map of the graph encoder's vectors


class AlikePair(NamedTuple):
    """Two labels of different branches that attend to each other."""

    label: LabelPath
    other: LabelPath
    attention: float  # the mean of the two directions
    prior: float  # what the tree's shape alone would give
    keywords: list[str]  # that both keep
    confused: int  # held-out documents of one that were given the other
    among: int  # the held-out documents of either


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
        self.alike = lru_cache(32)(self._alike)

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
    def mistakes(self) -> label_health.Mistakes:
        return label_health.Mistakes(self.sample.gold, self.sample.predicted)

    @cached_property
    def health(self) -> label_health.LabelHealth:
        members = self.members("train")
        compared = members and has_vectors(self.run)
        return label_health.LabelHealth(
            label_health.mix_ups(self.sample.gold, self.sample.predicted),
            label_health.misplaced(self.taxonomy, members, self.vectors) if compared else [],
            label_health.sparse(self.taxonomy, members, self.mistakes.missed),
            label_health.shortcuts(self.taxonomy, self.keywords, self.sample) if self.settings.votes else [],
            self.mistakes.weak(self.taxonomy, self._label_f1),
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
                self._words(path),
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

    def compared(self, branch: LabelPath) -> Taxonomy:
        """The labels under a branch, with their ancestors. Of too many, those with the most documents."""
        within = [label for label in self.taxonomy if is_within(label, branch)]
        return Taxonomy(
            sorted(within, key=lambda one: (-self.training_counts[one], len(one)))[:MOST_COMPARED]
        )

    def _alike(self, branch: LabelPath = (), head: int | None = None) -> list[AlikePair]:
        """The strongest first, between the branches under `branch`. Heads count from 1."""
        if not self.settings.has_generator or self.settings.graph_encoder != "graphormer":
            raise UserError(f"The run {self.name!r} has no Graphormer. Choose one that has.")
        if branch and branch not in self.taxonomy:
            raise UserError(f"The run {self.name!r} has no label {show_path(branch)!r}. Check its path.")
        predictor = self.predictor()
        if head is not None and not 1 <= head <= (heads := predictor.model.graphormer.heads):
            raise UserError(f"The Graphormer has {count(heads, 'head')}. Choose one of them.")
        from htc_core.explain.attention import strongest_pairs

        labels = [label for label in self.compared(branch) if len(label) > len(branch)]
        held_out, pairs = self.members(self.held_out), []
        strongest = strongest_pairs(predictor, labels, len(branch), head and head - 1, _PAIRS)
        for one, other, attention, prior in strongest:
            shared = [word for word in self._words(one) if word in self._words(other)]
            among = len({*held_out.get(one, ()), *held_out.get(other, ())})
            confused = len(self.mistakes.between(one, other))
            pairs.append(AlikePair(one, other, attention, prior, shared, confused, among))
        return pairs

    def _words(self, label: LabelPath) -> list[str]:
        return [keyword.word for keyword in self.keywords[label].keywords] if label in self.keywords else []

    def _label_map(self, labels: tuple[LabelPath, ...]) -> np.ndarray:
        predictor = self.predictor()
        from htc_core.explain.label_map import label_map

        return label_map(predictor, labels)
