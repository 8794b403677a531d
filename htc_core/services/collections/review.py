"""A run's view of its collection's suspect queue, and training on the mended labels."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import Field

from htc_core.domain.documents import Dataset, Document, Origin
from htc_core.domain.errors import EncoderError, UserError, count
from htc_core.domain.progress import Listener
from htc_core.domain.taxonomy import LabelPath, deepest, show_paths
from htc_core.files.write.result_tables import write_table
from htc_core.runs import layout, lineage
from htc_core.runs.pretraining import Pretraining
from htc_core.runs.records import Decision, Suspect, Suspects
from htc_core.runs.workspace import Workspace
from htc_core.services.collections import run_collection
from htc_core.services.collections.editor import Editor
from htc_core.services.collections.fast_fit import JUDGING, fit_now
from htc_core.services.collections.run_texts import RunTexts, take_over_decisions
from htc_core.services.open_run import OpenRun
from htc_core.services.outputs import check_output
from htc_core.services.requests import Request
from htc_core.services.train.planning import TrainRequest
from htc_core.teaching.queues import Queue, deal

MOST_SUSPECTS = 1000


class DecideRequest(Request):
    correct: dict[int, tuple[LabelPath, ...]] = Field(default_factory=dict)
    accept: tuple[int, ...] = ()
    skip: tuple[int, ...] = ()
    undo: tuple[int, ...] = ()


class Review:
    """Documents go by their line in the training split, from 1. The run's splits never change.

    Each decision is saved at once in the run's collection, which is made if there is none.
    """

    def __init__(self, model: OpenRun, workspace: Workspace, author: str, listener: Listener) -> None:
        self._model, self._run, self._listener = model, model.run, listener
        if not self._run.manifest.data.documents["train"]:
            raise UserError(
                f"The run {self._run.name!r} has no labelled texts to review. Train it with some."
            )
        self._store = run_collection.for_run(self._run, workspace, author, listener)
        take_over_decisions(editor := Editor(self._store, workspace, author, listener))
        self._texts = RunTexts(self._run, editor)
        self._texts.take_over_decisions()  # its folder may lie outside the workspace
        self._listed = self._run.read_record(self._run.folder / layout.SUSPECTS, Suspects) or Suspects()

    @property
    def collection(self) -> str:
        """The name of the collection that keeps the decisions."""
        return self._store.name

    @cached_property
    def suspects(self) -> list[Suspect]:
        """The most doubted first. Those that were listed before, and have been decided since, come last."""
        source = f"{self._store.facts.key} {self._store.revision()}"
        if self._listed.listed_from != source:
            try:
                fresh = self._judge()
            except EncoderError as error:
                if not self._listed.suspects:
                    raise
                self._listener.warn(f"This is the queue as it was last listed. {error.message}")
            else:
                decisions = self.decisions
                decided = [suspect for suspect in self._listed.suspects if suspect.document in decisions]
                self._listed = Suspects(suspects=fresh + decided, listed_from=source)
                self._model.store(self._run.folder / layout.SUSPECTS, self._listed, self._listener)
        return self._listed.suspects

    def _judge(self) -> list[Suspect]:
        fitted = fit_now(self._store, self._model.device, self._listener, self._untrained_encoder())
        cards = deal(fitted, Queue("suspects"), MOST_SUSPECTS, self._listener.tick(JUDGING))
        lines = {number: line for line, number in enumerate(self._texts.ids["train"], 1)}
        if others := sum(card.text.id not in lines for card in cards):
            self._listener.note(
                f"The collection {self.collection} has {count(others, 'more suspect')} "
                "outside this run's training split."
            )
        return [
            Suspect(
                document=lines[card.text.id],
                suggestion=tuple(card.suggestion.paths),
                doubt=round(card.doubt, 4),
                keywords=card.suggestion.keywords,
            )
            for card in cards
            if card.text.id in lines and card.suggestion
        ]

    def _untrained_encoder(self) -> Path | None:
        """The run's own copy, where that is still the collection's encoder. It needs no network."""
        run, facts = self._run, self._store.facts
        trained = self._model.card.epoch and run.settings.recipe.trains_encoder
        if trained or run.manifest.started_from or Pretraining.within(run).exists:
            return None
        same = (run.settings.encoder, run.settings.prefix) == (facts.encoder, facts.prefix)
        return run.model_folder / layout.ENCODER if same else None

    @property
    def decisions(self) -> dict[int, Decision]:
        """By document, the latest last. They include those made on the Teach page."""
        return self._texts.decisions()

    def document(self, number: int) -> Document:
        """As the run has it."""
        return self._texts.document(number)

    def accept(self, document: int) -> None:
        """Take the suggestion that was last listed."""
        self.document(document)
        listed = self._listed.suspects or self.suspects
        if not (paths := next((s.suggestion for s in listed if s.document == document), None)):
            raise UserError(
                f"Document {document} is not in the queue, so it has no suggestion. Correct it instead."
            )
        if any(path not in self._store.tree().ids for path in paths):
            raise UserError(f"The tree no longer has {show_paths(paths)}. List the queue again.")
        self._texts.decide(document, "accept", paths)

    def correct(self, document: int, labels: Iterable[Sequence[str]]) -> None:
        """Give it other paths, which may be new to the tree."""
        paths = list(labels)
        if not paths or any(isinstance(p, str) or not p or not all(map(str.strip, p)) for p in paths):
            raise UserError(
                f'Document {document} needs at least one path, as a list of names such as ["Billing", '
                '"Refund"].'
            )
        self._texts.decide(document, "correct", deepest(map(tuple, paths)))

    def skip(self, document: int) -> None:
        """Leave its labels as they are, and suspect it no more."""
        self._texts.decide(document, "skip", ())

    def undo(self, document: int) -> None:
        """Take back the decisions on it."""
        self._texts.undo(document)

    def decide(self, request: DecideRequest) -> None:
        for number, paths in request.correct.items():
            self.correct(number, paths)
        for act, numbers in (
            (self.accept, request.accept),
            (self.skip, request.skip),
            (self.undo, request.undo),
        ):
            for number in numbers:
                act(number)

    def changed(self) -> int:
        """How many decisions change a label."""
        return sum(set(d.labels) != set(self.document(number).labels) for number, d in self.decisions.items())

    def corrected(self) -> list[Document]:
        """The training split, with the labels that the collection has now."""
        return self._texts.relabelled("train")

    def queue_json(self) -> list[dict[str, Any]]:
        """What `htc review` prints."""
        suspects, decisions, corrected = self.suspects, self.decisions, self.corrected()
        codes, rows = self._store.tree().taxonomy.codes, []
        for suspect in suspects:
            decision = decisions.get(number := suspect.document)
            document = self.document(number) if decision else corrected[number - 1]
            rows.append(
                suspect.model_dump()
                | document.to_json()
                | {
                    "id": self._texts.ids["train"][number - 1],
                    "codes": [*map(codes.get, document.labels)],
                    "suggestion_codes": [*map(codes.get, suspect.suggestion)],
                    "decision": decision and decision.model_dump(),
                }
            )
        return rows

    def export(self, out: str | Path) -> None:
        """The corrected split, with each row's decision and earlier labels, as CSV, xlsx or JSON Lines."""
        check_output(Path(out), store=self._store)
        decisions, codes, rows = self.decisions, self._store.tree().taxonomy.codes, []
        for number, document in enumerate(self.corrected(), 1):
            row, decided = document.to_json(), decisions.get(number)
            if codes:
                row["code"] = "; ".join(codes.get(path, "") for path in document.labels)
            before = [list(path) for path in self.document(number).labels] if decided else None
            rows.append(row | {"decision": decided and decided.action, "before": before})
        cells: list[list[Any]] = [[*rows[0]], *([*row.values()] for row in rows)]
        write_table(Path(out), cells, rows, self._store.csv_style())

    def mended_request(self) -> TrainRequest:
        """For a run with the same settings and splits, so that the two can be compared."""
        run, state = self._run, self._store.state()
        manifest, adapted, parent = run.manifest, Pretraining.within(run), lineage.find_parent(run)
        if manifest.started_from and not (parent and parent.has_model):
            self._listener.warn(
                f"The run that {run.name} started from is gone, so this one starts from the encoder alone."
            )
            parent = None
        train, dev, test = (
            Dataset(
                f"The {split} split", [d for d in self._texts.relabelled(split) if d.labels], state.taxonomy
            )
            for split in self._texts.splits
        )
        pool = Dataset("The pool", [*map(Document, run.pool())], state.taxonomy)
        return TrainRequest(
            data=replace(
                train,
                name=f"{run.name}-mended.jsonl",
                given_taxonomy=state.taxonomy,
                options=manifest.data.options,
                origin=Origin(self.collection, self._store.facts.id, state.revision),
            ),
            dev=dev if dev.documents else None,
            test=test if test.documents else None,
            pool=pool if pool.documents else None,
            settings=run.settings.replacing(encoder=str(adapted.folder))
            if adapted.has_encoder
            else run.settings,
            from_run=parent.folder if parent else None,
        )
