"""A run's documents in its collection, where every decision on their labels is kept."""

import uuid
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from htc_core.collection import text_edits
from htc_core.collection.changes import Change
from htc_core.collection.revision import revised_tree
from htc_core.collection.state import OPEN, Answer
from htc_core.collection.store import Store
from htc_core.collection.text_edits import Reply
from htc_core.datasets.splits import SplitName
from htc_core.domain.documents import Document
from htc_core.domain.errors import UserError, count, some
from htc_core.domain.taxonomy import LabelPath, show_paths, with_ancestors
from htc_core.runs import layout, migrations
from htc_core.runs.records import Decision, DecisionKind
from htc_core.runs.run import Run
from htc_core.runs.workspace import Workspace
from htc_core.services.collections.editor import Editor

_EVENT = "review"  # such a change's event is "review KIND NAME"


class RunTexts:
    """Documents go by their line in the run's training split, from 1."""

    def __init__(self, run: Run, editor: Editor) -> None:
        self.run, self.editor, self.store = run, editor, editor.store
        origin = run.manifest.data.collection or {}
        # The revision that holds the run's own labels. A collection made from a run has them in its first.
        self._start = int(origin["revision"]) if origin.get("id") == self.store.facts.id else 1

    @cached_property
    def splits(self) -> dict[SplitName, list[Document]]:
        return self.run.splits().by_name()

    @cached_property
    def ids(self) -> dict[SplitName, list[int]]:
        """The collection's id for each document, or 0 where it has none. Equal texts pair up in order."""
        texts, by_text = self.store.state().texts, defaultdict[str, list[int]](list)
        for number in sorted(self.store.labelled_at(self._start) & texts.keys(), reverse=True):
            by_text[texts[number].text].append(number)
        return {
            name: [by_text[d.text].pop() if by_text[d.text] else 0 for d in documents]
            for name, documents in self.splits.items()
        }

    def document(self, line: int) -> Document:
        if not 1 <= line <= len(train := self.splits["train"]):
            raise UserError(f"There is no training document {line}. They go from 1 to {len(train):,}.")
        return train[line - 1]

    def relabelled(self, split: SplitName) -> list[Document]:
        """With the labels that the collection has now, which may be none."""
        state = self.store.state()
        return [
            Document(document.text, state.tree.paths_of(state.answers.get(number, OPEN).labels))
            for document, number in zip(self.splits[split], self.ids[split], strict=True)
        ]

    def decisions(self) -> dict[int, Decision]:
        """Those made since the run, on the page or in a review. The latest comes last."""
        state, found = self.store.state(), []
        kinds = {revision: event.split()[1] for revision, event in self.store.events(f"{_EVENT} ").items()}
        for line, number in enumerate(self.ids["train"], 1):
            if number in state.reviewed and (answer := state.answers[number]).revision > self._start:
                labels = state.tree.paths_of(answer.labels)
                kept = set(labels) == set(self.document(line).labels)
                kind = kinds.get(answer.revision, "skip" if kept else "correct")
                found.append(
                    (answer.revision, line, Decision.model_validate({"action": kind, "labels": labels}))
                )
        return {line: decision for _, line, decision in sorted(found, key=lambda one: one[:2])}

    def _answer(self, line: int) -> tuple[int, Answer]:
        self.document(line)
        if not (number := self.ids["train"][line - 1]):
            raise UserError(
                f"The collection {self.store.name!r} no longer has document {line}. Add it again."
            )
        return number, self.store.answers([number]).get(number, OPEN)

    def decide(self, line: int, kind: DecisionKind, paths: Sequence[LabelPath], name: str = "") -> None:
        """A `skip` keeps the labels that the text has. Any of the `paths` that the tree lacks is added."""
        number, before = self._answer(line)

        def write(change: Change) -> None:
            ids = dict(change.tree.ids)
            if new := [path for path in paths if path not in ids]:
                change.warnings.append(
                    f"The tree did not have {show_paths(new)}, which has been added to it."
                )
                revised_tree.plant(change, change.tree.taxonomy.extended(paths), ids)
            labels = before.labels if kind == "skip" else tuple(ids[path] for path in paths)
            if labels:
                text_edits.answer(change, [Reply(number, "labelled", labels, before.revision)], on_page=True)

        self.run.require_unreplaced()
        self.editor.apply(write, event=f"{_EVENT} {kind} {name or uuid.uuid4().hex}")

    def undo(self, line: int) -> None:
        """Takes back every decision on the document since the run."""
        self.document(line)
        if line not in self.decisions():
            self.editor.listener.warn(f"There is no decision on document {line} to take back.")
        while line in self.decisions():
            self.editor.undo(self._answer(line)[1].revision)

    def take_over_decisions(self) -> None:
        """Each one that a run of format 1 or 2 holds, once. A text that has been answered since stays so."""
        with self.run.reading(layout.DECISIONS):
            stored = migrations.read_decisions(self.run.folder)
        done = {event.split()[2] for event in self.store.events(f"{_EVENT} ").values()}
        taken, lost, tree = 0, [], self.store.tree()
        for line, decision in stored.items():
            name, paths = (
                f"{self.run.manifest.id}-{line}",
                () if decision.action == "skip" else decision.labels,
            )
            if (
                name in done
                or not self.ids["train"][line - 1]
                or self._answer(line)[1].revision > self._start
            ):
                continue
            if any(step in self.run.taxonomy and step not in tree.ids for step in with_ancestors(paths)):
                lost.append(line)
            else:
                self.decide(line, decision.action, paths, name)
                taken += 1
        if taken:
            self.editor.listener.note(
                f"The collection {self.store.name} now holds {count(taken, 'decision')} "
                f"from the earlier review of {self.run.name}."
            )
        if lost:
            self.editor.listener.warn(
                f"The earlier review of {self.run.name} gave document {some(lost)} a label that has "
                "since been renamed or removed. Decide on it again."
            )


def take_over_decisions(editor: Editor) -> None:
    """From each run that the collection was started from or has trained."""
    if not editor.workspace.read_only:
        for run in _runs_of(editor.store, editor.workspace):
            if (run.folder / layout.DECISIONS).exists():
                RunTexts(run, editor).take_over_decisions()


def _runs_of(store: Store, workspace: Workspace) -> list[Run]:
    found = []
    for run in workspace.runs():
        with suppress(UserError):
            trained_from = (run.manifest.data.collection or {}).get("id")
            if trained_from == store.facts.id or run.manifest.id == store.facts.from_run:
                found.append(run)
    return found
