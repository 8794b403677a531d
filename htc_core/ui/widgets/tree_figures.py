"""The label tree as nested boxes, and as nodes and links. A point's id is its label's index."""

import textwrap
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from htc_core.domain.taxonomy import ROOT, LabelPath, Taxonomy, is_within, lineage
from htc_core.ui.widgets import charts
from htc_core.ui.widgets.colours import GREY, LINE, dimmed, ink
from htc_core.ui.widgets.text import chart_text, shorten

_LEVELS = 3  # shown at once, under the label in focus
_MOST_BOXES, _MOST_ROWS = 150, 30  # past these, one level fewer
_ROOT_FILL = "#C9CFDB"
_SIBLINGS = 16
_ROW_PIXELS = 23


@dataclass(frozen=True)
class Look:
    """How to show each label; the lists are in tree order."""

    taxonomy: Taxonomy
    counts: Counter[LabelPath]
    colours: list[str]
    hover: Callable[[LabelPath], str]


def _branch(taxonomy: Taxonomy, focus: LabelPath, most: int) -> list[LabelPath]:
    """The focus with its ancestors, and as many levels under it as keep to `most` labels."""
    labels = [label for label in taxonomy if is_within(focus, label) or is_within(label, focus)]
    for levels in range(_LEVELS, 0, -1):
        labels = [label for label in labels if len(label) <= len(focus) + levels]
        if len(labels) <= most:
            break
    return labels


def _nested(look: Look, labels: list[LabelPath], size: Callable[[LabelPath], int]) -> dict[str, Any]:
    """What a treemap and an icicle share. A box is at least as large as its children together."""
    sizes: Counter[LabelPath] = Counter()
    for label in reversed(labels):
        sizes[label] = max(sizes[label], size(label), 1)
        sizes[label[:-1]] += sizes[label]
    indices = [look.taxonomy.index(label) for label in labels]
    fills = [_ROOT_FILL, *(look.colours[index] for index in indices)]
    inks = [*map(ink, fills)]
    if st.context.theme.type == "dark":
        fills, inks = [*map(dimmed, fills)], ["#FFFFFF"] * len(fills)
    return {
        "ids": [str(index) for index in (ROOT, *indices)],
        "parents": ["", *(str(look.taxonomy.parents[index]) for index in indices)],
        "values": [sizes[label] for label in ((), *labels)],
        "branchvalues": "total",
        "marker": {"colors": fills, "line": {"width": 1}},
        "hovertext": ["All labels", *map(look.hover, labels)],
        "hoverinfo": "text",
        "textinfo": "label",
        "textfont": {"size": 13, "color": inks},
        "root": {"color": fills[0]},
        "pathbar": {"visible": True, "thickness": 24},
    }


def _wrapped(name: str, width: int, lines: int) -> str:
    return "<br>".join(map(chart_text, textwrap.wrap(name, width, max_lines=lines, placeholder="…")))


def boxes(look: Look, height: int) -> go.Figure:
    """A treemap of the top levels, by documents. A name that does not fit is hidden."""
    labels = _branch(look.taxonomy, (), _MOST_BOXES)
    parents = {label[:-1] for label in labels}
    names = [
        _wrapped(look.taxonomy.names.title(label), *((40, 1) if label in parents else (16, 3)))
        for label in labels
    ]
    trace = go.Treemap(labels=["All labels", *names], **_nested(look, labels, look.counts.__getitem__))
    return charts.figure([trace], height, uniformtext={"minsize": 10, "mode": "hide"})


