"""The documents and the tree as they were read, and what the checks found."""

import pandas as pd
import streamlit as st

from htc_core.domain.documents import Dataset
from htc_core.domain.errors import count
from htc_core.services.train.planning import TrainingPlan
from htc_core.ui.shell import frame, messages
from htc_core.ui.widgets import tree_figures
from htc_core.ui.widgets.colours import outline_colours
from htc_core.ui.widgets.text import chart_text, literal, shorten

_ROWS = 200
_HEIGHT = 300


def draw(plan: TrainingPlan) -> None:
    check, splits = plan.check, plan.splits
    data, tree = check.data, check.data.taxonomy
    sizes = ", ".join(
        f"{len(documents):,} {name}" for name, documents in splits.by_name().items() if documents
    )
    said = f"**{count(len(tree), 'label')}**, {count(tree.depth, 'level')} deep."
    if data.documents:
        said = f"**{count(len(data.documents), 'document')}** and {said}"
    if sizes:
        held_out = " Dev also serves as the held-out split." if splits.held_out == "dev" else ""
        said += f" Splits: {sizes}.{held_out}"
    st.markdown(said)
    for note in splits.notes:
        st.markdown(messages.markdown(note))
    st.caption(" · ".join(map(messages.markdown, data.reading + check.notes)))
    rows, labels = st.columns([3, 2], gap="medium")
    with rows:
        (_documents if data.documents else _labels)(data)
    with labels:
        look = tree_figures.Look(
            tree,
            check.counts,
            outline_colours(tree),
            lambda label: (
                f"{chart_text(tree.names.short(label))}<br>{count(check.counts[label], 'document')}"
            ),
        )
        frame.chart(tree_figures.boxes(look, height=_HEIGHT), "preview_tree")
        size = "documents" if data.documents else "labels"
        st.caption(f"The tree's top levels, sized by {size}. Click a label to zoom.")
    if plan.descent:
        st.caption(literal(str(plan.descent[1])))
    if plan.corpus:
        st.caption(literal(f"Pre-training comes first. {plan.corpus.note}"))
    frame.warnings(plan.warnings)


def _documents(data: Dataset) -> None:
    shown = data.documents[:_ROWS]
    table = {
        "Text": [shorten(document.text, 400) for document in shown],
        "Labels": [data.taxonomy.names.listed(document.labels) for document in shown],
    }
    index = pd.Index(data.rows[:_ROWS] or range(1, len(shown) + 1), name="Row")
    widths = {
        "Text": st.column_config.TextColumn(width=330),
        "Labels": st.column_config.TextColumn(width=240),
    }
    st.dataframe(pd.DataFrame(table, index=index), height=_HEIGHT, column_config=widths)
    st.caption(f"The first {count(len(shown), 'document')}, as the model will see them.")


def _labels(data: Dataset) -> None:
    tree = data.taxonomy
    shown = tree.paths[:_ROWS]
    table = {
        "Label": ["\u2003" * (len(path) - 1) + path[-1] for path in shown],
        "Code": [tree.codes.get(path, "") for path in shown],
        "Description": [shorten(tree.descriptions.get(path, ""), 400) for path in shown],
        "Synonyms": ["; ".join(tree.synonyms.get(path, ())) for path in shown],
    }
    st.dataframe({name: cells for name, cells in table.items() if any(cells)}, height=_HEIGHT)
    st.caption(f"The first {count(len(shown), 'label')}, as the model will see them.")
