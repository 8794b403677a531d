"""The Graphormer's attention from the chosen label, on the tree and as a heat map."""

from collections.abc import Sequence
from html import escape

import numpy as np
import streamlit as st

from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath, Taxonomy, show_path, with_ancestors
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import HierarchyState
from htc_core.ui.widgets import html_buttons
from htc_core.ui.widgets.bars import percent_html
from htc_core.ui.widgets.colours import SCORE_RGB
from htc_core.ui.widgets.legend import distinct_names
from htc_core.ui.widgets.text import isolated, shorten
from htc_core.ui.widgets.tree_rows import by_branch, cells, nested, relation

_ROWS = 16
_LEAST_GAIN = 0.02
_AVERAGE = "Average"

ByLabel = dict[LabelPath, float]


def choose_head(view: RunView) -> int | None:
    """None for the average."""
    heads = view.predictor().model.graphormer.heads
    head = HierarchyState.control(
        st.segmented_control,
        f"Attention head. The graph encoder has one layer, with {count(heads, 'head')}.",
        "head",
        _AVERAGE,
        options=[_AVERAGE, *(str(number + 1) for number in range(heads))],
        required=True,
        key=f"head_of_{heads}",
    )
    return None if head == _AVERAGE else int(head) - 1


def _gains(
    paths: Sequence[LabelPath], label: LabelPath, weights: np.ndarray, prior: np.ndarray
) -> np.ndarray:
    gains = weights - prior
    gains[paths.index(label)] = 0
    return gains


def learned(taxonomy: Taxonomy, label: LabelPath, weights: np.ndarray, prior: np.ndarray | None) -> str:
    """Where the label's attention goes, and what of that the tree's shape does not account for."""
    paths = taxonomy.paths
    most = [int(index) for index in np.argsort(-weights, kind="stable")[:2]]
    gains = _gains(paths, label, weights, weights if prior is None else prior)
    gained = int(gains.argmax())
    names = distinct_names([label, *(paths[index] for index in (*most, gained))], taxonomy.codes)

    def bold(other: LabelPath) -> str:
        return f"<b>{isolated(show_path(names[other]))}</b>"

    def name(index: int) -> str:
        return "itself" if paths[index] == label else f"{relation(label, paths[index])} {bold(paths[index])}"

    listed = " and ".join(f"{name(index)} ({percent_html(weights[index])})" for index in most)
    said = f"{bold(label)} attends most to {listed}."
    if prior is None:
        return said
    if gains[gained] < _LEAST_GAIN:
        return f"{said} No other label gets much more than the tree's shape alone would give it."
    return (
        f"{said} What it has learned is to favour {name(gained)}: {percent_html(weights[gained])}, where the "
        f"tree's shape alone would give {percent_html(prior[gained])}."
    )


def drawn(
    paths: Sequence[LabelPath], label: LabelPath, weights: np.ndarray, prior: np.ndarray | None
) -> set[LabelPath]:
    """The label, those that its sentence names, and the most attended to, each with its ancestors."""
    order = np.argsort(-weights, kind="stable")[:_ROWS].tolist()
    named = [*order[:2], *([] if prior is None else [int(_gains(paths, label, weights, prior).argmax())])]
    shown = with_ancestors([label, *(paths[index] for index in named)])
    for index in order:
        if len(more := shown | with_ancestors([paths[index]])) <= _ROWS:
            shown = more
    return shown


def _tree(label: LabelPath, names: dict[LabelPath, str], weights: ByLabel, prior: ByLabel) -> str:
    top = max([*weights.values(), *prior.values(), 1e-9])

    def row(other: LabelPath) -> str:
        tick = prior[other] / top if prior else None
        return html_buttons.button(
            cells(isolated(shorten(names[other], 70)), percent_html(weights[other]), tick),
            {"label": other},
            other,
            "htc-row" if other == label else "htc-row other",
            other == label,
            style=f"--now: {weights[other] / top:.1%}",
            title=show_path(other),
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
    from htc_core.explain.attention import label_attention

    taxonomy = view.taxonomy
    found = label_attention(view.predictor(), [label], head)
    weights, prior = found.weights[0], found.prior[0] if view.settings.graph_encoder == "graphormer" else None
    lead.html(
        f'<div class="htc-answer"><p>{learned(taxonomy, label, weights, prior)}</p>'
        "Attention mixes other labels into a label, and is the same for every text. "
        "The Document page shows what that lends each word.</div>"
    )
    shown = sorted(drawn(taxonomy.paths, label, weights, prior))
    indices = [taxonomy.index(other) for other in shown]
    ends = distinct_names(shown, taxonomy.codes)
    names = {other: show_path(ends[other]) for other in shown}
    now = dict(zip(shown, weights[indices].tolist(), strict=True))
    before = {} if prior is None else dict(zip(shown, prior[indices].tolist(), strict=True))
    tree = _tree(label, names, now, before)
    ticks = " A tick is what the tree's shape alone would give." if before else ""
    heat = _heat_map(label, names, label_attention(view.predictor(), shown, head).weights[:, indices])
    html_buttons.draw(
        f'<div class="htc-attention" style="--colour: rgb({SCORE_RGB})"><figure>{tree}<figcaption>'
        f"Where the attention of ◆ goes; these labels get {weights[indices].sum():.0%} of it.{ticks}"
        f"</figcaption></figure><figure>{heat}<figcaption>The same labels, in tree order. A stronger colour "
        "means that the row attends more to the column.</figcaption></figure></div>",
        "attention",
        HierarchyState.change,
    )
