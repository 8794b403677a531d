"""A collection's tree and its waiting proposals as one outline, and the edits that work on both."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from htc_core.collection import proposal_edits
from htc_core.collection.proposals import Proposal
from htc_core.collection.state import CollectionState
from htc_core.domain.documents import label_counts
from htc_core.domain.errors import UserError
from htc_core.domain.taxonomy import LabelPath, lineage
from htc_core.services.collections.editor import Editor


class OutlineRow(NamedTuple):
    path: LabelPath
    labelled: int  # by people. Both numbers include its descendants'.
    grouped: int  # texts that it is proposed with, or was accepted with, and that have no answer
    proposed: str  # "new" or "split", and nothing for a label of the tree


def rows(state: CollectionState, proposals: Sequence[Proposal]) -> Iterator[OutlineRow]:
    """A parent comes before its children. Those go by code and name, so accepting one does not move it."""
    tree, labelled = state.tree, label_counts(state.labelled.values())
    grouped, kinds = defaultdict[LabelPath, set[int]](set), dict[LabelPath, str]()
    for number, label in tree.guided.items():
        if number in state.texts and number not in state.answers:
            for path in lineage(tree.paths[label]):
                grouped[path].add(number)
    for proposal in proposals:
        for path in lineage(proposal.path):
            grouped[path].update(proposal.ids)
            if path not in tree.ids:
                kinds[path] = proposal.kind
    children: dict[LabelPath, list[LabelPath]] = {}
    codes = tree.taxonomy.codes
    for path in sorted((*kinds, *tree.ids), key=lambda path: (codes.get(path, ""), path[-1].casefold())):
        children.setdefault(path[:-1], []).append(path)

    def under(parent: LabelPath) -> Iterator[OutlineRow]:
        for path in children.get(parent, ()):
            yield OutlineRow(path, labelled[path], len(grouped[path]), kinds.get(path, ""))
            yield from under(path)

    return under(())


def _is_label(editor: Editor, path: LabelPath, target: LabelPath = ()) -> bool:
    labels = editor.store.tree().ids
    if path in labels and target and target not in labels:
        raise UserError(f"{target[-1]!r} is not in the tree. If it is a proposal, accept it first.")
    return path in labels


def rename(editor: Editor, path: LabelPath, name: str) -> str:
    if _is_label(editor, path):
        return editor.rename(path, name)
    return editor.apply(proposal_edits.rename, path, name)


def move(editor: Editor, path: LabelPath, parent: LabelPath) -> str:
    if _is_label(editor, path, parent):
        return editor.move(path, parent)
    return editor.apply(proposal_edits.move, path, parent)


def merge(editor: Editor, path: LabelPath, into: LabelPath) -> str:
    if _is_label(editor, path, into):
        return editor.merge(path, into)
    return editor.apply(proposal_edits.merge, path, into)
