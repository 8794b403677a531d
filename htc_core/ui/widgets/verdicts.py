"""What a click on a word offers: a verdict on it, with the answers which that would change."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from htc_core.domain.errors import UserError
from htc_core.domain.taxonomy import LabelPath
from htc_core.domain.verdicts import VerdictKind
from htc_core.services.collections import run_collection
from htc_core.ui.auth import policy
from htc_core.ui.pages.teach import keywords
from htc_core.ui.pages.teach.open_collection import OpenCollection, author
from htc_core.ui.shell import frame
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import KeywordState, TeachState
from htc_core.ui.widgets import html_buttons
from htc_core.ui.widgets.text import literal, shorten

_KINDS = {
    "for": "speaks for it",
    "against": "speaks against it",
    "ignore": "is ignored for it",
    "ignore-all": "is ignored by all labels",
}


def draw(view: RunView, label: LabelPath, longer: Sequence[str] = ()) -> None:
    """For the phrase in the URL, or one of the `longer` ones around it."""
    phrase = KeywordState.read().phrase
    if policy.read_only() or not phrase.strip():
        return

    def picked(kind: str = "", **choice: str) -> None:
        if kind:
            st.session_state["verdict_kind"] = kind
        else:
            KeywordState.change(**choice)

    html_buttons.draw(_offer(phrase, view.taxonomy.names.short(label), longer), "verdicts", picked)
    if kind := st.session_state.pop("verdict_kind", None):
        _try(view, phrase, kind, label)


def _offer(phrase: str, name: str, longer: Sequence[str]) -> str:
    def quoted(text: str) -> str:
        return f"“<bdi>{escape(shorten(text, 60))}</bdi>”"

    others = " or ".join(
        html_buttons.button(quoted(text), {"phrase": text}, text, "htc-link") for text in longer
    )
    kinds = "".join(
        html_buttons.button(said, {"kind": kind}, kind, "htc-chip") for kind, said in _KINDS.items()
    )
    return (
        f'<div class="htc-offer" role="group" aria-label="Correct a keyword"><p>Teach <b><bdi>{escape(name)}'
        f"</bdi></b> that <b>{quoted(phrase)}</b>{others and f' (or {others})'}</p>"
        f'<div class="htc-chips">{kinds}</div></div>'
    )


@st.dialog("Correct a keyword", width="large")
def _try(view: RunView, phrase: str, kind: str, label: LabelPath) -> None:
    with frame.plain_errors():
        view.predictor()  # or the collection's thread might import torch beside another
        with st.spinner("Opening the run's collection…"):
            collection = OpenCollection.open(
                run_collection.for_run(view.run, policy.workspace(), author()).name
            )
        verdict, name = keywords.verdict_for(collection, phrase, kind, label), collection.store.name
        frame.warnings(st.session_state.pop("verdict_refusal", ()))
        standing = keywords.standing_on(collection, verdict)
        sentence = keywords.sentence(collection, verdict)
        if not standing or standing.kind != verdict.kind:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"**Suppose that {literal(sentence)}.**", width="stretch")
                st.button(
                    keywords.STORE, key="judge", type="primary", on_click=_judge, args=(collection, *verdict)
                )
            keywords.preview(collection, verdict)
            return
        st.success(literal(f"Stored in the collection {name}: {sentence}."))
        st.markdown("This run stays as it is. In Teach, “Train” makes one that obeys the verdict.")
        with st.container(horizontal=True, vertical_alignment="center"):
            there = TeachState(run=view.name, collection=name, panel="keywords")
            there.link(frame.TEACH_PAGE, "Open Teach", "school")
            st.button("Withdraw", on_click=_judge, args=(collection, phrase, None, verdict.label))


def _judge(collection: OpenCollection, phrase: str, kind: VerdictKind | None, label: LabelPath) -> None:
    """A refusal is shown in the dialog, as a fragment's callback cannot draw."""
    try:
        collection.editor.keyword(phrase, kind, label)
    except UserError as error:
        st.session_state["verdict_refusal"] = [error.message]
