"""A sortable table of labels, and each one's documents."""

import pandas as pd
import streamlit as st

from htc_core.domain.taxonomy import show_path, with_ancestors
from htc_core.ui.shell.run_view import Scored
from htc_core.ui.shell.state import EvaluateState
from htc_core.ui.widgets import links, lists
from htc_core.ui.widgets.text import literal


def draw(scored: Scored) -> None:
    view, sample = scored.view, scored.sample
    labels = sorted(scored.result.labels, key=lambda label: 2 * label.right - label.gold - label.predicted)
    table = pd.DataFrame(
        {
            "Label": show_path(label.path),
            **({"Code": label.code} if view.taxonomy.codes else {}),
            "F1": label.f1,
            "Missed": label.gold - label.right,
            "Extra": label.predicted - label.right,
            "Right": label.right,
            "Precision": label.precision,
            "Recall": label.recall,
            "Training": view.training_counts[label.path],
        }
        for label in labels
    )
    paths, chosen = [label.path for label in labels], EvaluateState.read().label
    label = chosen if chosen in paths else paths[0]
    left, right = st.columns([2, 1], gap="medium")
    with left:
        styles = {name: st.column_config.NumberColumn(format="%.2f") for name in ("Precision", "Recall")}
        styles["F1"] = st.column_config.ProgressColumn(format="%.2f", min_value=0, max_value=1, width=100)
        lists.table(
            table,
            "labels",
            lambda row: EvaluateState.change(label=paths[row]),
            paths.index(label),
            height=520,
            column_config=styles,
        )
        order = "" if EvaluateState.read().sort else "The most errors first. "
        st.caption(f"{order}Click a heading to sort, or a row for its documents.")
    groups: dict[str, list[int]] = {"Missed": [], "Extra": [], "Right": []}
    for index, (gold, predicted) in enumerate(zip(sample.gold, sample.predicted, strict=True)):
        wanted, given = label in with_ancestors(gold), label in with_ancestors(predicted)
        if wanted or given:
            groups["Right" if wanted and given else "Missed" if wanted else "Extra"].append(index)
    with right:
        st.subheader(literal(show_path(label)), anchor=False)
        filled = {name: f"{name} {len(indices):,}" for name, indices in groups.items() if indices}
        group = EvaluateState.control(
            lists.switch, "Documents", "group", next(iter(filled)), options=[*filled], format_func=filled.get
        )
        links.documents(scored, groups[group], "label")
