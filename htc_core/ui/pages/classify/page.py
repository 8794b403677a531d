"""The Classify page: a file's rows with their predicted paths."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from htc_core.domain.documents import file_stem
from htc_core.domain.prediction import Prediction, Requirement
from htc_core.domain.taxonomy import LabelPath
from htc_core.files.write import result_tables
from htc_core.runs.layout import PREDICTIONS
from htc_core.runs.tasks import Task
from htc_core.scoring.familiarity import LEAST_FAMILIARITY
from htc_core.storage import atomic
from htc_core.ui.auth import policy
from htc_core.ui.pages.teach import handoff
from htc_core.ui.shell import frame, messages
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import ClassifyState
from htc_core.ui.uploads import file_task
from htc_core.ui.widgets import bars, data_table, downloads, labels, links, precision
from htc_core.ui.widgets.text import literal, shorten

_HINTS = {
    "Familiarity": "A percentile. 0.10 means that 90% of ordinary texts are closer to the training data than "
    f"this one is. Under {LEAST_FAMILIARITY}, the text may fit no label."
}
_CANDIDATES = 3  # in the table; a download has them all
_FOREIGN, _INDEXED = "May fit no label", "From the index"


def draw(view: RunView) -> None:
    bar = st.container(horizontal=True, vertical_alignment="center")
    task = file_task.choose(view, "predict", None, bar)
    if not isinstance(task, Task):
        st.subheader(f"Classify a file with {literal(view.name)}", anchor=False)
        st.caption(
            "You get its rows back in order, with predicted paths, keywords, candidates and a review flag."
        )
        file_task.upload(view, "predict", "Classify")
        return
    if file_task.attend(task, bar):
        _results(view, task)
        for notice in task.status().notices:
            st.caption(f":material/info: {messages.markdown(notice)}")
    else:
        st.caption("It goes on if you reload or close this tab.")


@st.cache_resource(max_entries=2, show_spinner="Opening the results…")
def _rows(
    file: Path, _required: Requirement, choice: str
) -> tuple[list[result_tables.ResultRow], pd.DataFrame]:
    rows = [result_tables.ResultRow.from_json(row).backed_off(_required) for row in atomic.read_lines(file)]
    return rows, pd.DataFrame(_cells(index, row.prediction) for index, row in enumerate(rows))


def _outcome(prediction: Prediction) -> str:
    if prediction.needs_review:
        return "Needs review"
    if prediction.source == "index":
        return _INDEXED
    return "Answered" if prediction.best_guess in (None, prediction.paths) else "Backed off"


def _results(view: RunView, task: Task) -> None:
    answering, required = precision.choose(view, optional=True)
    with st.expander("How much can be coded, and how well", expanded=required != Requirement()):
        precision.draw_trade(view, answering, required)
    file = task.folder / PREDICTIONS
    with task.reading(PREDICTIONS):
        rows, table = _rows(file, required, repr(answering))
    top = max((len(row.prediction.candidates or ()) for row in rows), default=0)
    groups: dict[str, list[int]] = {
        "All": list(range(len(rows))),
        **({_INDEXED: []} if view.run.manifest.data.index else {}),
        "Answered": [],
        "Backed off": [],
        "Needs review": [],
        _FOREIGN: [index for index, row in enumerate(rows) if row.prediction.out_of_scope],
    }
    for index, row in enumerate(rows):
        groups[_outcome(row.prediction)].append(index)
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        shown = ClassifyState.control(
            st.segmented_control,
            "Rows",
            "group",
            "All",
            options=list(groups),
            required=True,
            format_func=lambda name: f"{name} {len(groups[name]):,}",
            label_visibility="collapsed",
        )
        downloads.offer(
            f"{file_stem(task.order.source)}-classified",
            lambda out: result_tables.write_rows(rows, view.taxonomy, out, top),
            (cell for row in rows for cell in row.columns.values()),
            len(rows),
        )
    if not groups[shown]:
        st.caption("There is no such row.")
        return
    listed = partial(labels.listed, view.taxonomy)
    formats: data_table.Formats = {
        "Predicted": lambda cell: listed(cell[0]) + cell[1],
        "Probability": bars.percent_html,
        "Best guess": listed,
        "Other candidates": partial(_candidates, view),
        "Familiarity": data_table.share_bar,
    }
    picked = data_table.draw(table.iloc[groups[shown]], "results", formats=formats, hints=_HINTS)
    download = "" if policy.read_only() else " A download has every row, with all its own columns."
    st.caption(f"Click a row to see why.{download}")
    handoff.send_rows(view.run, task.order.source, [rows[index] for index in groups[shown]])
    if picked is not None:
        links.place(view, picked, task).go(frame.DOCUMENT_PAGE)


def _candidates(view: RunView, others: Sequence[tuple[LabelPath, float]]) -> str:
    return "".join(
        f'<div class="htc-cut">{bars.percent_html(probability)} {labels.html(view.taxonomy, path)}</div>'
        for path, probability in others[:_CANDIDATES]
    )


def _flag(prediction: Prediction) -> str:
    if not prediction.paths:
        return "⚑ needs review"
    return "⚑ may fit no label" if prediction.out_of_scope else ""


def _cells(index: int, prediction: Prediction) -> dict[str, object]:
    cells: dict[str, object] = {
        "No.": index + 1,
        "Text": shorten(prediction.text, 160),
        "Predicted": (tuple(prediction.labels), _flag(prediction)),
        "Probability": prediction.paths[0].probability if prediction.paths else None,
        "Keywords": f"Index: {entry}"
        if (entry := prediction.index_entry)
        else ", ".join(prediction.keywords or ()),
    }
    if prediction.best_guess is not None and prediction.candidates is None:  # or they show it
        cells["Best guess"] = tuple(entry.path for entry in prediction.best_guess)
    if prediction.candidates is not None:
        others = (entry for entry in prediction.candidates if entry.path not in prediction.labels)
        cells["Other candidates"] = tuple((entry.path, entry.probability) for entry in others)
    return cells | {"Familiarity": prediction.familiarity}
