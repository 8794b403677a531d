"""A run as the pages see it, read once and shared by all visitors."""

import threading
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import streamlit as st

from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath
from htc_core.evaluation.predicted_documents import (
    PredictedDocuments,
    held_out_predictions,
    nothing_to_score,
    saved_predictions,
    unlearned,
)
from htc_core.evaluation.report import Evaluation, evaluate
from htc_core.runs.layout import BASELINE
from htc_core.runs.run import Run
from htc_core.runs.tasks import Task
from htc_core.services.inspect.inspected_run import InspectedRun
from htc_core.services.open_run import OpenRun
from htc_core.ui.shell import frame
from htc_core.ui.widgets.colours import GREY, label_colours

if TYPE_CHECKING:
    from htc_core.inference.predictor import Predictor

IMPORTING = threading.Lock()  # torch and transformers do not survive being imported by two threads at once


class RunView(InspectedRun):
    def __init__(self, run: Run) -> None:
        self.notices = frame.Notices()
        # On the CPU, to leave GPUs to jobs.
        super().__init__(run, OpenRun(run, "cpu", self.notices) if run.has_results else None)
        self._colours = label_colours(self.taxonomy)
        self._predictor: Predictor | None = None

    def _outdated(self) -> NoReturn:
        st.rerun()

    def colour(self, label: LabelPath) -> str:
        return self._colours.get(label, GREY)

    def about(self, label: LabelPath) -> list[str]:
        """Lines for a tooltip."""
        f1 = self.f1(label)
        lines = [
            self.taxonomy.names.full(label),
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
                self._predictor = super().predictor()
        return self._predictor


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
    run = _view.run
    sample = saved_predictions(run, _task.folder) if _task else held_out_predictions(run)
    classified = _task and _task.order.command == "predict"  # then every row is shown, and none is scored
    if not (classified or (sample := unlearned(run, sample)).documents):
        raise nothing_to_score(run)
    return Scored(_view, _task, sample)
