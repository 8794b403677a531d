"""One document: its keywords, its predicted paths, and the reasons for them."""

import streamlit as st

from htc_core.ui.pages.document import choice, page
from htc_core.ui.pages.hierarchy import overview
from htc_core.ui.shell import first_run

view = first_run.model()
if view.ready:
    toolbar = st.container(horizontal=True, vertical_alignment="center", gap="small")
    if document := choice.choose_document(view, toolbar):
        page.draw(view, document, toolbar)
else:
    st.subheader("Meanwhile, browse the model's labels")
    overview.draw(view)
