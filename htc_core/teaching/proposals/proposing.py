"""Proposing labels: a whole tree for a pile that has none, or else what its tree is missing."""

import numpy as np

from htc_core.collection.proposals import Dismissals, Proposal
from htc_core.teaching.proposals import grouping
from htc_core.teaching.proposals.group_names import GroupNames
from htc_core.teaching.proposals.pile import Pile
from htc_core.teaching.proposals.tree_gaps import find_gaps


def propose(pile: Pile, dismissals: Dismissals, count: int | None = None) -> list[Proposal]:
    """Best first. A new tree has `count` leaves, and for a tree that exists there are at most so many."""
    if pile.state.tree.ids:
        return _additions(pile, dismissals, count)
    return [proposal for proposal in _new_tree(pile, count) if not dismissals.cover(proposal.ids)]


def _new_tree(pile: Pile, count: int | None) -> list[Proposal]:
    """The largest group comes first, and so has the first choice of names."""
    groups = sorted(pile.groups(count), key=lambda group: -len(pile.ids(group)))
    names = GroupNames(pile, groups)
    leaves = [*map(names.of_leaf, range(len(groups)))]
    families = grouping.families(np.stack([group.centre for group in groups]))
    parents = {
        family: names.of_rest()
        if family == grouping.UNRELATED
        else names.of_parent(np.flatnonzero(families == family).tolist())
        for family in dict.fromkeys(families)
    }
    return [
        Proposal((parents[family], name), tuple(keywords), pile.ids(group))
        for group, family, (name, keywords) in zip(groups, families, leaves, strict=True)
    ]


def _additions(pile: Pile, dismissals: Dismissals, count: int | None) -> list[Proposal]:
    groups = pile.groups()
    gaps = [gap for gap in find_gaps(pile, groups) if not dismissals.cover(pile.ids(gap.group))][:count]
    proposed = {gap.group.rows[0] for gap in gaps}
    rest = [group for group in groups if proposed.isdisjoint(group.rows)]
    names, proposals = GroupNames(pile, [*(gap.group for gap in gaps), *rest]), []
    for number, gap in enumerate(gaps):
        name, keywords = names.of_leaf(number)
        proposals.append(Proposal((*gap.parent, name), tuple(keywords), pile.ids(gap.group), gap.kind))
    return proposals
