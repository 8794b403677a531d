"""The text with its keywords, what to make of them, and the buttons that change it."""

from functools import partial

import streamlit as st

from htc_core.domain.taxonomy import show_path
from htc_core.explain import trust
from htc_core.ui.auth import policy
from htc_core.ui.pages.document.editor import restore
from htc_core.ui.pages.document.shown_document import ShownDocument
from htc_core.ui.shell import frame
from htc_core.ui.shell.state import DocumentState
from htc_core.ui.widgets.text import literal

_KEYS = (
    "From the keyboard, ← and → go from word to word, ↑ and ↓ from keyword to keyword, and Enter strikes "
    "one out. With Shift, a word is struck out at that place only. To correct a phrase, select it or strike "
    "out its words."
)


def title(case: ShownDocument) -> str:
    if not case.view.settings.has_generator:
        return "The text"
    labels = "labels" if len(case.words.labels) > 1 else "label"
    whose = case.legend.name(case.focus) if case.focus else f"the {case.source} {labels}"
    return f"Keywords the model keeps for {whose}"


def notes(case: ShownDocument) -> list[str]:
    """What sets these marks apart from the usual ones."""
    settings, found = case.view.settings, []
    if not settings.has_generator:
        return []
    if unknown := [show_path(label) for label in case.words.labels if label not in case.view.taxonomy]:
        found.append(f"The model never saw {', '.join(unknown)}, so it has no words for that.")
    if not case.marks:
        found.append("No word is kept.")
    if case.gamma != settings.gamma:
        found.append(f"Gamma is set to {case.gamma}.")
    if case.draw:
        found.append(
            f"This is one Gumbel draw, at temperature {case.draw.temperature} with seed {case.draw.seed}."
        )
    return found


def draw(case: ShownDocument) -> frame.Container:
    """Returns the place for the verdicts on a clicked word."""
    case.marked.draw(
        "text", case.removed, lambda words, phrase: DocumentState.change(removed=words, phrase=phrase)
    )
    offer = st.container()
    with st.container(horizontal=True, gap="xsmall"):
        edit = partial(DocumentState.change, editing=True)
        st.button("Edit the text", key="edit_text", icon=":material/edit:", on_click=edit)
        find = st.button("Find words that change the answer", key="find_words", icon=":material/search:")
        if case.changed:
            st.button("Put all back", key="put_back", icon=":material/undo:", on_click=restore)
    if find:
        _search(case)
    correct = "" if policy.read_only() else " or correct it"
    lines = [f"Click a word to strike it out{correct}.", *notes(case)]
    if case.original.gold:
        lines.append("“Gold” is the label that the data gives this text.")
    judged = trust.of_run(case.view.run)
    if judged.trusted:
        st.caption(literal(" ".join([*lines, judged.headline])), help=f"{judged.evidence}\n\n{_KEYS}")
    else:
        st.caption(literal(" ".join(lines)), help=_KEYS)
        st.warning(f"**{judged.headline}** {judged.evidence}", icon=":material/warning:")
    return offer


def _search(case: ShownDocument) -> None:
    from htc_core.explain.counterfactual import MOST_WORDS, words_that_change

    with frame.progress("Removing words and asking the model…") as tick:
        words = words_that_change(case.report.predictor, case.report.text, tick)
    if words:
        DocumentState.change(removed=sorted(int(place) for places in words.values() for place in places))
        st.rerun()
    st.info(f"The answer survives the removal of its strongest keywords, up to {MOST_WORDS} of them.")
