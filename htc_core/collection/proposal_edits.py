"""Accepting and dismissing proposals, and editing those that wait in the outline."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest
from typing import Any

from htc_core.collection.changes import Change, Conflict
from htc_core.collection.proposals import Dismissals, Proposal, read_standing
from htc_core.collection.state import read_answers
from htc_core.collection.text_edits import write_answer
from htc_core.collection.tree import StoredTree, checked_name
from htc_core.domain.errors import UserError, clipped, count
from htc_core.domain.taxonomy import LabelPath, is_within, lineage, show_path, with_ancestors
from htc_core.files import limits
from htc_core.files.labels.name_variants import merge_spellings, spelling_key


def _cells(proposal: Proposal, tree: StoredTree) -> dict[str, Any]:
    above = [label for label in lineage(proposal.path[:-1]) if label in tree.ids]
    return {
        "parent": tree.ids[above[-1]] if above else None,
        "names": json.dumps(proposal.path[len(above) :]),
        "keywords": json.dumps(proposal.keywords),
        "documents": json.dumps(proposal.ids),
        "kind": proposal.kind,
    }


def _named(proposals: Sequence[Proposal], noun: str) -> str:
    if len(proposals) == 1:
        return f"the {noun} {clipped(proposals[0].path[-1])!r}"
    return count(len(proposals), noun)


def offer(change: Change, proposals: Sequence[Proposal]) -> None:
    """They take the place of those that wait."""
    for row in read_standing(change.db, change.tree):
        change.delete("proposals", row)
    for proposal in proposals:
        change.insert("proposals", **_cells(proposal, change.tree))
    change.summary = f"Proposed {count(len(proposals), 'label')}." if proposals else "Put the proposals away."


def _settle(change: Change, decided: Sequence[Proposal]) -> None:
    """A waiting proposal goes once its texts are decided on. The others hang on any new parent."""
    tree, texts = change.tree, Dismissals(proposal.ids for proposal in decided)
    parents = dict(map(tuple, change.db.execute("SELECT id, parent FROM proposals")))
    for row, proposal in read_standing(change.db, tree).items():
        if texts.cover(proposal.ids):
            change.delete("proposals", row)
        elif (cells := _cells(proposal, tree))["parent"] != parents[row]:
            change.update("proposals", row, **cells)


def dismiss(change: Change, proposals: Sequence[Proposal]) -> None:
    for proposal in proposals:
        change.insert("proposals", **_cells(proposal, change.tree) | {"kind": "dismissed"})
    _settle(change, proposals)
    change.summary = f"Dismissed {_named(proposals, 'proposal')}."


def _in_turn(*lists: Sequence[Any]) -> tuple[Any, ...]:
    """As one list, which still has the best first."""
    return tuple(dict.fromkeys(one for one in chain(*zip_longest(*lists)) if one is not None))


def accept(change: Change, proposals: Sequence[Proposal]) -> None:
    """Proposals with one path become one label. A label that the tree has already only gains the texts.

    As in a file of labels, names that differ only in letter case or spaces are one name.
    """
    tree, ids, merged = change.tree, dict(change.tree.ids), defaultdict[LabelPath, list[Proposal]](list)
    spelled, _ = merge_spellings(Counter(proposal.path for proposal in proposals), tree.taxonomy)
    for proposal in proposals:
        limits.enforce_path("The collection", proposal.path)
        merged[spelled[proposal.path]].append(proposal)
    new = sorted(with_ancestors(merged) - ids.keys())
    limits.enforce_labels("The collection", len(ids) + len(new))
    for path in new:
        about = ", ".join(_in_turn(*(proposal.keywords for proposal in merged.get(path, ()))))
        ids[path] = change.insert(
            "labels", parent=ids.get(path[:-1]), name=checked_name(path[-1]), description=about or None
        )
    texts = {ids[path]: _in_turn(*(proposal.ids for proposal in same)) for path, same in merged.items()}
    _guide(change, texts)
    reopened, split = _ask_again(change, texts)
    _settle(change, proposals)
    guided = count(len({*chain(*texts.values())}), "text")
    if len(merged) > 1:
        change.summary = f"Accepted {count(len(merged), 'label')}, with {guided}."
    else:
        (path,) = merged
        name = repr(change.tree.taxonomy.names.short(path))
        change.summary = f"{'Added to' if path in tree.ids else 'Accepted'} the label {name}, with {guided}."
    if reopened:
        change.summary += f" {count(reopened, 'text')} that fitted no label can be labelled again."
    if split:
        change.summary += f" The queue of split labels gained {count(split, 'text')}."


def _guide(change: Change, texts: dict[int, tuple[int, ...]]) -> None:
    """A text guides one label."""
    heirs = {number: label for label, numbers in texts.items() for number in numbers}
    for label in list(change.tree.labels.values()):
        before = json.loads(label.guides or "[]")
        after = [n for n in _in_turn(before, texts.get(label.id, ())) if heirs.get(n, label.id) == label.id]
        if after != before:
            change.update("labels", label.id, guides=json.dumps(after) if after else None)


def _ask_again(change: Change, texts: dict[int, tuple[int, ...]]) -> tuple[int, int]:
    """Texts that fitted no label wait again. Those with the parent keep it, and are offered its children."""
    tree, reopened, split = change.tree, 0, 0
    for label, numbers in texts.items():
        parent, siblings = tree.labels[label].parent, tree.taxonomy.children(tree.paths[label][:-1])
        for number, answer in read_answers(change.db, numbers).items():
            if answer.outcome == "none":
                write_answer(change, number, answer, "open", ())
                reopened += 1
            elif parent in answer.labels:
                change.update("documents", number, successors=json.dumps([tree.ids[s] for s in siblings]))
                split += 1
    return reopened, split


def hand_on(change: Change, going: Mapping[int, int | None]) -> None:
    """Each label that goes leaves its guides, and the proposals under it, to its heir."""

    def guides(label: int) -> list[int]:
        found = change.db.execute("SELECT guides FROM labels WHERE id = ?", (label,)).fetchone()
        return json.loads(found[0] or "[]")

    for label, heir in going.items():
        if heir and guides(label):
            change.update("labels", heir, guides=json.dumps(_in_turn(guides(heir), guides(label))))
    for row, parent in change.db.execute(
        "SELECT id, parent FROM proposals WHERE kind != 'dismissed'"
    ).fetchall():
        if parent in going:
            change.update("proposals", row, parent=going[parent])


def _within(change: Change, branch: LabelPath) -> dict[int, Proposal]:
    standing = read_standing(change.db, change.tree)
    if found := {row: proposal for row, proposal in standing.items() if is_within(proposal.path, branch)}:
        return found
    raise Conflict("That proposal has been changed meanwhile, so nothing was done. Look at the tree again.")


def accept_branch(change: Change, branch: LabelPath) -> None:
    accept(change, list(_within(change, branch).values()))


def dismiss_branch(change: Change, branch: LabelPath) -> None:
    dismiss(change, list(_within(change, branch).values()))


def _relocate(change: Change, branch: LabelPath, new: LabelPath) -> None:
    """One that meets a waiting proposal joins it, and one that meets a label is accepted into it."""
    moving, accepted = _within(change, branch), []
    staying = {
        p.path: (row, p) for row, p in read_standing(change.db, change.tree).items() if row not in moving
    }
    for row, before in moving.items():
        proposal = before._replace(path=(*new, *before.path[len(branch) :]))
        limits.enforce_path("The collection", proposal.path)
        if proposal.path in change.tree.ids:
            accepted.append(proposal)
        elif proposal.path in staying:
            change.delete("proposals", row)
            row, other = staying[proposal.path]
            keywords, ids = _in_turn(other.keywords, proposal.keywords), _in_turn(other.ids, proposal.ids)
            proposal = other._replace(keywords=keywords, ids=ids)
        change.update("proposals", row, **_cells(proposal, change.tree))
    if accepted:
        accept(change, accepted)


def _require_free(change: Change, branch: LabelPath, new: LabelPath) -> None:
    proposed = with_ancestors(proposal.path for proposal in read_standing(change.db, change.tree).values())
    for other in (*proposed, *change.tree.ids):
        if other != branch and other[:-1] == new[:-1] and spelling_key(other[-1]) == spelling_key(new[-1]):
            raise UserError(
                f"There is already {clipped(show_path(other))!r}. Choose another name, or merge the two."
            )


def _require_outside(branch: LabelPath, target: LabelPath) -> None:
    if is_within(target, branch):
        raise UserError("A proposal cannot go into itself or its descendant. Choose a place outside it.")


def rename(change: Change, branch: LabelPath, name: str) -> None:
    name = checked_name(name)
    _require_free(change, branch, new := (*branch[:-1], name))
    _relocate(change, branch, new)
    change.summary = f"Renamed the proposal {clipped(branch[-1])!r} to {clipped(name)!r}."


def move(change: Change, branch: LabelPath, parent: LabelPath) -> None:
    _require_outside(branch, parent)
    _require_free(change, branch, new := (*parent, branch[-1]))
    _relocate(change, branch, new)
    where = f"under {clipped(parent[-1])!r}" if parent else "to the top level"
    change.summary = f"Moved the proposal {clipped(branch[-1])!r} {where}."


def merge(change: Change, branch: LabelPath, into: LabelPath) -> None:
    _require_outside(branch, into)
    _relocate(change, branch, into)
    change.summary = f"Merged the proposal {clipped(branch[-1])!r} into {clipped(into[-1])!r}."
