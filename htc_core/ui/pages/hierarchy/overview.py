"""The tree, with search, beside what deserves a look in it, or the chosen label's details."""

from functools import partial

import streamlit as st

from htc_core.domain.taxonomy import LabelPath, show_path
from htc_core.ui.pages.hierarchy import chosen_label, details, findings, treemap
from htc_core.ui.shell import frame
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import HierarchyState
from htc_core.ui.widgets import colours, html_buttons, labels, tree_figures
from htc_core.ui.widgets.lists import switch
from htc_core.ui.widgets.text import chart_text, literal

_HOW_TO_READ = {
    "Treemap": "A box grows with its training texts, and (+N) counts the children that it has no room for.",
    "Icicle": "A label's children stand to its right, and the bar at the top leads back.",
    "Tree": "A node grows with its training documents, and (+N) counts its hidden children.",
}


def draw(view: RunView) -> LabelPath:
    """Returns the chosen label, or else the weakest, or else the largest."""
    taxonomy, chosen = view.taxonomy, chosen_label.chosen(view)
    weak = view.health.weak if view.ready and not chosen else []
    label = chosen or (
        weak[0].label if weak else max(taxonomy.children(), key=view.training_counts.__getitem__)
    )
    if not chosen and (wanted := HierarchyState.read().label):
        st.warning(literal(f"This model has no label {show_path(wanted)}."))
    if view.ready:
        findings.headline(view)
    left, right = st.container(key="overview").columns([3, 2], gap="medium")
    with left:
        with st.container(horizontal=True, vertical_alignment="center"):
            words = HierarchyState.read().search
            labels.picker(
                taxonomy,
                "Find a label",
                "label_search",
                chosen,
                chosen_label.choose,
                show_title=False,
                words=words,
            )
            shape = HierarchyState.control(switch, "Shape", "shape", "Treemap", options=list(_HOW_TO_READ))
        _legend(view, shape)
        if shape == "Treemap":
            html_buttons.draw(treemap.html(view, chosen), "treemap", HierarchyState.change)
        else:
            _figure(view, shape, chosen, label)
    with right:
        if chosen or not view.ready:
            details.draw(view, label)
        if view.ready:
            findings.draw(view, chosen)
    return label


def _figure(view: RunView, shape: str, chosen: LabelPath, label: LabelPath) -> None:
    taxonomy, counts = view.taxonomy, view.training_counts
    fills = (
        [colours.f1_colour(view.f1(p)) for p in taxonomy] if view.ready else colours.outline_colours(taxonomy)
    )
    look = tree_figures.Look(taxonomy, counts, fills, lambda p: "<br>".join(map(chart_text, view.about(p))))
    figure = tree_figures.node_link(look, label) if shape == "Tree" else tree_figures.icicle(look, chosen)
    frame.chart(figure, "tree", partial(chosen_label.choose_point, view))


def _legend(view: RunView, shape: str) -> None:
    shade = "htc-plotted" if shape == "Tree" else "htc-shaded"
    bar = "".join(
        f'<i class="{shade}" style="--fill: {colours.f1_colour(step / 6)}"></i>' for step in range(7)
    )
    scored = view.ready and view.held_out_counts
    scale = f"Colour is the held-out F1, from 0 {bar} to 1, or grey for none. " if scored else ""
    st.html(f'<div class="htc-scale">{scale}{_HOW_TO_READ[shape]} Click a label to open it.</div>')
