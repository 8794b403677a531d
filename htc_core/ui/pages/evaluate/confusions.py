"""The confusion matrix of one branch, and the most confused pairs."""

from collections import Counter
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from htc_core.domain.errors import count
from htc_core.domain.label_names import LabelNames
from htc_core.domain.taxonomy import LabelPath, lineage
from htc_core.evaluation.confusions import ConfusionCell, matrix
from htc_core.ui.pages.hierarchy import chosen_label
from htc_core.ui.shell import frame
from htc_core.ui.shell.run_view import Scored
from htc_core.ui.shell.state import EvaluateState
from htc_core.ui.widgets import charts, data_table, links
from htc_core.ui.widgets.labels import html, picker
from htc_core.ui.widgets.text import chart_text, literal, shorten

_MOST_LABELS = 24
_PAIRS = 100
_NONE = "(none of these)"


def _title(names: LabelNames, gold: LabelPath | None, predicted: LabelPath | None) -> str:
    wanted, given = (names.title(label) if label else "" for label in (gold, predicted))
    if not (gold and predicted):
        return f"Missed: {wanted}" if gold else f"Extra: {given}"
    return f"Right: {wanted}" if gold == predicted else f"{wanted}, taken for {given}"


def draw(scored: Scored) -> None:
    _matrix(scored)
    _pairs(scored)


def _matrix(scored: Scored) -> None:
    forks = Counter(label.path[:-1] for label in scored.result.labels)
    taxonomy, chosen = scored.view.taxonomy, chosen_label.chosen(scored.view)
    # A single top-level label makes a matrix of one cell, so it opens on the first branch that forks.
    first = next((branch for branch in sorted(forks) if forks[branch] > 1), ())
    branch = next((above for above in reversed(lineage(chosen)) if above in forks), first)
    left, right = st.columns([3, 2], gap="large")
    with left:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            title = "Among the children of"
            picker(taxonomy, title, "branch", branch, chosen_label.choose, "The top of the tree")
            up = partial(chosen_label.choose, branch[:-1])
            st.button("Up", key="up", icon=":material/arrow_upward:", on_click=up, disabled=branch == first)
        cells = matrix(scored.sample.gold, scored.sample.predicted, branch)
        labels, hidden = _axis(taxonomy.names, cells)

        def clicked(point: dict[str, Any]) -> None:
            EvaluateState.change(cell=(labels[int(point["y"])], labels[int(point["x"])]))

        worst = max(cells, key=lambda cell: (cell[0] != cell[1], len(cells[cell])))
        cell = EvaluateState.read().cell
        cell = cell if cell and cell in cells else worst
        frame.chart(_figure(taxonomy.names, cells, labels, cell), "confusions", clicked)
        left_out = f" The {count(hidden, 'label')} with the fewest errors are left out." if hidden else ""
        st.caption(
            "Rows are gold labels and columns are the model's answers, so the diagonal is right. A stronger "
            "colour is a larger share of the row. "
            f"Click a cell for its documents.{left_out}"
        )
    with right:
        st.subheader(literal(_title(taxonomy.names, *cell)), anchor=False)
        with st.container(horizontal=True):
            for position, label in enumerate(dict.fromkeys(one for one in cell if one and one in forks)):
                st.button(
                    f"Look inside {literal(shorten(taxonomy.names.title(label), 40))}",
                    key=f"inside_{position}",
                    icon=":material/zoom_in:",
                    on_click=chosen_label.choose,
                    args=(label,),
                )
        links.documents(scored, cells[cell], "cell")


def _axis(names: LabelNames, cells: dict[ConfusionCell, list[int]]) -> tuple[list[LabelPath | None], int]:
    """The labels with the most errors, by code and name, and how many others there are."""
    errors: Counter[LabelPath] = Counter()
    for (gold, predicted), documents in cells.items():
        wrong = 0 if gold == predicted else len(documents)
        errors.update({label: wrong for label in (gold, predicted) if label})
    most = (label for label, _ in errors.most_common(_MOST_LABELS))
    labels: list[LabelPath | None] = [*sorted(most, key=names.title)]
    hidden = len(errors) - len(labels)
    return ([*labels, None] if any(None in cell for cell in cells) else labels), hidden


def _figure(
    tree: LabelNames,
    cells: dict[ConfusionCell, list[int]],
    labels: list[LabelPath | None],
    chosen: ConfusionCell,
) -> go.Figure:
    counts = np.array([[len(cells.get((gold, predicted), ())) for predicted in labels] for gold in labels])
    names = [tree.title(label) if label else _NONE for label in labels]
    height = 150 + 26 * max(len(labels), 10)
    figure = charts.heat_map(0.4 * counts / counts.sum(1, keepdims=True).clip(1), names, names, height)
    figure.update_traces(showscale=False, hoverinfo="skip")
    rows, columns = (axis.tolist() for axis in np.nonzero(counts))
    places = list(zip(rows, columns, strict=True))
    # A heat map reports no clicks, so invisible markers lie over it.
    figure.add_scatter(
        x=columns,
        y=rows,
        mode="markers+text",
        text=[f"{counts[place]:,}" for place in places],
        marker={"size": 24, "symbol": "square", "opacity": 0},
        hovertext=[f"Gold: {chart_text(names[r])}<br>Predicted: {chart_text(names[c])}" for r, c in places],
        hoverinfo="text",
    )
    if set(chosen) <= set(labels):
        y, x = map(labels.index, chosen)
        figure.add_shape(
            type="rect", x0=x - 0.5, x1=x + 0.5, y0=y - 0.5, y1=y + 0.5, line={"color": "#D55E00", "width": 2}
        )
    edges = [-0.5, len(labels) - 0.5]
    return figure.update_layout(
        dragmode=False,
        showlegend=False,
        xaxis={"title": "Predicted", "range": edges},
        yaxis={"title": "Gold", "range": edges[::-1], "autorange": False},
    )


def _pairs(scored: Scored) -> None:
    pairs, taxonomy = scored.result.confusions[:_PAIRS], scored.view.taxonomy
    st.subheader("Most confused pairs", anchor=False)
    if not pairs:
        st.caption("No path was taken for another.")
        return
    left, right = st.columns([3, 2], gap="large")
    with left:
        table = pd.DataFrame(
            {"Times": len(found), "Gold": gold, "Predicted": predicted} for gold, predicted, found in pairs
        )
        row = (EvaluateState.read().row or 1) - 1
        row = row if 0 <= row < len(pairs) else 0
        formats = dict.fromkeys(("Gold", "Predicted"), partial(html, taxonomy, whole=True))
        data_table.draw(table, "pairs", lambda new: EvaluateState.change(row=new + 1), row, formats)
        st.caption("These pairs come from all branches of the tree. Click a row for its documents.")
    with right:
        st.html(", taken for ".join(f"<b>{html(taxonomy, label)}</b>" for label in pairs[row][:2]))
        links.documents(scored, pairs[row].documents, "pair", page_field="pair_page")
