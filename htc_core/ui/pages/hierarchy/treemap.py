"""The tree as boxes in boxes. A box shows its children where their names fit into it."""

from collections.abc import Iterator
from typing import NamedTuple

from htc_core.domain.taxonomy import LabelPath, lineage
from htc_core.ui.pages.hierarchy import chosen_label
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.widgets import colours, html_buttons
from htc_core.ui.widgets.box_layout import Rect, areas, squarified
from htc_core.ui.widgets.labels import own_name
from htc_core.ui.widgets.text import shorten

# In pixels, on a laptop's screen. The browser stretches the result to the room that it has.
_WIDTH, _HEIGHTS, _LID, _LINE = 620, (260, 720), 24, 15.4
_CHARACTER, _MARGIN = 120, 1500  # the area that a name takes
_LETTER = 7  # and the width of one letter on a lid
_LONGEST = 60  # characters; the rest may be cut
_FULL = 0.9  # of a box, that its children's names may take
_AIRY = 0.6  # and that they may take with further levels


class Box(NamedTuple):
    label: LabelPath
    place: Rect  # in shares of its parent's inside
    lines: int  # of text, that it has room for
    inside: list["Box"]


def _need(view: RunView, label: LabelPath, levels: int = 0) -> float:
    """The area for its name, and for those of so many levels under it."""
    below = sum(_need(view, child, levels - 1) for child in view.taxonomy.children(label)) if levels else 0
    return _MARGIN + _CHARACTER * min(len(view.taxonomy.names.title(label)) + 5, _LONGEST) + below / _FULL


def _boxes(view: RunView, labels: list[LabelPath], width: float, height: float) -> list[Box]:
    least = [_need(view, label) for label in labels]
    for levels in range(1, view.taxonomy.depth - len(labels[0]) + 1):
        deeper = [_need(view, label, levels) / _FULL for label in labels]
        if sum(deeper) > _AIRY * width * height:
            break
        least = deeper
    sizes = areas([view.training_counts[label] for label in labels], least, width * height)
    ordered, boxes = sorted(zip(sizes, labels, strict=True), key=lambda box: -box[0]), []
    for (_, label), rect in zip(
        ordered, squarified([size for size, _ in ordered], width, height), strict=True
    ):
        children, room = view.taxonomy.children(label), (rect.width, rect.height - _LID)
        fit = bool(children) and sum(_need(view, child) for child in children) <= _FULL * room[0] * room[1]
        fit = fit and rect.width >= min(_LETTER * (len(view.taxonomy.names.title(label)) + 1), 0.3 * _WIDTH)
        place = Rect(rect.x / width, rect.y / height, rect.width / width, rect.height / height)
        boxes.append(
            Box(
                label,
                place,
                max(1, int((rect.height - 9) / _LINE)),
                _boxes(view, children, *room) if fit else [],
            )
        )
    return boxes


def labels_in(boxes: list[Box]) -> Iterator[LabelPath]:
    for box in boxes:
        yield box.label
        yield from labels_in(box.inside)


def _largest(view: RunView, branch: LabelPath, wanted: LabelPath) -> list[LabelPath]:
    """Its children that fit, and in any case the one on the way to `wanted`."""
    on_the_way, room, shown = wanted[: len(branch) + 1], float(_WIDTH * _HEIGHTS[1]), []
    for label in sorted(view.taxonomy.children(branch), key=lambda child: -view.training_counts[child]):
        if room > 0 or label == on_the_way:
            room -= _need(view, label)
            shown.append(label)
    return shown


def drawn(view: RunView, chosen: LabelPath) -> tuple[LabelPath, list[Box], float]:
    """The widest branch that has room for the chosen label and its children, its boxes, and their height."""
    wanted = (view.taxonomy.children(chosen) or [chosen])[0]
    for branch in ((), *lineage(wanted[:-1])):
        labels = _largest(view, branch, chosen)
        need = sum(_need(view, label, 2) for label in labels) / _FULL / _AIRY
        height = min(max(1.1 * need / _WIDTH, _HEIGHTS[0]), _HEIGHTS[1])
        if wanted in labels_in(boxes := _boxes(view, labels, _WIDTH, height)):
            break
    return branch, boxes, height


def html(view: RunView, chosen: LabelPath) -> str:
    taxonomy, (branch, boxes, height) = view.taxonomy, drawn(view, chosen)

    def shown(box: Box) -> str:
        label, f1 = box.label, view.f1(box.label)
        hidden = 0 if box.inside else len(taxonomy.children(label))
        figures = ("" if f1 is None else f"{f1:.2f}") + (f" (+{hidden:,})" if hidden else "")
        tile = html_buttons.button(
            f"<span>{own_name(taxonomy, label)} <small>{figures}</small></span>",
            {"label": label[:-1] if label == chosen else label},
            label,
            "htc-tile" + (" htc-lid" if box.inside else "") + ("" if f1 is None else " htc-shaded"),
            label == chosen,
            style=f"--lines: {1 if box.inside else box.lines}; --fill: {colours.f1_colour(f1)}",
            title="\n".join([*view.about(label), shorten(taxonomy.descriptions.get(label, ""), 200)]).strip(),
        )
        place = "left: {:.2%}; top: {:.2%}; width: {:.2%}; height: {:.2%}".format(*box.place)
        inside = f"<div>{''.join(map(shown, box.inside))}</div>" if box.inside else ""
        return f'<div class="htc-box" style="{place}">{tile}{inside}</div>'

    trail = chosen_label.trail(view, branch) if branch else ""
    rest = len(taxonomy.children(branch)) - len(boxes)
    more = f'<p class="htc-note">{rest:,} smaller ones have no room. Search for them.</p>' if rest else ""
    look = f'class="htc-treemap htc-scrolls" style="--height: {height:.0f}px"'
    return f"{trail}<div {look}>{''.join(map(shown, boxes))}</div>{more}"
