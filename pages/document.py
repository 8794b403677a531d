"""One document: its keywords, its predicted paths, and the reasons for them."""

import streamlit as st

from htc_core.ui.pages.document import choice, page
from htc_core.ui.pages.hierarchy import overview
from htc_core.ui.shell import first_run, run_picker

view = run_picker.current() or first_run.wait_for_model()
if view.ready:
    toolbar = st.container(horizontal=True, vertical_alignment="center", gap="small")
    if document := choice.choose_document(view, toolbar):
        page.draw(view, document, toolbar)
else:
    st.subheader("Meanwhile, browse its labels")
    overview.draw(view)
