"""The ways from other pages to the Teach page."""

from collections.abc import Sequence

import streamlit as st

from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath, show_path
from htc_core.files.result_tables import Row
from htc_core.runs.folder import Run
from htc_core.services import collections
from htc_core.ui import policy, shell
from htc_core.ui.state import TeachState
from htc_core.ui.teach import keywords
from htc_core.ui.teach.desk import Desk, author
from htc_core.ui.text import literal, shorten

_MOST_WORDS = 20


def correct_keyword(run: Run, words: Sequence[tuple[str, LabelPath]]) -> None:
    """Each word comes with the label that keeps it."""
    if policy.read_only() or not words:
        return
    labels = dict(words)
    word = st.menu_button(
        "Correct a keyword",
        list(labels)[:_MOST_WORDS],
        key="correct_keyword",
        format_func=lambda own: literal(shorten(own, 40)),
        icon=":material/school:",
        type="tertiary",
    )
    if word is not None:
        judge(run, word, labels[word])


@st.dialog("Correct a keyword", width="large")
def judge(run: Run, word: str, label: LabelPath) -> None:
    """The verdict goes into the run's collection, which is made if need be."""
    phrase = st.text_input("Word or phrase", word, key=f"judged_{word}")
    title = literal(f"Verdict, for {show_path(label)}")
    kind = st.radio(title, list(keywords.KINDS), format_func=keywords.KINDS.__getitem__, horizontal=True)
    with shell.plain_errors():
        with st.spinner("Opening the run's collection…"):
            desk = Desk.open(collections.for_run(run, policy.workspace(), author()).name)
        verdict = keywords.verdict_for(desk, phrase, kind, label)
        if verdict in desk.store.state().verdicts:
            st.success(literal(f"Stored in the collection {desk.store.name}: {verdict}."))
            st.page_link(
                shell.TEACH_PAGE,
                label="This run stays as it is. In Teach, “Train” makes one that obeys the verdict.",
                icon=":material/school:",
                query_params=TeachState(run=run.name, collection=desk.store.name, panel="keywords").query(),
            )
        else:
            store = shell.callback(desk.editor.keyword, *verdict)
            st.button(keywords.STORE, key="judge", type="primary", on_click=store)
            keywords.preview(desk, verdict)


def suspects(run: Run) -> TeachState:
    """In the run's collection, or else the offer to make one from it."""
    if store := collections.of_run(run, policy.workspace()):
        return TeachState(run=run.name, collection=store.name, queue="suspects")
    return TeachState(run=run.name, collection="-", source="run", queue="suspects")


def suspects_link(run: Run) -> None:
    if not policy.read_only() or collections.of_run(run, policy.workspace()):
        st.page_link(
            shell.TEACH_PAGE,
            label="Find wrong training labels",
            icon=":material/school:",
            query_params=suspects(run).query(),
        )


def send_rows(run: Run, source: str, rows: Sequence[Row]) -> None:
    label = f"Label {count(len(rows), 'row')} in Teach"
    if not policy.read_only() and st.button(label, key="send_rows", icon=":material/school:"):
        with st.spinner("Sending them…"):
            store = collections.send_rows(run, source, rows, policy.workspace(), author())
        TeachState(run=run.name, collection=store.name, queue="sent").go(shell.TEACH_PAGE)
