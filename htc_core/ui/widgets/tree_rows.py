"""A part of the tree as HTML, with a row for each label, and how two labels in it are related."""

from collections.abc import Callable, Iterable, Mapping

from htc_core.domain.taxonomy import LabelPath, Taxonomy, is_within


def nested(
    labels: Iterable[LabelPath],
    row: Callable[[LabelPath], str],
    weight: Callable[[LabelPath], float],
    after: Callable[[LabelPath], str] = lambda parent: "",
) -> str:
    """The labels and their ancestors as lists in lists, the weightiest first. `after` may end each list."""
    shown = Taxonomy(labels)

    def branch(parent: LabelPath) -> str:
        children = sorted(shown.children(parent), key=weight, reverse=True)
        items = "".join(f"<li>{row(label)}{branch(label)}</li>" for label in children)
        look = "" if parent else ' class="htc-tree"'
        return f"<ul{look}>{items}{after(parent)}</ul>" if children else ""

    return branch(())


def by_branch(values: Mapping[LabelPath, float]) -> Callable[[LabelPath], float]:
    """A weight for `nested`: a label's value together with its descendants'."""
    return lambda branch: sum(value for label, value in values.items() if is_within(label, branch))


def cells(name: str, number: str, tick: float | None = None, badge: str = "") -> str:
    """What a row holds. The texts are HTML. The row's `--now` is the length of its bar."""
    mark = "" if tick is None else f'<u style="left: {tick:.1%}"></u>'
    return (
        f'<span class="htc-name">{name}</span>{badge}'
        f'<span class="htc-number">{number}</span><span class="htc-bar"><i></i>{mark}</span>'
    )


def relation(label: LabelPath, other: LabelPath) -> str:
    """To stand before the `other` one's name."""
    if is_within(label, other):
        return "its parent" if other == label[:-1] else "its ancestor"
    if is_within(other, label):
        return "its child" if other[:-1] == label else "its descendant"
    if other[:-1] == label[:-1]:
        return "its sibling"
    return "its relative" if other[0] == label[0] else "another branch's"
