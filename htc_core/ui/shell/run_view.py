"""A run as the pages see it, read once and shared by all visitors."""

import threading
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

from htc_core.datasets.splits import SplitName
from htc_core.domain.documents import Document
from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath, show_path
from htc_core.evaluation import label_health
from htc_core.evaluation.predicted_documents import (
    PredictedDocuments,
    held_out_predictions,
    saved_predictions,
)
from htc_core.evaluation.report import Evaluation, evaluate
from htc_core.inference.vectors import has_vectors, load_vectors
from htc_core.runs.layout import BASELINE
from htc_core.runs.records import LabelKeywords, ModelCard
from htc_core.runs.run import Run
from htc_core.runs.tasks import Task
from htc_core.scoring.metrics import f1_scores
from htc_core.services.open_run import OpenRun
from htc_core.ui.shell import frame
from htc_core.ui.widgets.colours import GREY, label_colours
from htc_core.ui.widgets.legend import distinct_names

if TYPE_CHECKING:
    from htc_core.explain.report import DocumentReport
    from htc_core.inference.predictor import Predictor

IMPORTING = threading.Lock()  # torch and transformers do not survive being imported by two threads at once


class RunView:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.name = run.name
        self.settings = run.manifest.settings
        self.taxonomy = run.taxonomy
        self.held_out = run.manifest.data.held_out
        self.ready = run.has_results  # until then there is only the tree
        self.notices = frame.Notices()
        # On the CPU, to leave GPUs to jobs.
        self._model = OpenRun(run, "cpu", self.notices) if self.ready else None
        self._colours = label_colours(self.taxonomy)
        self._documents: dict[SplitName, list[Document]] = {}
        self._predictor: Predictor | None = None
        self.report = lru_cache(16)(self._report)  # so that a click does not run the encoder again
        self.members = lru_cache(self._members)
        self.label_map = lru_cache(8)(self._label_map)

    def colour(self, label: LabelPath) -> str:
        return self._colours.get(label, GREY)

    def short_name(self, label: LabelPath) -> str:
        """With its code, or as many ancestors as set it apart from every other label of the tree."""
        return show_path(distinct_names([label, *self._named.get(label[-1], ())], self.taxonomy.codes)[label])

    @cached_property
    def _named(self) -> dict[str, list[LabelPath]]:
        named = defaultdict(list)
        for label in self.taxonomy:
            named[label[-1]].append(label)
        return named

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
        found = self.model.stored(lambda _: held_out_predictions(self.run))  # whose tree is read already
        return found or st.rerun()  # training has saved another model

    @cached_property
    def _label_f1(self) -> dict[LabelPath, float]:
        return f1_scores(self.sample.gold, self.sample.predicted).by_label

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
    def health(self) -> label_health.Health:
        members = self.members("train")
        compared = members and has_vectors(self.run)
        return label_health.Health(
            label_health.mix_ups(self.sample.gold, self.sample.predicted),
            label_health.misplaced(self.taxonomy, members, self.vectors) if compared else [],
            label_health.sparse(self.taxonomy, members, self.missed),
            label_health.shortcuts(self.taxonomy, self.keywords, self.sample) if self.settings.votes else [],
        )

    def about(self, label: LabelPath) -> list[str]:
        """Lines for a tooltip."""
        f1, code = self.f1(label), self.taxonomy.codes.get(label)
        lines = [
            show_path(label) + (f" ({code})" if code else ""),
            count(self.training_counts[label], "training document"),
            "" if f1 is None else f"F1 {f1:.2f}, on {self.held_out_counts[label]:,} held out",
        ]
        return [line for line in lines if line]

    @property
    def loaded(self) -> bool:
        return self._predictor is not None

    def predictor(self) -> "Predictor":
        """Slow the first time, so pages draw all else before they ask."""
        if self._predictor is None:
            with st.spinner("Loading the model…"), IMPORTING:
                self._predictor = self.model.predictor()
        return self._predictor

    def _report(self, document: Document) -> "DocumentReport":
        predictor = self.predictor()
        from htc_core.explain.report import DocumentReport

        return DocumentReport(predictor, document)

    def _label_map(self, labels: tuple[LabelPath, ...]) -> np.ndarray:
        predictor = self.predictor()
        from htc_core.explain.label_map import label_map

        return label_map(predictor, labels)


@dataclass
class Scored:
    """The held-out split, or a task's file, with the model's predictions."""

    view: RunView
    task: Task | None
    sample: PredictedDocuments

    @cached_property
    def result(self) -> Evaluation:
        return evaluate(self.view.run, self.view.card, self.sample)


def open_view(run: Run) -> RunView:
    return _cached_view(str(run.folder), run.manifest.id, run.model_id if run.has_results else None)


@st.cache_resource(max_entries=3, show_spinner=False)
def _cached_view(folder: str, run_id: str, model_id: str | None) -> RunView:
    return RunView(Run(Path(folder)))


def open_scored(view: RunView, task: Task | None) -> Scored:
    folder = task.folder if task else view.run.folder
    return _cached_scored(view, task, str(folder), view.card.id, (folder / BASELINE).exists())


@st.cache_resource(max_entries=3, show_spinner=False)
def _cached_scored(_view: RunView, _task: Task | None, folder: str, model_id: str, baseline: bool) -> Scored:
    return Scored(
        _view, _task, saved_predictions(_view.run, _task.folder) if _task else held_out_predictions(_view.run)
    )
