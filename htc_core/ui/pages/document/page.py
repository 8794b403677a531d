"""The Document page: the answer, the text beside the tree, and the reasons under them."""

from collections.abc import Callable

import streamlit as st

from htc_core.domain.documents import Document
from htc_core.ui.pages.document import (
    editor,
    export,
    lending,
    neighbours,
    paper,
    preview,
    reasons,
    summary,
    text,
    tree,
)
from htc_core.ui.pages.document.shown_document import ShownDocument
from htc_core.ui.shell import first_paint, frame
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import DocumentState
from htc_core.ui.widgets import html_buttons, verdicts


def draw(view: RunView, document: Document, toolbar: frame.Container) -> None:
    typed = DocumentState.read().split == "typed"
    edit = None if typed else editor.current_text()
    state, shown = DocumentState.read(), Document(edit, document.labels) if edit else document
    top = st.empty()
    if not view.loaded:
        with top.container():
            st.html(f'<div class="htc-waiting">{preview.html(view, shown, state)}</div>')
            first_paint.wait()
            view.predictor()
    case = ShownDocument(view, view.report(shown), view.report(document).answer, state)
    readable = case.report.answer.paths and case.original.paths
    if not readable:
        top.info("This text has nothing that the model can read.")
    if state.editing or (not readable and (typed or case.edited)):
        with top.container() if readable else st.container():
            editor.draw(case.report.text_without(case.removed), can_cancel=bool(readable))
    elif readable:
        with top:
            html_buttons.draw(summary.html(case), "answer", DocumentState.change)
        _report(case, toolbar)


def _report(case: ShownDocument, toolbar: frame.Container) -> None:
    toolbar.download_button(
        "HTML",
        lambda: export.document_html(case),
        f"{case.view.name}-document.html",
        "text/html",
        key="download_view",
        on_click="ignore",
        icon=":material/download:",
        help="This view as one self-contained file.",
    )
    with st.container(key="report"):  # assets/document.css lays these out
        with st.container(key="report_text", gap="xsmall"):
            offer = text.draw(case)
        with st.container(key="report_tree", gap="xsmall"):
            st.subheader("Labels", anchor=False)
            html_buttons.draw(tree.html(case), "labels", DocumentState.change)
            st.caption(f"{tree.caption(case)} Click a label for its own words and reasons.")
            html_buttons.draw(lending.html(case), "lending", DocumentState.change)
        effects = st.container(key="report_reasons", gap="xsmall")
        effects.subheader(reasons.TITLE, anchor=False)
    folds = st.container()
    with effects:  # after the rest, as they take longest
        _reasons(case)
    with folds:
        if case.view.documents("train"):
            _fold("Similar documents", ("similar-documents",), lambda: neighbours.draw(case))
        _fold("In the paper's terms", paper.PANELS, lambda: paper.draw(case))
    if case.state.phrase:
        with offer:  # last, as a verdict's preview waits for a refit
            verdicts.draw(case.view, case.judged_label, case.phrases_around)


def _reasons(case: ShownDocument) -> None:
    """Each tick clears the last document's reasons, and lets a click break off the work."""
    slot, caption = st.container(), st.empty()

    def tick(share: float) -> None:
        caption.progress(share, "Deleting words and asking the model…")

    effects = case.report.effects(case.questioned, tick)
    cards = reasons.html(case, effects, tick)
    with slot:
        html_buttons.draw(cards, "reasons", DocumentState.change)
    caption.caption(f"{reasons.caption(case, effects)} Click a row to strike out its word.")


def _fold(title: str, panels: tuple[str, ...], content: Callable[[], None]) -> None:
    """It is open, and worked out, while the URL names one of its panels."""

    def toggled(opened: bool) -> None:
        DocumentState.change(panel=panels[0] if opened else None)

    opened = DocumentState.read().panel in panels
    with frame.controlled(st.expander, title, f"fold_{panels[0]}", opened, toggled):
        if opened:
            content()
