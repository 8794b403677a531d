"""A sortable table of labels, and each one's documents."""

import pandas as pd
import streamlit as st

from htc_core.domain.taxonomy import with_ancestors
from htc_core.ui.pages.hierarchy import chosen_label
from htc_core.ui.shell.run_view import Scored
from htc_core.ui.shell.state import EvaluateState
from htc_core.ui.widgets import data_table, labels, links, lists


def draw(scored: Scored) -> None:
    view, sample = scored.view, scored.sample
    scores = sorted(scored.result.labels, key=lambda label: 2 * label.right - label.gold - label.predicted)
    table = pd.DataFrame(
        {
            "Label": (view.taxonomy.names.short(label.path), label.path),
            "F1": label.f1,
            "Missed": label.gold - label.right,
            "Extra": label.predicted - label.right,
            "Right": label.right,
            "Precision": label.precision,
            "Recall": label.recall,
            "Training": view.training_counts[label.path],
        }
        for label in scores
    )
    paths, chosen = [label.path for label in scores], EvaluateState.read().label
    label = chosen if chosen in paths or chosen in view.taxonomy else paths[0]
    left, right = st.columns([2, 1], gap="medium")
    with left:
        data_table.draw(
            table,
            "label_scores",
            lambda row: EvaluateState.change(label=paths[row]),
            paths.index(label) if label in paths else None,
            {"Label": lambda cell: labels.html(view.taxonomy, cell[1], True), "F1": data_table.share_bar},
            page_field="table_page",
        )
        order = "" if EvaluateState.read().sort else "The labels with the most errors come first. "
        st.caption(f"{order}Click a heading to sort, or a row for its documents.")
    groups: dict[str, list[int]] = {"Missed": [], "Extra": [], "Right": []}
    for index, (gold, predicted) in enumerate(zip(sample.gold, sample.predicted, strict=True)):
        wanted, given = label in with_ancestors(gold), label in with_ancestors(predicted)
        if wanted or given:
            groups["Right" if wanted and given else "Missed" if wanted else "Extra"].append(index)
    with right:
        labels.picker(view.taxonomy, "Find a label", "label", (), chosen_label.choose, show_title=False)
        labels.heading(view.taxonomy, label)
        filled = {name: f"{name} {len(indices):,}" for name, indices in groups.items() if indices}
        if not filled:
            st.caption("None of these documents has this label, and the model gave it to none.")
            return
        group = EvaluateState.control(
            lists.switch, "Documents", "group", next(iter(filled)), options=[*filled], format_func=filled.get
        )
        links.documents(scored, groups[group], "label")
