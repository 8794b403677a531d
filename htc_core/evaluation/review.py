"""The queue of suspect labels, and what a person decided about them. The run's splits never change."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from htc_core.domain.documents import Document
from htc_core.domain.errors import UserError
from htc_core.domain.taxonomy import LabelPath, deepest
from htc_core.files.write.result_tables import write_table
from htc_core.runs.layout import DECISIONS, DECISIONS_LOCK, SUSPECTS
from htc_core.runs.run import Run

Action = Literal["accept", "correct", "skip"]


class Suspect(BaseModel):
    document: int  # its line in the training split, from 1
    suggestion: tuple[LabelPath, ...]
    doubt: float  # from 0 to 1
    keywords: list[str]  # for the suggestion


class Suspects(BaseModel):
    suspects: list[Suspect]  # the most doubted first


class Decision(BaseModel):
    action: Action
    labels: tuple[LabelPath, ...]  # that the document has from now on


class Decisions(BaseModel):
    decisions: dict[int, Decision] = {}  # by document, the latest last


class Review:
    """Each decision is saved in the run's folder at once."""

    def __init__(self, run: Run, documents: list[Document] | None = None) -> None:
        self._run = run
        self._documents = documents or run.documents("train")
        found = run.read_record(run.folder / SUSPECTS, Suspects)
        self.suspects: list[Suspect] = found.suspects if found else []

    @property
    def decisions(self) -> dict[int, Decision]:
        return (self._run.read_record(self._run.folder / DECISIONS, Decisions) or Decisions()).decisions

    def document(self, number: int) -> Document:
        if not 1 <= number <= len(self._documents):
            raise UserError(
                f"There is no training document {number}. They go from 1 to {len(self._documents):,}."
            )
        return self._documents[number - 1]

    def accept(self, document: int) -> None:
        """Take the suggestion."""
        suggestion = next((s.suggestion for s in self.suspects if s.document == document), None)
        if suggestion is None:
            raise UserError(
                f"Document {document} is not in the queue, so it has no suggestion. Correct it instead."
            )
        self._save(document, Decision(action="accept", labels=suggestion))

    def correct(self, document: int, labels: Iterable[Sequence[str]]) -> None:
        """Give it other paths, which may be new to the tree."""
        paths = list(labels)
        if not paths or any(isinstance(p, str) or not p or not all(map(str.strip, p)) for p in paths):
            raise UserError(
                f'Document {document} needs at least one path, as a list of names such as ["Billing", '
                '"Refund"].'
            )
        self._save(document, Decision(action="correct", labels=tuple(deepest(map(tuple, paths)))))

    def skip(self, document: int) -> None:
        """Leave its labels as they are."""
        self._save(document, Decision(action="skip", labels=self.document(document).labels))

    def undo(self, document: int) -> None:
        self._save(document, None)

    def _save(self, document: int, decision: Decision | None) -> None:
        self.document(document)
        self._run.require_unreplaced()
        with self._run.job.locked(DECISIONS_LOCK, seconds=30):
            decisions = {number: earlier for number, earlier in self.decisions.items() if number != document}
            if decision:
                decisions[document] = decision
            self._run.write_record(self._run.folder / DECISIONS, Decisions(decisions=decisions))

    def changed(self) -> int:
        return sum(set(d.labels) != set(self.document(number).labels) for number, d in self.decisions.items())

    def corrected(self) -> list[Document]:
        """The training split, with the decisions applied."""
        decisions = self.decisions
        return [
            Document(document.text, decisions[number].labels) if number in decisions else document
            for number, document in enumerate(self._documents, 1)
        ]

    def _codes(self, paths: Iterable[LabelPath]) -> list[str | None]:
        return list(map(self._run.taxonomy.codes.get, paths))

    def queue_json(self) -> list[dict[str, Any]]:
        decisions = self.decisions
        return [
            suspect.model_dump()
            | self.document(suspect.document).to_json()
            | {
                "codes": self._codes(self.document(suspect.document).labels),
                "suggestion_codes": self._codes(suspect.suggestion),
                "decision": decisions[suspect.document].model_dump()
                if suspect.document in decisions
                else None,
            }
            for suspect in self.suspects
        ]

    def export(self, out: str | Path) -> None:
        """The corrected split, with each row's decision and earlier labels, as CSV, xlsx or JSON Lines."""
        decisions, rows = self.decisions, []
        for number, document in enumerate(self.corrected(), 1):
            decided = decisions.get(number)
            before = [list(path) for path in self.document(number).labels] if decided else None
            codes = "; ".join(code or "" for code in self._codes(document.labels))
            rows.append(
                document.to_json()
                | ({"code": codes} if self._run.taxonomy.codes else {})
                | {"decision": decided.action if decided else None, "before": before}
            )
        write_table(Path(out), [list(rows[0]), *(list(row.values()) for row in rows)], rows)
