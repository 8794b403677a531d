"""The tree as boxes in boxes. Each is at least as large as its name, so that none goes without one."""

from collections.abc import Iterable
from html import escape

from htc_core.domain.taxonomy import LabelPath, Taxonomy, is_within, lineage, with_ancestors
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.widgets import colours, html_buttons
from htc_core.ui.widgets.html_buttons import label_button
from htc_core.ui.widgets.text import isolated, shorten

_MOST_BOXES = 160  # of one level
_MOST_ROOM = 3600  # in characters; a further level is drawn only within it
_WIDEST = 9  # ems, for the label with the most documents


def drawn(view: RunView, chosen: LabelPath) -> tuple[LabelPath, set[LabelPath]]:
    """The widest branch that has room for the chosen label and its children, and its labels to draw."""
    taxonomy = view.taxonomy
    wanted = (taxonomy.children(chosen) or [chosen])[0]
    for branch in ((), *lineage(wanted[:-1])):
        level = sorted(taxonomy.children(branch), key=lambda label: -view.training_counts[label])
        shown = set(level[:_MOST_BOXES])
        while (level := _next_level(taxonomy, level)) and _room([*shown, *level]) <= _MOST_ROOM:
            shown.update(level)
        if wanted in shown:
            break
    return branch, shown | (with_ancestors([wanted]) - set(lineage(branch)))


def _room(labels: Iterable[LabelPath]) -> int:
    return sum(len(label[-1]) + 8 for label in labels)


def _next_level(taxonomy: Taxonomy, level: list[LabelPath]) -> list[LabelPath]:
    return [child for label in level for child in taxonomy.children(label)]


def html(view: RunView, chosen: LabelPath) -> str:
    taxonomy, counts = view.taxonomy, view.training_counts
    branch, shown = drawn(view, chosen)
    parents = {label[:-1] for label in shown}
    largest = max(1, *(counts[label] for label in shown - parents))

    def tile(label: LabelPath, look: str) -> str:
        f1, hidden = view.f1(label), 0 if label in parents else len(taxonomy.children(label))
        more = f" (+{hidden:,})" if hidden else ""
        figure = "" if f1 is None else f" <small>{f1:.2f}</small>"
        fill = "" if f1 is None else f"; background: {colours.f1_colour(f1)}; color: {colours.INK}"
        width = _WIDEST * min(1, counts[label] / largest) ** 0.5
        return html_buttons.button(
            isolated(shorten(label[-1], 70)) + more + figure,
            {"label": label[:-1] if label == chosen else label},
            label,
            look,
            label == chosen,
            style=f"--size: {max(1, counts[label])}; --width: {width:.1f}em{fill}",
            title="\n".join([*view.about(label), shorten(taxonomy.descriptions.get(label, ""), 200)]).strip(),
        )

    def inside(parent: LabelPath) -> str:
        children = taxonomy.children(parent)
        listed = sorted((child for child in children if child in shown), key=lambda child: -counts[child])
        rest = len(children) - len(listed)
        more = f'<span class="htc-muted">and {rest:,} smaller ones: search for them</span>' if rest else ""
        return "".join(map(box, listed)) + more

    def box(label: LabelPath) -> str:
        if label not in parents:
            return tile(label, "htc-tile")
        room = _room(other for other in shown if is_within(other, label))
        return (
            f'<div class="htc-box" style="--room: {room}" role="group" aria-label="{escape(label[-1])}">'
            f"{tile(label, 'htc-tile htc-lid')}{inside(label)}</div>"
        )

    above = [(), *lineage(branch)] if branch else []
    trail = " › ".join(
        label_button(label[-1] if label else "All labels", label, "htc-chip", label == chosen)
        for label in above
    )
    boxes = f'<div class="htc-treemap htc-scrolls">{inside(branch)}</div>'
    return f'<div class="htc-chips htc-trail">{trail}</div>{boxes}'
