"""The panels of the Document page."""

from html import escape
from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

from htc_core.data.documents import Document
from htc_core.explain.results import PAPER_WARNING, Draw
from htc_core.inference.results import Prediction
from htc_core.taxonomy import LabelPath, show_path, with_ancestors
from htc_core.ui import shell
from htc_core.ui.document import highlight, paths
from htc_core.ui.heat_map import heat_map
from htc_core.ui.text import chart_text, literal
from htc_core.ui.view import RunView

if TYPE_CHECKING:
    from htc_core.explain.keywords import WordScores

_GAMMAS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
_HEAT_MAP_WORDS = 40


def draw(view: RunView, document: Document) -> None:
    if not view.settings.aligned:
        st.warning(PAPER_WARNING, icon=":material/warning:")
    left, right = st.columns([3, 2], gap="large")
    with left:
        heading = st.container(horizontal=True, vertical_alignment="center")
        heading.subheader(
            "Keywords the model keeps",
            anchor=False,
            help="The Gumbel-softmax generator shares each word among the labels. A word is kept for a label "
            "when its share, the score, is above gamma. "
            "A parent's score includes its descendants' shown here.",
        )
        predictor = view.predictor()
    from htc_core.explain.keywords import score_words

    (prediction,), (probabilities,) = predictor.score([document.text])
    with left:
        with heading:
            source = _label_source(document)
        labels = _labels(view, source, document, prediction)
        text_slot = st.container()
        gamma, sample = _controls(view)
        found = score_words(predictor, document.text, labels, sample)
        with text_slot:
            highlight.draw(view, found, source, gamma)
            _caption(view, found, source, sample)
    with right:
        _paths(view, document, prediction, probabilities)
        _kept_only(view, found, gamma, prediction)
    _heat_map(view, found, probabilities, sample)


def _label_source(document: Document) -> str:
    sources = ["predicted", "gold", "chosen"] if document.labels else ["predicted", "chosen"]
    return st.segmented_control(
        "Labels to explain",
        sources,
        default="predicted",
        required=True,
        format_func=str.capitalize,
        key=f"labels_from_{len(sources)}",
        label_visibility="collapsed",
        persist_state="page",
    )


def _labels(view: RunView, source: str, document: Document, prediction: Prediction) -> tuple[LabelPath, ...]:
    if source != "chosen":
        return document.labels if source == "gold" else prediction.labels
    key = f"chosen_labels_{view.name}"
    st.session_state.setdefault(key, list(prediction.labels[:8]))
    return tuple(
        st.multiselect(
            "Chosen labels",
            view.taxonomy.paths,
            format_func=show_path,
            key=key,
            max_selections=8,
            placeholder="Choose any labels",
            label_visibility="collapsed",
        )
    )


def _controls(view: RunView) -> tuple[float, Draw | None]:
    slider, toggle = st.columns([2, 1], vertical_alignment="center", gap="medium")
    gamma = slider.select_slider(
        "Keep words that score above (gamma)",
        sorted({*_GAMMAS, view.settings.gamma}),
        value=view.settings.gamma,
        key=f"gamma_{view.name}",
        help=f"This model was trained with {view.settings.gamma}. Moving it changes the view, "
        "not the prediction.",
    )
    if not toggle.toggle("Draw a sample", key="sample", help="Add Gumbel noise, as each training step does."):
        return gamma, None
    heat, seed = st.columns([2, 1], gap="medium")
    temperature = heat.select_slider(
        "Temperature",
        sorted({0.1, 0.25, 0.5, 1.0, 2.0, 5.0, view.settings.gumbel_temperature}),
        value=view.settings.gumbel_temperature,
        key=f"temperature_{view.name}",
    )
    return gamma, Draw(temperature, seed.number_input("Seed", 0, 2**31, key="draw_seed"))


def _caption(view: RunView, found: "WordScores", source: str, sample: Draw | None) -> None:
    noise = (
        f"One Gumbel draw, at temperature {sample.temperature} with seed {sample.seed}"
        if sample
        else "No noise"
    )
    st.caption(
        f"Words for the **{source}** labels; stronger colour is a higher score. {noise}. "
        "Click a label for its words alone, or point at a word for its scores."
    )
    if unknown := [show_path(label) for label in found.labels if label not in view.taxonomy]:
        st.caption(literal(f"The model never saw {', '.join(unknown)}, so it has no words for that."))


def _paths(view: RunView, document: Document, prediction: Prediction, probabilities: np.ndarray) -> None:
    st.subheader("Predicted paths", anchor=False)
    st.html(paths.tree_html(view, probabilities, prediction.labels, document.labels))
    against = " Missed is gold but not predicted; extra is the reverse." if document.labels else ""
    st.caption(f"Each label's probability, with the runners-up in grey.{against}")


def _kept_only(view: RunView, found: "WordScores", gamma: float, whole: Prediction) -> None:
    st.subheader("From the kept words alone", anchor=False)
    kept = int((found.total > gamma).sum())
    st.caption(f"**{found.share_kept(gamma):.0%} kept**: {kept:,} of {len(found.total):,} words and marks.")
    if not kept:
        st.caption("No word scores above gamma for these labels. Lower it to see the nearest.")
        return
    text = found.kept_text(gamma)
    (prediction,), _ = view.predictor().score([text])
    rows = "".join(
        f'<div class="htc-node" style="--colour: {view.colour(entry.path)}"><span class="htc-dot"></span>'
        f'<span class="htc-name">{escape(show_path(entry.path))}</span>'
        f'<span class="htc-number">{escape(paths.percent(entry.probability))}</span></div>'
        for entry in prediction.paths
    )
    st.html(f'<div class="htc-text" dir="auto">{escape(text)}</div>{rows}')
    same = set(prediction.labels) == set(whole.labels)
    st.caption(f"Given only these words, the model's answer {'stays the same' if same else 'changes'}.")


def _heat_map(view: RunView, found: "WordScores", probabilities: np.ndarray, sample: Draw | None) -> None:
    from htc_core.explain.keywords import score_words

    if not found.labels or not len(found.spans):
        return
    rivals = paths.with_rivals(view.taxonomy, with_ancestors(found.labels), probabilities) - set(found.labels)
    # Scored apart, so that the rivals do not add to the parents' scores that the text shows.
    others = score_words(view.predictor(), found.text, rivals, sample)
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
    rows = [f"{'●' if label in found.labels else '○'} {label[-1]}" for label in labels]
    st.subheader("Words by label", anchor=False)
    shell.chart(heat_map(scores[:, shown], rows, words, hover, height=100 + 26 * len(labels)), "word_map")
    st.caption(
        f"The {len(words)} strongest different words, in text order, for the labels explained (●) and their "
        "runners-up (○). Stronger colour is a higher score."
    )
