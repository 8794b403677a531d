"""A run as the pages see it, read once and shared by all visitors."""

import threading
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

from htc_core.data.documents import Document, label_counts
from htc_core.data.splits import SplitName
from htc_core.evaluation.report import Evaluation, evaluate
from htc_core.runs.folder import MANIFEST, Run
from htc_core.runs.records import Keyword
from htc_core.taxonomy import LabelPath
from htc_core.ui.colours import GREY, label_colours

if TYPE_CHECKING:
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
        self._colours = label_colours(self.taxonomy)
        self._documents: dict[SplitName, list[Document]] = {}
        self._predictor: Predictor | None = None

    def colour(self, label: LabelPath) -> str:
        return self._colours.get(label, GREY)

    def documents(self, split: SplitName) -> list[Document]:
        if split not in self._documents:
            self._documents[split] = self.run.documents(split)
        return self._documents[split]

    @cached_property
    def predicted(self) -> list[tuple[LabelPath, ...]]:
        return self.run.predicted_paths()

    def is_right(self, index: int) -> bool:
        """Whether a held-out document's predicted paths are exactly its gold ones."""
        return set(self.predicted[index]) == set(self.documents(self.held_out)[index].labels)

    @cached_property
    def evaluation(self) -> Evaluation:
        return evaluate(self.documents(self.held_out), self.predicted, self.taxonomy, self.held_out)

    def f1(self, label: LabelPath) -> float | None:
        return self.evaluation.label_f1.get(label) if self.ready else None

    @cached_property
    def training_counts(self) -> Counter[LabelPath]:
        return label_counts(self.documents("train"))

    @cached_property
    def held_out_counts(self) -> Counter[LabelPath]:
        return label_counts(self.documents(self.held_out))

    @cached_property
    def keywords(self) -> dict[LabelPath, list[Keyword]]:
        return self.run.keywords()

    def predictor(self) -> "Predictor":
        """Slow the first time, so pages draw all else before they ask. On the CPU, to leave GPUs to jobs."""
        if self._predictor is None:
            with st.spinner("Loading the model…"), IMPORTING:
                from htc_core.inference.predictor import Predictor

                self._predictor = self._predictor or Predictor.open(self.run, "cpu")
        return self._predictor

    @cached_property
    def attention(self) -> np.ndarray:
        predictor = self.predictor()
        from htc_core.explain.attention import label_attention

        return label_attention(predictor)


def open_view(run: Run) -> RunView:
    with run.reading(MANIFEST):
        changed = (run.predictions_file if run.has_results else run.folder / MANIFEST).stat().st_mtime_ns
    return _cached_view(str(run.folder), changed)


@st.cache_resource(max_entries=3, show_spinner=False)
def _cached_view(folder: str, changed: int) -> RunView:
    return RunView(Run(Path(folder)))
