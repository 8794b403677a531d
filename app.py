"""The dashboard: navigation and the model picker. Run it with `htc app` or `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from htc_core.services.worker import set_up_process
from htc_core.ui.auth import gate, launch, sign_in
from htc_core.ui.shell import frame, run_picker, url
from htc_core.ui.uploads import draft


def main() -> None:
    frame.decorate()
    page = st.navigation(
        [
            st.Page(frame.DOCUMENT_PAGE, title="Document", icon=":material/ink_highlighter:", default=True),
            st.Page(frame.HIERARCHY_PAGE, title="Hierarchy", icon=":material/account_tree:"),
            st.Page(frame.TEACH_PAGE, title="Teach", icon=":material/school:"),
            st.Page(frame.TRAIN_PAGE, title="Train", icon=":material/model_training:"),
            st.Page(frame.EVALUATE_PAGE, title="Evaluate", icon=":material/fact_check:"),
            st.Page(frame.CLASSIFY_PAGE, title="Classify", icon=":material/label:"),
        ],
        position="top",
    )
    if sign_in.admit():
        url.arrive(page.title)
        draft.clear_stale()
        with frame.plain_errors():
            run_picker.draw(teaching=page.title == "Teach")
            page.run()


set_up_process()
# Without st.App, Streamlit would skip this file on a cold deep link and list the pages/ folder instead.
app = st.App(main, middleware=[Middleware(gate.DashboardGate)])
launch.exit_unless_sound()  # after st.App, which tells Streamlit to look for a secrets.toml beside this file
