"""What a tree is missing: groups of texts that no label covers, and labels that cover several groups."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import normalize

from htc_core.collection.proposals import ProposalKind
from htc_core.domain.taxonomy import LabelPath, is_within
from htc_core.teaching.proposals.pile import SMALLEST_GROUP, Group, Pile

_WORDING_EXAMPLES = 2  # that a label's name and description count as
# Nearness is a group's cosine to a label, as a share of that between the usual label and its nearest group.
_NEAR, _NEAR_FOR_ITS_NEAREST = 0.85, 0.5
# Where the tree covers little of the pile, it has no parent for a group that is far from all its labels.
_RELATED, _MOSTLY_UNCOVERED = 0.5, 0.7
_GUIDED_SHARE = 0.3  # of a group's texts. If so many guide labels, it has been accepted already.
_CLEAR_GROUP = 8  # texts, in each part of a split
_DISTINCTNESS = 1.0, 0.4, 0.5  # the weights of the three things that make it up
_VOTERS = 3  # the nearest labels, which choose a new label's parent


class Gap(NamedTuple):
    group: Group
    parent: LabelPath
    kind: ProposalKind


class _Evidence:
    """What is known of the pile's rows. Held-out texts have no say."""

    def __init__(self, pile: Pile) -> None:
        state, guided = pile.state, pile.state.tree.guided
        self.labels = defaultdict[int, set[LabelPath]](set)  # from a person or the coding index
        self.guided: dict[int, LabelPath] = {}
        self.fit_none = np.zeros(len(pile.texts), bool)
        for row in np.flatnonzero(~pile.held_out).tolist():
            for text in pile.copies[row]:
                if text.id in state.labelled:
                    self.labels[row].update(state.labelled[text.id].labels)
                elif text.id in state.answers and state.answers[text.id].outcome == "none":
                    self.fit_none[row] = True
                elif text.id in state.indexed:
                    self.labels[row].add(state.tree.index.labels[state.texts.copy_keys[text.id]])
                if text.id in guided:
                    self.guided[row] = state.tree.paths[guided[text.id]]

    def of(self, row: int) -> set[LabelPath]:
        """A text that was labelled before its label was split counts for the part that it guides."""
        given, guided = self.labels.get(row, set()), self.guided.get(row)
        return {guided} if guided and all(is_within(guided, label) for label in given) else given

    def owner(self, group: Group) -> LabelPath | None:
        rows = group.rows.tolist()
        if self.labels.keys().isdisjoint(rows) and np.isin(rows, [*self.guided]).mean() < _GUIDED_SHARE:
            return None
        return Counter(label for row in rows for label in sorted(self.of(row))).most_common(1)[0][0]


def _label_directions(pile: Pile, evidence: _Evidence, labels: Sequence[LabelPath]) -> np.ndarray:
    sums = _WORDING_EXAMPLES * pile.directions_of([*map(pile.state.taxonomy.wording, labels)])
    places = {label: place for place, label in enumerate(labels)}
    for row in sorted({*evidence.labels, *evidence.guided}):
        for label in evidence.of(row):
            sums[places[label]] += pile.directions[row]
    return normalize(sums)


def _refused(pile: Pile, evidence: _Evidence, group: Group) -> Group | None:
    """The part of a group that is more like its texts that fit no label than like its labelled ones."""
    refused = group.rows[evidence.fit_none[group.rows]]
    labelled = [row for row in group.rows.tolist() if row in evidence.labels]
    if not len(refused) or (labelled and len(refused) == 1):
        return None
    if not labelled:
        return group
    directions = pile.directions[group.rows]
    sides = normalize(np.stack([pile.directions[rows].sum(0) for rows in (refused, labelled)]))
    nearer = ((directions @ sides.T).argmax(1) == 0) & ~np.isin(group.rows, labelled)
    return pile.group(group.rows[nearer | evidence.fit_none[group.rows]])


