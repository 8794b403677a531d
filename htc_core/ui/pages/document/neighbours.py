"""The most similar training documents."""

import streamlit as st

from htc_core.domain.documents import Document
from htc_core.explain import similar
from htc_core.inference.vectors import has_vectors
from htc_core.ui.pages.document.shown_document import ShownDocument
from htc_core.ui.widgets import labels, links

_SHOWN = 5


def draw(case: ShownDocument) -> None:
    view = case.view
    if not has_vectors(view.run):
        st.info("These are worked out when training finishes. Resume the run on the Train page.")
        return
    documents = view.documents("train")
    struck = Document(case.report.text_without(case.removed))
    vector = view.report(struck).vector if case.removed else case.report.vector
    with st.container(key="links_similar", gap="xsmall"):
        for index, cosine in similar.nearest(view.vectors, vector, _SHOWN):
            text, gold, nearness = st.columns([10, 8, 1], vertical_alignment="center")
            with text:
                links.link(documents[index].text, "article", links.place(view, index, training=True), 190)
            names = (
                case.legend.html(path) if path in case.legend.colours else labels.html(view.taxonomy, path)
                for path in documents[index].labels
            )
            gold.html("".join(f'<p class="htc-line">{name}</p>' for name in names))
            nearness.text(f"{cosine:.2f}")
    st.caption(
        "These training texts are the most similar to this one. Each has its gold labels, and the cosine "
        "between the two texts' vectors."
    )
