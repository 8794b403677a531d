"""The panels under the tree. A run gets those for the parts that it has."""

from functools import partial

import streamlit as st

from htc_core.domain.taxonomy import LabelPath
from htc_core.ui.pages.hierarchy import attention, label_map, terms
from htc_core.ui.shell import first_paint
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.widgets import lists

_PANELS = {
    "Attention": (attention.draw, ("graphormer", "gat")),
    "What attention is made of": (terms.draw, ("graphormer",)),
    "Label map": (label_map.draw, ("graphormer", "gat", "gcn", "none")),
}


def draw(view: RunView, label: LabelPath) -> None:
    if not view.settings.has_generator:
        st.caption("This run has no generator or graph encoder, so there are no label vectors to show.")
        return
    kind = view.settings.graph_encoder
    panels = {name: partial(show, view, label) for name, (show, kinds) in _PANELS.items() if kind in kinds}
    if "Attention" not in panels:
        encoder = "a GCN" if kind == "gcn" else "no graph encoder"
        st.caption(f"This run has {encoder}, so there is no attention to show.")
    first_paint.wait()
    lists.panels(panels, next(iter(panels)))
