"""A tree as a ring, with its top level outermost, and arcs across it between pairs of labels."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from htc_core.domain.taxonomy import LabelPath, Taxonomy
from htc_core.ui.widgets import html_buttons, labels
from htc_core.ui.widgets.colours import PALETTE

_SIZE = (760, 500)  # the picture's own units; the ring's centre is the origin
_OUTER, _INNER, _NAMES = 205, 168, 218  # radii
_GAP = 0.012  # of a turn, between two branches, where they are few
_NAMED, _LINE = 12, 39  # the most names on each side, and the room for one

Span = tuple[float, float]  # in turns, clockwise from the top


class Arc(NamedTuple):
    ends: tuple[LabelPath, LabelPath]
    strength: float  # from 0 to 1
    title: str


def _spans(shown: Taxonomy, branch: LabelPath, names: Taxonomy) -> dict[LabelPath, Span]:
    """Each leaf has the same share of the ring, and siblings stand in the order of their codes and names."""
    leaves: Counter[LabelPath] = Counter()
    for label in reversed(shown.paths):
        leaves[label] = leaves[label] or 1
        leaves[label[:-1]] += leaves[label]
    branches = len(shown.children(branch))
    gap = min(_GAP, 0.2 / branches)
    step, spans = (1 - gap * branches) / leaves[branch], {}

    def place(parent: LabelPath, start: float) -> None:
        for label in sorted(shown.children(parent), key=names.names.title):
            spans[label] = (start, start + step * leaves[label])
            place(label, start)
            start = spans[label][1] + (gap if parent == branch else 0)

    place(branch, gap / 2)
    return spans


def _point(turn: float, radius: float) -> tuple[float, float]:
    return round(radius * math.sin(math.tau * turn), 1), round(-radius * math.cos(math.tau * turn), 1)


def _at(turn: float, radius: float) -> str:
    return "{:g} {:g}".format(*_point(turn, radius))


def _band(span: Span, radius: float) -> str:
    margin = min(0.0007, (span[1] - span[0]) / 5)
    start, end = span[0] + margin, span[1] - margin
    return f"M{_at(start, radius)}A{radius:g} {radius:g} 0 {int(end - start > 0.5)} 1 {_at(end, radius)}"


def _callouts(turns: dict[LabelPath, float]) -> dict[LabelPath, tuple[float, float]]:
    """Where each name begins: beside its branch, or as near as the names above and below allow."""
    places: dict[LabelPath, tuple[float, float]] = {}
    lowest = (_SIZE[1] - _LINE) / 2
    for side in (1, -1):
        here = [label for label, turn in turns.items() if (turn < 0.5) == (side == 1)][:_NAMED]
        y = -lowest - _LINE
        for row, label in enumerate(sorted(here, key=lambda label: side * turns[label])):
            y = min(max(_point(turns[label], _NAMES)[1], y + _LINE), lowest - _LINE * (len(here) - 1 - row))
            places[label] = (side * _NAMES, y)
    return places


def html(taxonomy: Taxonomy, shown: Taxonomy, branch: LabelPath, arcs: Sequence[Arc], chosen: int) -> str:
    """Of the `shown` labels under `branch`. A click gives an `arc`, from 1, or a `branch`."""
    spans, level = _spans(shown, branch, taxonomy), len(branch) + 1
    middles = {label: sum(span) / 2 for label, span in spans.items()}
    tops = [label for label in spans if len(label) == level]
    colours = {top: PALETTE[place % len(PALETTE)] for place, top in enumerate(tops)}
    thickness = min(14, (_OUTER - _INNER) / (shown.depth - len(branch)))
    bands = dict.fromkeys(tops, "")
    for label, span in spans.items():
        bands[label[:level]] += _band(span, round(_OUTER - thickness * (len(label) - level + 0.5), 1))
    parts = [
        f'<path d="{bands[top]}" stroke="{colours[top]}" stroke-width="{thickness - 1.5:.1f}">'
        f"<title>{escape(taxonomy.names.title(top))}</title></path>"
        for top in tops
    ]
    rim = _OUTER - thickness * (shown.depth - len(branch)) - 3
    for number, arc in reversed(list(enumerate(arcs, 1))):
        one, other = (middles[end] for end in arc.ends)
        apart = min(abs(one - other), 1 - abs(one - other))
        bend = rim * max(0.15, 0.8 - 2.5 * apart)  # near labels are joined near the rim
        curve = f"M{_at(one, rim)}C{_at(one, bend)} {_at(other, bend)} {_at(other, rim)}"
        ends = "".join(
            f'<path d="{_band(spans[end], _OUTER - thickness * (len(end) - level + 0.5))}" '
            f'class="htc-end" stroke-width="{thickness + 1:.1f}"/>'
            for end in arc.ends
        )
        parts.append(
            f'<g class="htc-arc{" chosen" if number == chosen else ""}" '
            f'data-pick="{escape(json.dumps({"arc": number}))}"><title>{escape(arc.title)}</title>'
            f'<path d="{curve}" class="htc-reach"/>'
            f'<path d="{curve}" stroke-width="{1 + 4.5 * arc.strength:.1f}"/>{ends}</g>'
        )
    widest = sorted(tops, key=lambda top: spans[top][0] - spans[top][1])
    names = []
    for top, (x, y) in _callouts({top: middles[top] for top in widest}).items():
        lead = f"M{_at(middles[top], _OUTER)}L{_at(middles[top], _OUTER + 6)}L{x:g} {y:g}"
        parts.append(f'<path d="{lead}" stroke="{colours[top]}"/>')
        side = "left" if x > 0 else "right"
        place = f"{side}: {0.5 + _NAMES / _SIZE[0]:.1%}; top: {0.5 + y / _SIZE[1]:.1%}"
        name, title = labels.own_name(taxonomy, top), taxonomy.names.title(top)
        opens = top if shown.children(top) else branch
        names.append(html_buttons.button(name, {"branch": opens}, ["ring", top], style=place, title=title))
    box = f"{-_SIZE[0] / 2} {-_SIZE[1] / 2} {_SIZE[0]} {_SIZE[1]}"
    picture = f'<svg viewBox="{box}" role="img" aria-label="The tree, with arcs between alike labels">'
    return f'<div class="htc-ring">{picture}{"".join(parts)}</svg>{"".join(names)}</div>'
