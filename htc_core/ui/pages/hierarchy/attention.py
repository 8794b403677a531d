"""The graph encoder's attention: over the whole tree, and from the chosen label."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

import numpy as np
import streamlit as st

from htc_core.domain.taxonomy import LabelPath, Taxonomy, with_ancestors
from htc_core.ui.pages.hierarchy import alike
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import HierarchyState
from htc_core.ui.widgets import html_buttons, labels
from htc_core.ui.widgets.bars import small_percent
from htc_core.ui.widgets.colours import SCORE_RGB
from htc_core.ui.widgets.text import shorten
from htc_core.ui.widgets.tree_rows import by_branch, cells, nested, relation

_ROWS = 16
_AVERAGE = "Average"

ByLabel = dict[LabelPath, float]


class Gain(NamedTuple):
    prior: np.ndarray
    favoured: list[int]


def choose_head(view: RunView) -> int | None:
    """None for the average."""
    heads = view.predictor().model.graphormer.heads
    head = HierarchyState.control(
        st.segmented_control,
        "Attention head",
        "head",
        _AVERAGE,
        options=[_AVERAGE, *(str(number + 1) for number in range(heads))],
        required=True,
        key=f"head_of_{heads}",
    )
    return None if head == _AVERAGE else int(head) - 1


def learned(taxonomy: Taxonomy, label: LabelPath, weights: np.ndarray, gained: Gain | None) -> str:
    """Where the label's attention goes, and the label that gains most on what the tree's shape gives it."""

    def name(index: int) -> str:
        other = taxonomy.paths[index]
        return (
            "itself" if other == label else f"{relation(label, other)} <b>{labels.html(taxonomy, other)}</b>"
        )

    most = np.argsort(-weights, kind="stable")[:2].tolist()
    listed = " and ".join(f"{name(index)} ({small_percent(weights[index])})" for index in most)
    said = f"<b>{labels.html(taxonomy, label)}</b> attends most to {listed}."
    if gained is None:
        return said
    if not gained.favoured:
        return f"{said} No label gets twice what the tree's shape alone would give it."
    first = gained.favoured[0]
    return (
        f"{said} It favours {name(first)}, which gets {small_percent(weights[first])}: "
        f"{weights[first] / gained.prior[first]:,.1f} times what the tree's shape alone would give it."
    )


def drawn(
    paths: Sequence[LabelPath], label: LabelPath, weights: np.ndarray, named: list[int]
) -> set[LabelPath]:
    """The label, those that its sentence names, and the most attended to, each with its ancestors."""
    order = np.argsort(-weights, kind="stable")[:_ROWS].tolist()
    shown = with_ancestors([label, *(paths[index] for index in (*order[:2], *named))])
    for index in order:
        if len(more := shown | with_ancestors([paths[index]])) <= _ROWS:
            shown = more
    return shown


def _tree(taxonomy: Taxonomy, label: LabelPath, weights: ByLabel, prior: ByLabel) -> str:
    top = max([*weights.values(), *prior.values(), 1e-9])

    def row(other: LabelPath) -> str:
        tick = prior[other] / top if prior else None
        return html_buttons.button(
            cells(labels.own_name(taxonomy, other), f"{weights[other]:.1%}", tick),
            {"label": other},
            other,
            "htc-row" if other == label else "htc-row other",
            other == label,
            style=f"--now: {weights[other] / top:.1%}",
        )

    return nested(weights, row, by_branch(weights))


def _heat_map(label: LabelPath, shown: dict[LabelPath, str], values: np.ndarray) -> str:
    names = [("◆ " if other == label else "") + escape(shorten(name, 26)) for other, name in shown.items()]
    shades = values / max(values.max(), 1e-9)
    rows = (
        f'<tr><th scope="row"><bdi>{name}</bdi></th>'
        + "".join(
            f'<td style="background: rgba({SCORE_RGB}, {0.04 + 0.96 * shade:.2f})" '
            f'title="{name} → {other}: {value:.1%}"></td>'
            for other, value, shade in zip(names, values[number], shades[number], strict=True)
        )
        + "</tr>"
        for number, name in enumerate(names)
    )
    columns = "".join(f'<th scope="col"><bdi>{name}</bdi></th>' for name in names)
    return f'<table class="htc-heat">{"".join(rows)}<tfoot><tr><td></td>{columns}</tr></tfoot></table>'


def draw(view: RunView, label: LabelPath) -> None:
    lead, head = st.empty(), choose_head(view)
    from htc_core.explain.attention import favoured, label_attention

    taxonomy, has_prior = view.taxonomy, view.settings.graph_encoder == "graphormer"
    if has_prior:
        alike.draw(view, label, None if head is None else head + 1, lead)
    found = label_attention(view.predictor(), [label], head)
    weights, prior = found.weights[0], found.prior[0]
    gained = Gain(prior, favoured(weights, prior)) if has_prior else None
    st.html(
        f'<div class="htc-answer"><p>{learned(taxonomy, label, weights, gained)}</p>'
        "Attention mixes other labels into a label, and is the same for every text.</div>"
    )
    shown = sorted(drawn(taxonomy.paths, label, weights, gained.favoured[:1] if gained else []))
    indices = [taxonomy.index(other) for other in shown]
    now = dict(zip(shown, weights[indices].tolist(), strict=True))
    before = dict(zip(shown, prior[indices].tolist(), strict=True)) if has_prior else {}
    tree = _tree(taxonomy, label, now, before)
    ticks = " A tick is what the tree's shape alone would give." if before else ""
    names = {other: taxonomy.names.short(other) for other in shown}
    heat = _heat_map(label, names, label_attention(view.predictor(), shown, head).weights[:, indices])
    html_buttons.draw(
        f'<div class="htc-attention" style="--colour: rgb({SCORE_RGB})"><figure>{tree}<figcaption>'
        f"A bar is a label's share of the attention of ◆. These labels get {weights[indices].sum():.0%} of "
        f"it.{ticks}</figcaption></figure><figure>{heat}<figcaption>These are the same labels. A stronger "
        "colour means that the row attends more to the column.</figcaption></figure></div>",
        "attention",
        HierarchyState.change,
    )
