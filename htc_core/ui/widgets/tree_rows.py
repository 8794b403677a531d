"""A part of the tree as HTML, with a row for each label."""

from collections.abc import Callable, Iterable

from htc_core.domain.taxonomy import LabelPath, Taxonomy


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
