"""Held-out documents' keywords, stored with the model, so that a page can show them before it has loaded."""

from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from pydantic import BaseModel

from htc_core.domain.documents import Document
from htc_core.domain.taxonomy import LabelPath
from htc_core.explain.results import Mark
from htc_core.runs.layout import FIRST_LOOK
from htc_core.runs.run import Run

if TYPE_CHECKING:
    from htc_core.inference.predictor import Predictor

_MOST_DOCUMENTS = 1500
_MOST_SCORES = 100_000_000  # characters times labels: a few seconds' work


class KeptWords(BaseModel):
    """For a document's gold labels. The other words are left out, and a mark's position skips them."""

    spans: list[tuple[int, int]]
    labels: list[LabelPath]
    scores: list[float]

    @property
    def marks(self) -> list[Mark]:
        return [Mark(place, *kept) for place, kept in enumerate(zip(self.labels, self.scores, strict=True))]


class FirstLook(BaseModel):
    documents: list[KeptWords]  # the first ones of the split


def store(run: Run, predictor: "Predictor", documents: Sequence[Document]) -> None:
    from htc_core.explain.keywords import score_documents

    kept: list[KeptWords] = []
    work = accumulate(len(document.text) * len(run.taxonomy) for document in documents[:_MOST_DOCUMENTS])
    size = max(1, sum(scores <= _MOST_SCORES for scores in work))
    for found in score_documents(predictor, documents[:size], lift=True):
        marks = found.marks(predictor.settings.gamma)
        spans = [found.spans[mark.position].tolist() for mark in marks]
        kept.append(
            KeptWords(spans=spans, labels=[m.label for m in marks], scores=[round(m.score, 3) for m in marks])
        )
    run.write_record(run.model_folder / FIRST_LOOK, FirstLook(documents=kept))


def stored(run: Run, index: int) -> KeptWords | None:
    """For a held-out document."""
    found = run.read_record(run.model_folder / FIRST_LOOK, FirstLook)
    return found.documents[index] if found and index < len(found.documents) else None
