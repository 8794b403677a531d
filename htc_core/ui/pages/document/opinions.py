"""Integrated Gradients and occlusion beside the generator."""

from functools import partial

import numpy as np
import streamlit as st

from htc_core.explain.trust import METHOD_NAMES
from htc_core.ui.pages.document.shown_document import ShownDocument
from htc_core.ui.shell import frame
from htc_core.ui.shell.state import DocumentState
from htc_core.ui.widgets import bars
from htc_core.ui.widgets.text import literal

_ABOUT = {
    "generator": "Each word's keyword scores, added up over its occurrences.",
    "integrated_gradients": "Each word's part in the logit, traced through the whole model.",
    "occlusion": "How far the logit falls when the word is deleted.",
}


def draw(case: ShownDocument) -> None:
    from htc_core.explain.attribution import TOP_WORDS, second_opinions

    path, text = case.questioned[0], case.report.text
    st.caption(f"Do two slower methods pick the same words for **{literal(case.legend.name(path))}**?")
    if not DocumentState.read().opinion:
        ask = partial(DocumentState.change, opinion=True)
        st.button("Ask for a second opinion", key="ask_opinion", icon=":material/play_arrow:", on_click=ask)
        return
    asked, found = st.session_state.get("opinions", (None, None))
    if asked != (case.view.card.id, text, path):
        with frame.progress("Deleting each word and asking the model…") as tick:
            found = second_opinions(case.view.predictor(), text, path, tick)
        st.session_state["opinions"] = ((case.view.card.id, text, path), found)
    columns, first = st.columns(len(found.scores), gap="large"), next(iter(found.scores))
    for column, (method, scores) in zip(columns, found.scores.items(), strict=True):
        strongest = np.argsort(-scores)[:TOP_WORDS]
        top = [(found.words[i], float(scores[i])) for i in strongest if scores[i] >= 0.005]
        column.markdown(f"**{METHOD_NAMES[method]}**")
        column.html(bars.amounts(top, case.legend.colour(path)))
        column.caption(_ABOUT[method])
        if method != first:
            shared, size, correlation = found.agreement(first, method)
            other = "the generator" if first == "generator" else METHOD_NAMES[first]
            ranks = "" if correlation is None else f" Rank correlation over all words: {correlation:.2f}."
            column.markdown(f"Shares **{shared} of its top {size}** with {other}.{ranks}")
