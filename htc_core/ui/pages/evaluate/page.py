"""The Evaluate page: which documents to score, and the panels on them."""

import streamlit as st

from htc_core.evaluation.html_report import report_html
from htc_core.runs.records import CROSS_VALIDATED
from htc_core.runs.tasks import Task, file_tasks
from htc_core.ui.auth import policy
from htc_core.ui.pages.evaluate import comparison, confidence, confusions, labels, scores
from htc_core.ui.pages.teach import handoff
from htc_core.ui.shell import frame
from htc_core.ui.shell.run_view import RunView, open_scored
from htc_core.ui.uploads import file_task
from htc_core.ui.widgets import lists


def draw(view: RunView) -> None:
    bar = st.container(horizontal=True, vertical_alignment="center")
    data = view.run.manifest.data
    if not data.scored:
        st.info(
            "This model comes from a taxonomy alone, so it has no score. To get one, score a labelled file "
            "here, or train with a few examples."
        )
        if policy.read_only() and not file_tasks(view.run, "evaluate"):
            return
    split = "Cross-validation" if view.held_out == "train" else f"The held-out {view.held_out} split"
    source = file_task.choose(view, "evaluate", split if data.scored else None, bar)
    if source == file_task.NEW:
        file_task.upload(view, "evaluate", "Score")
        return
    task = source if isinstance(source, Task) else None
    if task and not file_task.attend(task, bar):
        return
    scored = open_scored(view, task)
    bar.download_button(
        "Report",
        lambda: report_html(view.run, scored.result),
        f"{view.name}-report.html",
        "text/html",
        key="download_report",
        on_click="ignore",
        icon=":material/download:",
        help="One self-contained HTML file.",
    )
    if data.documents["train"]:
        with bar:
            handoff.suspects_link(view.run)
    frame.warnings([*dict.fromkeys([*(task.status().notices if task else ()), *scored.result.warnings])])
    if scored.sample.split == "train":
        st.caption(CROSS_VALIDATED)
    panels = {
        "Scores": lambda: scores.draw(scored),
        "Labels": lambda: labels.draw(scored),
        "Confusions": lambda: confusions.draw(scored),
        "Confidence": lambda: confidence.draw(scored),
        "Compare runs": lambda: comparison.draw(view),
    }
    lists.panels(panels, "Scores")
