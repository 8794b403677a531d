"""One document: its keywords, its predicted paths and a word-by-label heat map."""

import streamlit as st

from htc_core.ui import first_run, picker
from htc_core.ui.document import choice, panels
from htc_core.ui.hierarchy import overview

view = picker.current() or first_run.wait_for_model()
if view.ready:
    if document := choice.choose_document(view):
        panels.draw(view, document)
else:
    st.subheader("Meanwhile, browse its labels")
    overview.draw(view)
