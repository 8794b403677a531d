"""The most similar training documents."""

import streamlit as st

from htc_core.domain.taxonomy import show_path
from htc_core.explain import similar
from htc_core.inference.vectors import has_vectors
from htc_core.ui.pages.document.shown_document import ShownDocument
from htc_core.ui.widgets import bars, links
from htc_core.ui.widgets.legend import Legend

_SHOWN = 5


def draw(case: ShownDocument) -> None:
    view = case.view
    if not has_vectors(view.run):
        st.info("These are worked out when training finishes. Resume the run on the Train page.")
        return
    documents = view.documents("train")
    nearest = similar.nearest(view.vectors, case.report.vector, _SHOWN)
    legend = Legend(
        [*case.leading, *(path for index, _ in nearest for path in documents[index].labels)], view.colour
    )
    with st.container(key="links_similar", gap="xsmall"):
        for index, cosine in nearest:
            text, labels, nearness = st.columns([10, 8, 1], vertical_alignment="center")
            with text:
                links.link(documents[index].text, "article", links.place(view, index, training=True), 190)
            labels.html(
                "".join(bars.label_row(show_path(p), legend.colour(p)) for p in documents[index].labels)
            )
            nearness.text(f"{cosine:.2f}")
    st.caption(
        "The training documents nearest to this one by the encoder's vectors, "
        "with their gold labels and cosine."
    )
