"""Lists of documents, each of which opens on the Document page."""

from collections.abc import Sequence

import streamlit as st

from htc_core.runs.tasks import Task
from htc_core.ui.shell import frame
from htc_core.ui.shell.run_view import RunView, Scored
from htc_core.ui.shell.state import DocumentState
from htc_core.ui.widgets import lists
from htc_core.ui.widgets.text import literal, shorten

_PAGE = 8


def place(view: RunView, index: int, task: Task | None = None, training: bool = False) -> DocumentState:
    """Of a held-out or training document, or of a row of a task's file."""
    return DocumentState(
        run=view.name, doc=index + 1, task=task.key if task else "", split="train" if training else ""
    )


def link(text: str, icon: str, to: DocumentState, length: int = 110) -> None:
    to.link(frame.DOCUMENT_PAGE, literal(shorten(text, length)) or "(blank)", icon)


def documents(scored: Scored, indices: Sequence[int], key: str, page_field: str = "page") -> None:
    box = st.container(key=f"links_{key}", gap="xxsmall")
    shown = indices[lists.page_of(len(indices), _PAGE, page_field)]
    with box:
        for index in shown:
            icon = "check" if scored.sample.is_right(index) else "close"
            target = place(scored.view, scored.sample.place(index), scored.task)
            link(scored.sample.documents[index].text, icon, target)