def _distinctness(pile: Pile, groups: Sequence[Group]) -> np.ndarray:
    """High for a group that is tight, of a usual size or more, and far from the next group."""
    centres, sizes = np.stack([group.centre for group in groups]), np.array([len(g.rows) for g in groups])
    tightness = np.array([(pile.directions[group.rows] @ group.centre).mean() for group in groups])
    nearest = (centres @ centres.T - 2 * np.eye(len(groups))).max(1)
    return np.array(_DISTINCTNESS) @ [tightness, np.log(sizes.clip(max=1.2 * np.median(sizes))), -nearest]


def _novel_first(
    groups: Sequence[Group], left: list[int], known: np.ndarray, worth: np.ndarray
) -> list[Group]:
    """`known` is each one's cosine to its nearest label. A group counts as a label for those after it."""
    centres, order = np.stack([group.centre for group in groups]), []
    while left:
        order.append(groups[best := left.pop((known - worth)[left].argmin())])
        known = np.maximum(known, centres @ centres[best])
    return order


def find_gaps(pile: Pile, groups: Sequence[Group]) -> list[Gap]:
    """Best first: where people found no label, then what is far from all labels, and then splits."""
    taxonomy, evidence = pile.state.taxonomy, _Evidence(pile)
    labels = list(taxonomy)
    directions = _label_directions(pile, evidence, labels)
    leaves = np.array([not taxonomy.children(label) for label in labels])
    cosines = np.stack([group.centre for group in groups]) @ directions.T  # (groups, labels)
    to_leaves = np.where(leaves, cosines, -1)
    # A large classification has many labels with no text here, so only the better matches count as usual.
    usual = np.median(np.sort(to_leaves.max(0)[leaves])[-len(groups) :])
    nearest_groups = to_leaves.argmax(0)

    refused, uncovered, owned = list[Group](), list[int](), defaultdict[LabelPath, list[Group]](list)
    for number, group in enumerate(groups):
        chosen = to_leaves[number][nearest_groups == number].max(initial=-1)
        near = to_leaves[number].max() >= _NEAR * usual or chosen >= _NEAR_FOR_ITS_NEAREST * usual
        if part := _refused(pile, evidence, group):
            refused.append(part)
        elif owner := evidence.owner(group) or (labels[to_leaves[number].argmax()] if near else None):
            agreeing = [owner in (evidence.of(row) or {owner}) for row in group.rows.tolist()]
            owned[owner].append(group._replace(rows=group.rows[agreeing]))
        elif len(pile.ids(group)) >= SMALLEST_GROUP:
            uncovered.append(number)

    def under_likely_parent(group: Group) -> Gap:
        nearness, votes = directions @ group.centre, defaultdict[LabelPath, float](float)
        for place in np.argsort(-nearness, kind="stable")[:_VOTERS]:
            votes[labels[place][:-1] if leaves[place] else labels[place]] += nearness[place]
        related = nearness.max() >= _RELATED * usual or len(uncovered) < _MOSTLY_UNCOVERED * len(groups)
        return Gap(group, max(votes, key=votes.__getitem__) if related else (), "new")

    refused.sort(key=lambda group: -evidence.fit_none[group.rows].sum())
    novel = _novel_first(groups, uncovered, to_leaves.max(1), _distinctness(pile, groups))
    return [*map(under_likely_parent, [*refused, *novel]), *_splits(owned)]


def _splits(owned: dict[LabelPath, list[Group]]) -> list[Gap]:
    """The labels with the most texts come first."""
    gaps = []
    for label in sorted(owned, key=lambda label: -sum(len(group.rows) for group in owned[label])):
        parts = sorted(owned[label], key=lambda group: -len(group.rows))
        if len(clear := [group for group in parts if len(group.rows) >= _CLEAR_GROUP]) > 1:
            gaps += [Gap(group, label, "split") for group in clear]
    return gaps
