"""How one label stands to another, in words."""

from htc_core.domain.taxonomy import LabelPath, is_within


def relation(label: LabelPath, other: LabelPath) -> str:
    """To stand before the `other` one's name."""
    if is_within(label, other):
        return "its parent" if other == label[:-1] else "its ancestor"
    if is_within(other, label):
        return "its child" if other[:-1] == label else "its descendant"
    if other[:-1] == label[:-1]:
        return "its sibling"
    return "its relative" if other[0] == label[0] else "another branch's"
