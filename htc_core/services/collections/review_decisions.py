"""What was decided in a run's review, on its way into a collection."""

import uuid
from collections import Counter

from htc_core.collection import revised_tree, text_edits
from htc_core.collection.changes import Change
from htc_core.collection.state import CollectionState
from htc_core.collection.store import Store
from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath
from htc_core.evaluation.review import Review
from htc_core.runs.layout import DECISIONS
from htc_core.runs.run import Run
from htc_core.services.collections.editor import Editor


def lacking(run: Run, state: CollectionState) -> dict[int, tuple[LabelPath, ...]]:
    """The decided labels, by the collection's ids. What has been decided there since, or renamed, stands."""
    if not (run.folder / DECISIONS).exists():
        return {}
    review, untouched = Review(run), dict[object, list[int]]()
    for number, document in reversed(state.labelled.items()):
        if number not in state.reviewed:
            untouched.setdefault((document.text, frozenset(document.labels)), []).append(number)
    settled, found = Counter(state.texts[number].text for number in state.reviewed), {}
    for row, decision in review.decisions.items():
        before = review.document(row)
        twins = untouched.get((before.text, frozenset(before.labels)))
        known = all(path in state.taxonomy or path not in run.taxonomy for path in decision.labels)
        settled[before.text] -= 1
        if twins and known and settled[before.text] < 0:
            found[twins.pop()] = decision.labels
    return found


def take_over(editor: Editor, run: Run) -> str:
    return editor.apply(_write, run, editor.store, event=uuid.uuid4().hex)


def _write(change: Change, run: Run, store: Store) -> None:
    state = store.state()  # which nobody else can change meanwhile
    decided, ids = lacking(run, state), dict(state.tree.ids)
    revised_tree.plant(change, state.tree.taxonomy.extended(p for own in decided.values() for p in own), ids)
    for number, paths in decided.items():
        text_edits.write_answer(change, number, state.answers[number], "labelled", [ids[p] for p in paths])
    change.summary = f"Took over {count(len(decided), 'decision')} from the review of {run.name}."
