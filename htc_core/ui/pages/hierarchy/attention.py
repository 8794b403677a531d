"""The Graphormer's attention from the chosen label, on the tree and as a heat map."""

from collections.abc import Sequence
from html import escape

import numpy as np
import streamlit as st

from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath, Taxonomy, is_within, show_path, with_ancestors
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import HierarchyState
from htc_core.ui.widgets import html_buttons
from htc_core.ui.widgets.bars import percent
from htc_core.ui.widgets.colours import SCORE_RGB
from htc_core.ui.widgets.legend import distinct_names
from htc_core.ui.widgets.relatives import relation
from htc_core.ui.widgets.text import shorten
from htc_core.ui.widgets.tree_rows import nested

_ROWS = 16
_LEAST_GAIN = 0.02
_AVERAGE = "Average"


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

    def name(index: int) -> str:
        other = paths[index]
        return (
            "itself"
            if other == label
            else f"{relation(label, other)} <b><bdi>{escape(show_path(names[other]))}</bdi></b>"
        )

    def share(value: float) -> str:
        return escape(percent(value))

    listed = " and ".join(f"{name(index)} ({share(weights[index])})" for index in most)
    said = f"<b><bdi>{escape(show_path(names[label]))}</bdi></b> attends most to {listed}."
    if prior is None:
        return said
    if gains[gained] < _LEAST_GAIN:
        return f"{said} No other label gets much more than the tree's shape alone would give it."
    return (
        f"{said} What it has learned is to favour {name(gained)}: {share(weights[gained])}, where the "
        f"tree's shape alone would give {share(prior[gained])}."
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


def _tree(
    label: LabelPath,
    names: dict[LabelPath, str],
    weights: dict[LabelPath, float],
    prior: dict[LabelPath, float],
) -> str:
    top = max([*weights.values(), *prior.values(), 1e-9])

    def row(other: LabelPath) -> str:
        tick = f'<u style="left: {prior[other] / top:.1%}"></u>' if prior else ""
        return html_buttons.button(
            f'<span class="htc-name"><bdi>{escape(shorten(names[other], 70))}</bdi></span>'
            f'<span class="htc-bar"><i></i>{tick}</span>'
            f'<span class="htc-number">{escape(percent(weights[other]))}</span>',
            {"label": other},
            other,
            "htc-row" + " other" * (other != label),
            other == label,
            style=f"--now: {weights[other] / top:.1%}",
            title=show_path(other),
        )

    return nested(weights, row, lambda branch: sum(weights[p] for p in weights if is_within(p, branch)))


def _heat_map(label: LabelPath, shown: dict[LabelPath, str], values: np.ndarray) -> str:
    names = ["◆ " * (other == label) + escape(shorten(name, 26)) for other, name in shown.items()]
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
    tree = _tree(
        label,
        names,
        dict(zip(shown, weights[indices].tolist(), strict=True)),
        {} if prior is None else dict(zip(shown, prior[indices].tolist(), strict=True)),
    )
    ticks = " A tick is what the tree's shape alone would give." * (prior is not None)
    heat = _heat_map(label, names, label_attention(view.predictor(), shown, head).weights[:, indices])
    html_buttons.draw(
        f'<div class="htc-attention" style="--colour: rgb({SCORE_RGB})"><figure>{tree}<figcaption>'
        f"Where the attention of ◆ goes; these labels get {weights[indices].sum():.0%} of it.{ticks}"
        f"</figcaption></figure><figure>{heat}<figcaption>The same labels, in tree order. A stronger colour "
        "means that the row attends more to the column.</figcaption></figure></div>",
        "attention",
        HierarchyState.change,
    )
