"""The Classify page: a file's rows with their predicted paths."""

from pathlib import Path

import pandas as pd
import streamlit as st

from htc_core.domain.documents import file_stem
from htc_core.domain.prediction import Prediction, Requirement
from htc_core.files.write import result_tables
from htc_core.runs.layout import PREDICTIONS
from htc_core.runs.tasks import Task
from htc_core.scoring.familiarity import LEAST_FAMILIARITY
from htc_core.storage import atomic
from htc_core.ui.auth import policy
from htc_core.ui.pages.teach import handoff
from htc_core.ui.shell import frame
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import ClassifyState
from htc_core.ui.uploads import file_task
from htc_core.ui.widgets import downloads, links, lists, precision
from htc_core.ui.widgets.text import literal, path_ends, shorten

_PAGE = 500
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
    styles = {
        "Text": st.column_config.TextColumn(width=300),
        "Probability": st.column_config.NumberColumn(format="%.2f"),
        "Familiarity": st.column_config.ProgressColumn(
            format="%.2f",
            min_value=0,
            max_value=1,
            width=110,
            help="The share of fitting texts that are less like those that the model knows. Under "
            f"{LEAST_FAMILIARITY}, the text may fit no label.",
        ),
    }
    height = min(520, 38 + 35 * len(groups[shown]))
    picked = lists.table(
        table.iloc[groups[shown]], "results", per_page=_PAGE, height=height, column_config=styles
    )
    download = "" if policy.read_only() else " A download has every row, with all its own columns."
    st.caption(f"Click a row to see why.{download}")
    handoff.send_rows(view.run, task.order.source, [rows[index] for index in groups[shown]])
    if picked is not None:
        links.place(view, picked, task).go(frame.DOCUMENT_PAGE)


def _cells(index: int, prediction: Prediction) -> dict[str, object]:
    cells: dict[str, object] = {
        "No.": index + 1,
        "Text": shorten(prediction.text, 300),
        "Predicted": "⚑ may fit no label · " * (prediction.out_of_scope and bool(prediction.paths))
        + (path_ends(prediction.labels) or "⚑ needs review"),
        "Probability": prediction.paths[0].probability if prediction.paths else None,
        "Keywords": f"Index: {entry}"
        if (entry := prediction.index_entry)
        else ", ".join(prediction.keywords or ()),
    }
    if codes := [answer.code for answer in prediction.paths if answer.code]:
        cells["Code"] = "; ".join(dict.fromkeys(codes))
    if prediction.best_guess is not None and prediction.candidates is None:  # or they show it
        cells["Best guess"] = path_ends(entry.path for entry in prediction.best_guess)
    if prediction.candidates is not None:
        others = (entry for entry in prediction.candidates if entry.path not in prediction.labels)
        cells["Other candidates"] = [
            " ".join(filter(None, [code, path[-1], f"{probability:.0%}"]))
            for path, code, probability in others
        ]
    return cells | {"Familiarity": prediction.familiarity}
