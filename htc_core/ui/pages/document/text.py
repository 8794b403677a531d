"""The text with its keywords, the controls that decide what is marked, and the buttons that change it."""

from functools import partial

import streamlit as st

from htc_core.explain import trust
from htc_core.ui.auth import policy
from htc_core.ui.pages.document.editor import restore
from htc_core.ui.pages.document.shown_document import ShownDocument
from htc_core.ui.shell import frame
from htc_core.ui.shell.state import DocumentState
from htc_core.ui.widgets import html_buttons
from htc_core.ui.widgets.text import in_a_list, isolated, literal, shorten

_GAMMAS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
_TEMPERATURES = (0.1, 0.25, 0.5, 1.0, 2.0, 5.0)
_KEYS = (
    "With the keyboard, ← and → go from word to word, ↑ and ↓ from keyword to keyword, and Enter strikes "
    "one out. Hold Shift to strike out only that occurrence. To correct a phrase, select it."
)


def title(case: ShownDocument) -> str:
    if not case.view.settings.has_generator:
        return "The text"
    if case.focus:
        return f"Keywords for {case.legend.name(case.focus)}"
    marked, gold, predicted = set(case.marked_paths), set(case.answer.gold), set(case.answer.paths)
    labels = "labels" if len(marked) > 1 else "label"
    if marked in (predicted, gold):
        return f"Keywords for the {'predicted' if marked == predicted else 'gold'} {labels}"
    if marked == gold | predicted:
        return "Keywords for the gold and the predicted labels"
    return "Keywords for the labels before and after the change"


def _sides(case: ShownDocument) -> str:
    """The key to the colours, which also chooses whose words are marked."""
    answer = case.answer
    differ = answer.gold and answer.paths and set(answer.gold) != set(answer.paths)
    if not case.view.settings.has_generator or not (differ or case.focus):
        return ""
    chips = {"": "all" if differ else "Show all keywords"}
    for side, paths in (("gold", answer.gold), ("predicted", answer.paths)) if differ else ():
        chips[side] = case.legend.sample(side, paths[0]) if len(paths) == 1 else side
    chosen = None if case.focus else case.state.labels
    buttons = "".join(
        html_buttons.button(chip, {"labels": side, "label": None}, side, "htc-chip", side == chosen)
        for side, chip in chips.items()
    )
    return f'<div class="htc-chips htc-choices" role="group" aria-label="Whose keywords">{buttons}</div>'


def wordless_html(case: ShownDocument) -> str:
    """A line for each marked label that keeps no word."""
    if not case.view.settings.has_generator:
        return ""
    lines = [
        f"The model does not know {case.legend.html(path)}, so it keeps no words for that label."
        for path in case.marked_paths
        if path not in case.view.taxonomy
    ]
    for path, marks in case.wordless.items():
        words = [
            f"<i>{isolated(shorten(case.words.word(m.position), 30))}</i> ({m.score:.2g})" for m in marks
        ]
        strongest = f" The strongest {'are' if words[1:] else 'is'} {in_a_list(words)}." if words else ""
        lines.append(f"No word scores above gamma for {case.legend.html(path)}.{strongest}")
    return "".join(f'<p class="htc-line">{line}</p>' for line in lines)


def key(case: ShownDocument) -> list[str]:
    """Sentences for those kinds of mark that are on the text."""
    marks, said = case.marks, []
    if len({mark.position for mark in marks}) < len(marks):
        said.append("A word in two colours is kept for two paths.")
    if not case.focus and any(case.legend.is_shared(mark.label) for mark in marks):
        said.append("A grey word is kept only for a label that several paths share.")
    if case.report.passes_over:
        said.append("The model does not read the faded parts, such as markup, a greeting or a signature.")
    if case.draw and case.view.settings.has_generator:
        temperature, seed = case.draw.temperature, case.draw.seed
        said.append(f"These marks are one Gumbel draw, at temperature {temperature} with seed {seed}.")
    return said


def draw(case: ShownDocument) -> frame.Container:
    """Returns the place for the verdicts on a clicked word."""
    with st.container(key="text_title", horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.subheader(literal(title(case)), anchor=False, width="content")
        html_buttons.draw(_sides(case), "sides", DocumentState.change)
    case.marked.draw(
        "text", case.removed, lambda words, phrase: DocumentState.change(removed=words, phrase=phrase)
    )
    offer = st.container(gap="xsmall")
    if lines := wordless_html(case):
        offer.html(lines)
    correct = "" if policy.read_only() else " or correct it"
    said = [f"Click a word to strike it out{correct}.", *key(case)]
    judged = trust.of_run(case.view.run)
    if judged.trusted:
        st.caption(literal(" ".join([*said, judged.headline])), help=f"{judged.evidence}\n\n{_KEYS}")
    else:
        st.caption(literal(" ".join(said)), help=_KEYS)
    if case.view.settings.has_generator:
        _keeping(case)
    with st.container(horizontal=True, gap="xsmall"):
        edit = partial(DocumentState.change, editing=True)
        st.button("Edit the text", key="edit_text", icon=":material/edit:", on_click=edit)
        find = st.button("Find words that change the answer", key="find_words", icon=":material/search:")
        if case.changed:
            st.button("Put all back", key="put_back", icon=":material/undo:", on_click=restore)
    if find:
        _search(case)
    if not judged.trusted:
        st.warning(f"**{judged.headline}** {judged.evidence}", icon=":material/warning:")
    return offer


def _keeping(case: ShownDocument) -> None:
    settings = case.view.settings
    row = partial(st.container, horizontal=True, vertical_alignment="center", gap="medium")
    with row(key="keeping"):
        DocumentState.control(
            st.select_slider,
            "Keyword threshold (gamma)",
            "gamma",
            settings.gamma,
            options=sorted({*_GAMMAS, settings.gamma, case.gamma}),
            key=f"gamma_{case.view.name}",
            help="The generator scores each word for each label, from 0 to 1. A word is marked if its score "
            f"is above gamma. This model was trained with {settings.gamma}. The prediction does not change.",
        )
        about = "Add random Gumbel noise to the scores, as training does. The prediction does not change."
        DocumentState.control(st.toggle, "Gumbel draw", "sample", help=about)
    if case.draw:
        trained = settings.gumbel_temperature
        options = sorted({*_TEMPERATURES, trained, case.draw.temperature})
        with row(key="drawing"):
            DocumentState.control(st.select_slider, "Temperature", "temperature", trained, options=options)
            DocumentState.control(
                st.number_input, "Seed", "seed", min_value=0, max_value=2**31, key="draw_seed", width=140
            )


def _search(case: ShownDocument) -> None:
    from htc_core.explain.counterfactual import MOST_WORDS, words_that_change

    with frame.progress("Deleting words and asking the model…") as tick:
        words = words_that_change(case.report.predictor, case.report.text, tick)
    if words:
        DocumentState.change(removed=sorted(int(place) for places in words.values() for place in places))
        st.rerun()
    st.info(
        f"No such words were found. The search deleted up to {MOST_WORDS} of the strongest words from the "
        "whole text, always leaving one, and the answer stayed the same."
    )
