"""Verdicts on keywords, each with what it would change."""

from functools import partial
from typing import cast

import streamlit as st

from htc_core.collection.tree_edits import checked_verdict
from htc_core.domain.documents import text_key
from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath
from htc_core.domain.verdicts import Verdict, VerdictKind
from htc_core.teaching.verdict_effect import effect_of
from htc_core.ui.auth import policy
from htc_core.ui.pages.teach.open_collection import OpenCollection
from htc_core.ui.shell import frame
from htc_core.ui.shell.state import TeachState
from htc_core.ui.widgets import data_table, labels
from htc_core.ui.widgets.text import literal, shorten

_OUTCOMES = {1: "better", 0: "as good", -1: "worse"}
STORE = "Store this verdict"
KINDS = {
    "ignore-all": "Is ignored by all labels",
    "ignore": "Is ignored for this label",
    "for": "Speaks for it",
    "against": "Speaks against it",
}


def draw(collection: OpenCollection) -> None:
    st.caption(
        "A verdict removes a shortcut, or helps a label that has few examples. It seldom lifts the score "
        "otherwise. Clicking a word in a text brings it here."
    )
    left, right = st.columns(2)
    phrase = TeachState.control(left.text_input, "Word or phrase", "phrase")
    with right:
        label = collection.choose_label("Label", "Choose a label")
    kind = TeachState.control(
        st.radio, "Verdict", "verdict", options=list(KINDS), format_func=KINDS.get, horizontal=True
    )
    offer = st.container()
    _standing(collection)
    if phrase.strip():
        with offer, frame.plain_errors():
            if kind != "ignore-all" and not label:
                st.caption("Choose the label above.")
                return
            verdict = verdict_for(collection, phrase, kind, label)
            store = collection.doing(collection.editor.keyword, *verdict, phrase=None)
            st.button(STORE, key="judge", type="primary", on_click=store, disabled=policy.read_only())
            preview(collection, verdict)


def verdict_for(collection: OpenCollection, phrase: str, kind: str, label: LabelPath) -> Verdict:
    """`kind` is one of `KINDS`."""
    if kind == "ignore-all":
        kind, label = "ignore", ()
    return checked_verdict(collection.tree, phrase, cast(VerdictKind, kind), label)


def sentence(collection: OpenCollection, verdict: Verdict) -> str:
    return verdict.sentence(collection.tree.taxonomy.names.short)


def standing_on(collection: OpenCollection, verdict: Verdict) -> Verdict | None:
    """What is said now of the same phrase, for the same label."""
    subject, verdicts = (text_key(verdict.phrase), verdict.label), collection.store.state().verdicts
    return next((other for other in verdicts if (text_key(other.phrase), other.label) == subject), None)


def preview(collection: OpenCollection, verdict: Verdict) -> None:
    if (standing := standing_on(collection, verdict)) and standing.kind != verdict.kind:
        st.warning(literal(f"This would replace a verdict that stands: {sentence(collection, standing)}."))
    with frame.progress("Reading the collection's labelled texts, to try it on them…") as tick:
        fitted = collection.refitter.wholly_fitted(tick)
    with st.spinner("Trying it…"):
        effect = effect_of(verdict, fitted)
    st.markdown(f"**{effect}**")
    by_heart = " The model has learned its examples by heart, so “worse” can mean that a shortcut is gone."
    st.caption(
        f"The phrase is in {count(effect.holding, 'text')}. The verdict was tried on {effect.tried:,}: texts "
        f"with the phrase, and labelled ones without it.{by_heart if effect.worse else ''}"
    )
    rows = [
        {
            "Outcome": "no label" if gain is None else _OUTCOMES[(gain > 0) - (gain < 0)],
            "Text": shorten(text, 200),
            "Now": before,
            "Then": after,
        }
        for _, text, before, after, gain in effect.shifts
    ]
    data_table.plain(rows, dict.fromkeys(("Now", "Then"), partial(labels.listed, fitted.state.taxonomy)))


def _standing(collection: OpenCollection) -> None:
    if verdicts := collection.store.state().verdicts:
        st.subheader("Verdicts that stand", anchor=False)
    for verdict in verdicts:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(literal(sentence(collection, verdict)), width="stretch")
            withdraw = collection.doing(collection.editor.keyword, verdict.phrase, None, verdict.label)
            st.button("Withdraw", key=f"withdraw_{verdict!r}", on_click=withdraw, disabled=policy.read_only())
