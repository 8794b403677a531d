"""The document in the paper's terms: the kept-only text, logits, and other ways to rank words."""

from html import escape

import numpy as np
import streamlit as st

from htc_core.domain.documents import Document
from htc_core.domain.taxonomy import LabelPath, lineage
from htc_core.ui.pages.document import opinions, trust
from htc_core.ui.pages.document.shown_document import ShownDocument
from htc_core.ui.shell import frame
from htc_core.ui.widgets import bars, charts, lists
from htc_core.ui.widgets.colours import GREY
from htc_core.ui.widgets.text import chart_text, shorten

PANELS = ("kept-only-text", "logits", "words-by-label", "second-opinion", "faithfulness")
_HEAT_MAP_WORDS = 40


def draw(case: ShownDocument) -> None:
    panels = {
        "Kept-only text": lambda: _kept_only(case),
        "Logits": lambda: _logits(case),
        "Words by label": lambda: _words_by_label(case),
        "Second opinion": lambda: opinions.draw(case),
        "Faithfulness": lambda: trust.draw(case.view),
    }
    if not case.view.settings.has_generator:
        del panels["Kept-only text"], panels["Words by label"], panels["Faithfulness"]
    if case.removed:
        st.caption(
            "The logits are for the text without the struck words. The other panels still include them."
        )
    lists.panels(panels, next(iter(panels)))


def kept_html(case: ShownDocument) -> str:
    return f'<div class="htc-text" dir="auto">{escape(case.words.kept_text(case.gamma))}</div>'


def _kept_only(case: ShownDocument) -> None:
    found, share = case.words, case.words.share_kept(case.gamma)
    kept = int((found.total > case.gamma).sum())
    st.caption(
        f"**{bars.share_percent(share)} kept**: {kept:,} of {len(found.total):,} words and punctuation marks."
    )
    if not kept:
        return
    alone = case.view.report(Document(found.kept_text(case.gamma))).answer
    rows = "".join(_label_row(case, path, alone.probability(path)) for path in alone.paths)
    st.html(kept_html(case) + rows)
    same = (
        "the same answer as" if set(alone.paths) == set(case.report.answer.paths) else "another answer than"
    )
    st.caption(f"Given only these words, the model gives {same} for the whole text.")


def _label_row(case: ShownDocument, label: LabelPath, probability: float) -> str:
    return bars.label_row(case.legend.name(label), case.legend.colour(label), bars.percent(probability))


def logits_html(case: ShownDocument) -> str:
    labels = list(dict.fromkeys(label for path in case.questioned for label in lineage(path)))
    parts = {label: case.answer.logit_parts(label) for label in labels}
    top = max(abs(value) for some in parts.values() for value in (*some.values(), sum(some.values())))
    cards = (
        f'<section><span class="htc-muted">Level {len(label)}</span>'
        + _label_row(case, label, case.answer.probability(label))
        + bars.signed([*some.items(), ("Logit", sum(some.values()))], GREY, top)
        + "</section>"
        for label, some in parts.items()
    )
    return f'<div class="htc-cards">{"".join(cards)}</div>'


def logits_caption(case: ShownDocument) -> str:
    caption = "The parts add up to the logit. A logit below zero can still win, if its rivals' are lower."
    if case.answer.rule.spelling_weight:
        caption += " Spelling scores whole paths, so a parent has the score of the best path through it."
    return caption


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
        [f"{chart_text(found.word(i))}<br>{chart_text(case.legend.name(label))}: {row[i]:.3f}" for i in shown]
        for label, row in zip(labels, scores, strict=True)
    ]
    rows = [
        f"{'●' if label in found.labels else '○'} {shorten(case.legend.name(label), 44)}" for label in labels
    ]
    figure = charts.heat_map(scores[:, shown], rows, words, height=100 + 26 * len(labels))
    frame.chart(figure.update_traces(hovertext=hover, hoverinfo="text"), "word_map")
    st.caption(
        f"A stronger colour is a higher score. It shows the {len(words)} strongest words for "
        "the marked labels (●) and their runners-up (○). Faint scores are not boosted here."
    )
