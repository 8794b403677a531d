"""The confusion matrix of one branch, and the most confused pairs."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath, show_path
from htc_core.evaluation.confusions import ConfusionCell, matrix
from htc_core.ui.pages.hierarchy import chosen_label
from htc_core.ui.shell import frame
from htc_core.ui.shell.run_view import Scored
from htc_core.ui.shell.state import EvaluateState
from htc_core.ui.widgets import charts, links, lists
from htc_core.ui.widgets.text import chart_text, literal

_MOST_LABELS = 24
_PAIRS = 100
_NONE = "(none of these)"


def _name(label: LabelPath | None) -> str:
    return label[-1] if label else _NONE


def _title(gold: LabelPath | None, predicted: LabelPath | None) -> str:
    if gold is None or predicted is None:
        return f"Missed: {_name(gold)}" if gold else f"Extra: {_name(predicted)}"
    return f"Right: {gold[-1]}" if gold == predicted else f"{gold[-1]}, taken for {predicted[-1]}"


def draw(scored: Scored) -> None:
    _matrix(scored)
    _pairs(scored)


def _matrix(scored: Scored) -> None:
    forks = Counter(label.path[:-1] for label in scored.result.labels)
    branches, chosen = sorted(forks), chosen_label.chosen(scored.view)
    # A single top-level label makes a matrix of one cell, so it opens on the first branch that forks.
    branch = chosen if chosen and chosen in branches else next((b for b in branches if forks[b] > 1), ())
    left, right = st.columns([3, 2], gap="large")
    with left:
        frame.controlled(
            st.selectbox,
            "Branch",
            "branch",
            branch,
            chosen_label.choose,
            options=branches,
            format_func=lambda path: f"Inside {show_path(path)}" if path else "The top level",
            label_visibility="collapsed",
        )
        cells = matrix(scored.sample.gold, scored.sample.predicted, branch)
        labels, hidden = _axis(cells)

        def clicked(point: dict[str, Any]) -> None:
            EvaluateState.change(cell=(labels[int(point["y"])], labels[int(point["x"])]))

        worst = max(cells, key=lambda cell: (cell[0] != cell[1], len(cells[cell])))
        cell = EvaluateState.read().cell
        cell = cell if cell and cell in cells else worst
        frame.chart(_figure(cells, labels, cell), "confusions", clicked)
        left_out = f" The {count(hidden, 'label')} with the fewest errors are left out." if hidden else ""
        st.caption(
            "Rows are gold and columns predicted, so the diagonal is right. Colour is the share of the row. "
            f"Click a cell for its documents.{left_out}"
        )
    with right:
        st.subheader(literal(_title(*cell)), anchor=False)
        with st.container(horizontal=True):
            for position, label in enumerate(dict.fromkeys(label for label in cell if label in branches)):
                st.button(
                    f"Look inside {literal(_name(label))}",
                    key=f"inside_{position}",
                    icon=":material/zoom_in:",
                    on_click=chosen_label.choose,
                    args=(label,),
                )
        links.documents(scored, cells[cell], "cell")


def _axis(cells: dict[ConfusionCell, list[int]]) -> tuple[list[LabelPath | None], int]:
    """The labels with the most errors, in tree order, and how many others there are."""
    errors: Counter[LabelPath] = Counter()
    for (gold, predicted), documents in cells.items():
        wrong = 0 if gold == predicted else len(documents)
        errors.update({label: wrong for label in (gold, predicted) if label})
    labels: list[LabelPath | None] = [*sorted(label for label, _ in errors.most_common(_MOST_LABELS))]
    hidden = len(errors) - len(labels)
    return ([*labels, None] if any(None in cell for cell in cells) else labels), hidden


def _figure(
    cells: dict[ConfusionCell, list[int]], labels: list[LabelPath | None], chosen: ConfusionCell
) -> go.Figure:
    counts = np.array([[len(cells.get((gold, predicted), ())) for predicted in labels] for gold in labels])
    names, height = [_name(label) for label in labels], 150 + 26 * max(len(labels), 10)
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
    pairs = scored.result.confusions[:_PAIRS]
    st.subheader("Most confused pairs", anchor=False)
    if not pairs:
        st.caption("No path was taken for another.")
        return
    left, right = st.columns([3, 2], gap="large")
    with left:
        table = pd.DataFrame(
            {"Times": len(found), "Gold": show_path(gold), "Predicted": show_path(predicted)}
            for gold, predicted, found in pairs
        )
        row = (EvaluateState.read().row or 1) - 1
        row = row if 0 <= row < len(pairs) else 0
        height = min(320, 38 + 35 * len(pairs))
        lists.table(table, "pairs", lambda new: EvaluateState.change(row=new + 1), row, height=height)
        st.caption("Whole paths, across all branches. Click a row for its documents.")
    with right:
        st.markdown(literal(f"{show_path(pairs[row].gold)}, taken for {show_path(pairs[row].predicted)}"))
        links.documents(scored, pairs[row].documents, "pair", page_field="pair_page")
