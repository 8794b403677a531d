"""Bringing the tree into line with a taxonomy file."""

import json
from collections import Counter
from typing import Any

from htc_core.collection import tree_edits
from htc_core.collection.changes import Change
from htc_core.collection.revision.plan import RevisionPlan
from htc_core.domain.errors import UserError, count, some
from htc_core.domain.taxonomy import LabelPath, Taxonomy, show_path


def _facts(taxonomy: Taxonomy, path: LabelPath) -> dict[str, Any]:
    synonyms = taxonomy.synonyms.get(path)
    return {
        "name": path[-1],
        "description": taxonomy.descriptions.get(path),
        "code": taxonomy.codes.get(path),
        "uri": taxonomy.uris.get(path),
        "synonyms": json.dumps(synonyms) if synonyms else None,
    }


def plant(change: Change, taxonomy: Taxonomy, ids: dict[LabelPath, int]) -> None:
    """Writes each of its labels: over the one that `ids` has for it, or else as a new one, which joins it."""
    stored = change.tree.labels
    for path in taxonomy:
        values = _facts(taxonomy, path) | {"parent": ids.get(path[:-1])}
        if path not in ids:
            ids[path] = change.insert("labels", **values)
        elif any(getattr(stored[ids[path]], name) != value for name, value in values.items()):
            change.update("labels", ids[path], **values)
    for path in taxonomy:
        concept = ids[taxonomy.concepts[path]] if path in taxonomy.concepts else None
        if concept != (stored[ids[path]].concept if ids[path] in stored else None):
            change.update("labels", ids[path], concept=concept)


def revise(change: Change, plan: RevisionPlan) -> None:
    if unsaid := [show_path(entry.before) for entry in plan.differences if entry.question]:
        raise UserError(
            f"The revised taxonomy retires {some(unsaid)}. Nothing was changed. Say what becomes of each."
        )
    ids = {new: plan.tree.ids[old] for new, old in plan.continued.items()}
    plant(change, plan.revised, ids)
    heirs = {
        label: [ids[new] for new in plan.successors.get(old, ())] for old, label in plan.tree.ids.items()
    }
    tree_edits.retire(change, {label: theirs for label, theirs in heirs.items() if theirs != [label]})
    kinds = Counter(entry.kind for entry in plan.differences)
    said = ", ".join(f"{count(number, 'label')} {kind}" for kind, number in kinds.items())
    change.summary = f"Revised the tree: {said or 'nothing differs'}."
    if waiting := len(tree_edits.pending_successors(change.db)):
        change.summary += f" The queue of split labels has {count(waiting, 'text')}."
    change.summary += tree_edits.withdrawn([one for entry in plan.differences for one in entry.lost_verdicts])
