"""Bringing the tree into line with a taxonomy file."""

import json
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from htc_core.collection import tree_edits
from htc_core.collection.changes import Change
from htc_core.collection.tree import Label, Named, StoredTree
from htc_core.domain.errors import UserError, count, some
from htc_core.domain.taxonomy import LabelPath, Taxonomy, show_path


class Difference(NamedTuple):
    kind: str  # added, renamed, moved, reworded or retired
    before: LabelPath
    after: LabelPath
    documents: int  # whose path ends at this label


def _facts(taxonomy: Taxonomy, path: LabelPath) -> dict[str, Any]:
    synonyms = taxonomy.synonyms.get(path)
    return {
        "name": path[-1],
        "description": taxonomy.descriptions.get(path),
        "code": taxonomy.codes.get(path),
        "uri": taxonomy.uris.get(path),
        "synonyms": json.dumps(synonyms) if synonyms else None,
    }


def match(tree: StoredTree, revised: Taxonomy) -> dict[LabelPath, int]:
    """The stored label for each revised one: by code, then by path, then by name under a matched parent."""
    by_code: dict[str, list[int]] = {}
    for label in tree.labels.values():
        by_code.setdefault(label.code or "", []).append(label.id)
    found: dict[LabelPath, int] = {}
    free = set(tree.labels)

    def pair(path: LabelPath, *labels: int | None) -> None:
        if path not in found and (label := next((own for own in labels if own in free), None)):
            free.remove(label)
            found[path] = label

    for path, code in revised.codes.items():  # of a concept's places, each that has stayed keeps its own
        pair(path, *(label for label in by_code.get(code, ()) if tree.paths[label] == path))
    for path, code in revised.codes.items():
        pair(path, *by_code.get(code, ()))
    for path in revised:
        pair(path, tree.ids.get(path))
    for path in revised:
        if path[:-1] in found:
            pair(path, tree.ids.get((*tree.paths[found[path[:-1]]], path[-1])))
    return found


def differences(tree: StoredTree, revised: Taxonomy, sizes: Counter[int]) -> list[Difference]:
    found, listed = match(tree, revised), []
    for path in revised:
        if not (label := tree.labels.get(found.get(path, 0))):
            listed.append(Difference("added", (), path, 0))
            continue
        kinds = {
            "moved": label.parent != (found.get(path[:-1], 0) if path[:-1] else None),
            "renamed": label.name != path[-1],
            "reworded": any(getattr(label, name) != value for name, value in _facts(revised, path).items()),
        }
        if kind := next((kind for kind, holds in kinds.items() if holds), None):
            listed.append(Difference(kind, tree.paths[label.id], path, sizes[label.id]))
    retired = sorted(tree.labels.keys() - found.values(), key=tree.paths.__getitem__)
    return listed + [Difference("retired", tree.paths[label], (), sizes[label]) for label in retired]


def label_sizes(change: Change) -> Counter[int]:
    return Counter(label for (label,) in change.db.execute("SELECT label FROM assignments"))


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


def revise(change: Change, revised: Taxonomy, heirs: Mapping[Any, Named | None]) -> list[Difference]:
    """`heirs` has the revised label for each retired one that has documents, or None to unlabel them."""
    tree, ids = change.tree, match(change.tree, revised)
    listed = differences(tree, revised, label_sizes(change))
    retired = {tree.ids[entry.before]: entry for entry in listed if entry.kind == "retired"}
    chosen = {tree.find(old): new for old, new in heirs.items()}
    if staying := [show_path(tree.paths[label]) for label in chosen if label not in retired]:
        raise UserError(f"The revised taxonomy does not retire {some(staying)}. Leave that out.")
    if unsaid := [show_path(e.before) for label, e in retired.items() if e.documents and label not in chosen]:
        raise UserError(f"The revised taxonomy retires {some(unsaid)}. Say where those documents go.")
    plant(change, revised, ids)
    planted = StoredTree(label for label in _labels(change) if label.id not in retired)
    tree_edits.retire(
        change, {old: planted.find(new) if (new := chosen.get(old)) else None for old in retired}
    )
    kinds = Counter(entry.kind for entry in listed)
    said = ", ".join(f"{count(number, 'label')} {kind}" for kind, number in kinds.items())
    change.summary = f"Revised the tree: {said or 'nothing differs'}."
    return listed


def _labels(change: Change) -> list[Label]:
    return [Label(*row) for row in change.db.execute("SELECT * FROM labels")]
