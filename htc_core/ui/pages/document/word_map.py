"""The word-by-label heat map."""

import numpy as np
import streamlit as st

from htc_core.domain.taxonomy import show_path
from htc_core.ui.pages.document.shown_document import ShownDocument
from htc_core.ui.shell import frame
from htc_core.ui.widgets import charts
from htc_core.ui.widgets.legend import distinct_names
from htc_core.ui.widgets.text import chart_text

_HEAT_MAP_WORDS = 40


def draw(case: ShownDocument) -> None:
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