def icicle(look: Look, chosen: LabelPath) -> go.Figure:
    """Of the chosen label's branch, or a leaf's parent's. Each innermost box has the room for a name."""
    focus = chosen if look.taxonomy.children(chosen) else chosen[:-1]
    labels = _branch(look.taxonomy, focus, _MOST_ROWS)
    rows = len(labels) - len({label[:-1] for label in labels}) + 1
    title = look.taxonomy.names.title
    names = [_wrapped(f"◆ {title(label)}" if label == chosen else title(label), 26, 2) for label in labels]
    trace = go.Icicle(
        labels=["All labels", *names],
        level=str(look.taxonomy.index(focus) if focus else ROOT),
        leaf={"opacity": 1},
        **_nested(look, labels, lambda _: 1),
    )
    return charts.figure([trace], min(max(320, 38 * rows), 4000), top=28 if focus else 0)


def neighbourhood(look: Look, chosen: LabelPath) -> Taxonomy:
    """What of the tree fits on a page: the chosen label's path, and its largest relatives."""
    taxonomy = look.taxonomy
    if len(taxonomy) <= 2 * _SIBLINGS:
        return taxonomy
    shown = set(lineage(chosen))
    parents = [(), *lineage(chosen)]
    nearest = parents[-1] if taxonomy.children(chosen) else parents[-2]
    for parent in parents:
        most = _SIBLINGS + 4 if parent == nearest else _SIBLINGS // len(parents[1:] or [()]) + 2
        shown.update(sorted(taxonomy.children(parent), key=lambda label: -look.counts[label])[:most])
    return Taxonomy(shown)


def node_link(look: Look, chosen: LabelPath) -> go.Figure:
    """Of the chosen label's neighbourhood, with the root at the left. A node grows with its documents."""
    shown, largest = neighbourhood(look, chosen), max(look.counts.values(), default=1)
    tips = [label for label in shown if not shown.children(label)]
    rows = {label: float(row) for row, label in enumerate(tips)}
    for label in reversed(((), *shown)):
        if children := shown.children(label):
            rows[label] = (rows[children[0]] + rows[children[-1]]) / 2

    def links(labels: Iterable[LabelPath], colour: str, width: float) -> go.Scatter:
        x = [v for p in labels for v in (len(p) - 1, len(p) - 0.2, len(p) - 0.2, len(p), None)]
        y = [v for p in labels for v in (rows[p[:-1]], rows[p[:-1]], rows[p], rows[p], None)]
        return go.Scatter(x=x, y=y, mode="lines", line={"color": colour, "width": width}, hoverinfo="skip")

    def name(label: LabelPath) -> str:
        hidden = len(look.taxonomy.children(label)) - len(shown.children(label))
        room = max(12, (84 if label in tips else 60) // shown.depth)
        text = chart_text(shorten(look.taxonomy.names.title(label), min(room, 34)))
        if hidden:
            text += f" (+{hidden})"
        return f"<b>{text}</b>" if label == chosen else text

    labels = list(shown)
    indices = [look.taxonomy.index(label) for label in labels]
    nodes = go.Scatter(
        x=[len(label) for label in labels],
        y=[rows[label] for label in labels],
        customdata=indices,
        mode="markers+text",
        text=[name(label) for label in labels],
        textposition=["middle right" if label in tips else "top right" for label in labels],
        textfont={"size": 12},
        marker={
            "size": [8 + 14 * (look.counts[label] / largest) ** 0.5 for label in labels],
            "color": [look.colours[index] for index in indices],
            "symbol": ["diamond" if label == chosen else "circle" for label in labels],
            "line": {"color": GREY, "width": 1},
            "opacity": 1,
        },
        unselected={"marker": {"opacity": 1}},
        hovertext=[look.hover(label) for label in labels],
        hoverinfo="text",
        cliponaxis=False,
    )
    traces = [links(labels, LINE, 1), links(lineage(chosen), GREY, 2.5), nodes]
    x = charts.HIDDEN | {"range": [0.65, shown.depth + max(1.25, 0.38 * shown.depth)]}
    y = charts.HIDDEN | {"range": [len(tips) - 0.3, -0.9]}
    height = max(220, _ROW_PIXELS * len(tips) + 40)
    return charts.plot(traces, height, x, y, top=10, showlegend=False, hovermode="closest", dragmode=False)
