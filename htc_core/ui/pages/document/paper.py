"""The document in the paper's terms: gamma, the Gumbel draw, the kept-only text, logits and other methods."""

from html import escape

import numpy as np
import streamlit as st

from htc_core.domain.documents import Document
from htc_core.domain.taxonomy import lineage, show_path
from htc_core.ui.pages.document import opinions, trust
from htc_core.ui.pages.document.shown_document import ShownDocument
from htc_core.ui.shell import frame
from htc_core.ui.shell.state import DocumentState
from htc_core.ui.widgets import bars, charts, lists
from htc_core.ui.widgets.colours import GREY
from htc_core.ui.widgets.legend import distinct_names
from htc_core.ui.widgets.text import chart_text

PANELS = ("kept-only-text", "logits", "words-by-label", "second-opinion", "faithfulness")
_GAMMAS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
_TEMPERATURES = (0.1, 0.25, 0.5, 1.0, 2.0, 5.0)
_HEAT_MAP_WORDS = 40


def draw(case: ShownDocument) -> None:
    panels = {
        "Kept-only text": lambda: _kept_only(case),
        "Logits": lambda: _logits(case),
        "Words by label": lambda: _words_by_label(case),
        "Second opinion": lambda: opinions.draw(case),
        "Faithfulness": lambda: trust.draw(case.view),
    }
    if case.view.settings.has_generator:
        _keeping(case)
    else:
        del panels["Kept-only text"], panels["Words by label"], panels["Faithfulness"]
    lists.panels(panels, next(iter(panels)))


def _keeping(case: ShownDocument) -> None:
    settings = case.view.settings
    about = (
        "The Gumbel-softmax generator shares each word among the labels. A word is kept for a label when its "
        "share, the score, is above gamma. A parent's score includes its descendants' that are marked."
    )
    if not case.words.raw:
        about += " The score adds some of the parent's share, and is raised where all of a label's are faint."
    st.caption(about)
    slider, toggle = st.columns([2, 1], vertical_alignment="center", gap="medium")
    DocumentState.control(
        slider.select_slider,
        "Keep words that score above (gamma)",
        "gamma",
        settings.gamma,
        options=sorted({*_GAMMAS, settings.gamma, case.gamma}),
        key=f"gamma_{case.view.name}",
        help=f"This model was trained with {settings.gamma}. Moving it changes the view, not the prediction.",
    )
    DocumentState.control(
        toggle.toggle, "Draw a sample", "sample", help="Add Gumbel noise, as training does."
    )
    if case.draw:
        heat, seeding = st.columns([2, 1], gap="medium")
        trained = settings.gumbel_temperature
        temperatures = sorted({*_TEMPERATURES, trained, case.draw.temperature})
        DocumentState.control(heat.select_slider, "Temperature", "temperature", trained, options=temperatures)
        DocumentState.control(
            seeding.number_input, "Seed", "seed", min_value=0, max_value=2**31, key="draw_seed"
        )


def kept_html(case: ShownDocument) -> str:
    return f'<div class="htc-text" dir="auto">{escape(case.words.kept_text(case.gamma))}</div>'


def _kept_only(case: ShownDocument) -> None:
    found, share = case.words, case.words.share_kept(case.gamma)
    kept = int((found.total > case.gamma).sum())
    shown = bars.percent(share) if 0 < share < 1 else f"{share:.0%}"
    st.caption(f"**{shown} kept**: {kept:,} of {len(found.total):,} words and marks.")
    if not kept:
        st.caption("No word scores above gamma for these labels. Lower it to see the nearest.")
        return
    alone = case.view.report(Document(found.kept_text(case.gamma))).answer
    rows = "".join(
        bars.label_row(show_path(path), case.legend.colour(path), bars.percent(alone.probability(path)))
        for path in alone.paths
    )
    st.html(kept_html(case) + rows)
    same = set(alone.paths) == set(case.report.answer.paths)
    st.caption(
        f"Given only these words, the model answers {'as' if same else 'otherwise than'} for the whole text."
    )


def logits_html(case: ShownDocument) -> str:
    labels = list(dict.fromkeys(label for path in case.questioned for label in lineage(path)))
    parts = {label: case.answer.logit_parts(label) for label in labels}
    top = max(abs(value) for both in parts.values() for value in (*both, sum(both)))
    cards = (
        f'<section><span class="htc-muted">Level {len(label)}</span>'
        + bars.label_row(
            case.legend.name(label), case.legend.colour(label), bars.percent(case.answer.probability(label))
        )
        + bars.signed([("Keyword vote", vote), ("Encoder", encoder), ("Logit", vote + encoder)], GREY, top)
        + "</section>"
        for label, (vote, encoder) in parts.items()
    )
    return f'<div class="htc-cards">{"".join(cards)}</div>'


def logits_caption(case: ShownDocument) -> str:
    vote = (
        "The vote and the encoder add up to a label's logit."
        if case.view.settings.votes
        else "This model has no keyword vote."
    )
    return f"{vote} A logit below zero can still win, if its rivals' are lower."


def _logits(case: ShownDocument) -> None:
    st.html(logits_html(case))
    st.caption(logits_caption(case))


def _words_by_label(case: ShownDocument) -> None:
    found = case.report.words(case.words.labels, case.draw, lift=False)
    rivals = case.report.answer.runners_up(set(found.labels), 2)
    # Scored apart, so that the rivals do not add to the parents' scores that the text shows.
    others = case.report.words(rivals, case.draw, lift=False)
    by_label = {label: others.scores[:, i] for i, label in enumerate(others.labels) if label in rivals}
    by_label |= dict(zip(found.labels, found.scores.T, strict=True))
    labels = sorted(by_label)
    scores = np.array([by_label[label] for label in labels])
    best: dict[str, int] = {}
    for index in np.argsort(-scores.max(0), kind="stable").tolist():
        best.setdefault(found.word(index).casefold(), index)
    shown = sorted(list(best.values())[:_HEAT_MAP_WORDS])
    words = [found.word(index) for index in shown]
    hover = [
        [f"{chart_text(found.word(i))}<br>{chart_text(show_path(label))}: {row[i]:.3f}" for i in shown]
        for label, row in zip(labels, scores, strict=True)
    ]
    names = distinct_names(labels)
    rows = [f"{'●' if label in found.labels else '○'} {show_path(names[label])}" for label in labels]
    figure = charts.heat_map(scores[:, shown], rows, words, height=100 + 26 * len(labels))
    frame.chart(figure.update_traces(hovertext=hover, hoverinfo="text"), "word_map")
    st.caption(
        f"The {len(words)} strongest different words, in text order, for the labels explained (●) and their "
        "runners-up (○). Stronger colour is a higher score. Faint ones are not raised here."
    )
