import threading
from pathlib import Path

import pytest

from htc_core.domain.devices import Device, Machine
from htc_core.domain.resources import APP_FOLDER
from htc_core.runs.layout import RESULT
from htc_core.services.collections import refitter
from htc_core.ui.pages.train import devices

CPU = Device(
    name="cpu", description="CPU", precision="fp32", flops_per_second=1e11, fp32_flops_per_second=1e11
)


@pytest.fixture(autouse=True)
def machine(workspace, monkeypatch):
    """Stores what the doctor's job would have found, in place of its process. The browser tests run it."""

    def store(*gpus, problems=(), trial=False):
        task = devices.examination(workspace, trial)
        task.folder.mkdir(parents=True, exist_ok=True)
        task.write_record(task.folder / RESULT, Machine(torch="2", devices=[*gpus, CPU], problems=problems))

    monkeypatch.setattr(devices, "look_once", lambda home: None)
    store()
    return store


@pytest.fixture(autouse=True)
def _no_refitter_outlives_its_test():
    yield
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(refitter, "_UNWATCHED_SECONDS", 0)
        for thread in threading.enumerate():
            if thread.name == "htc-refitter":
                thread.join()


@pytest.fixture
def visit(workspace):
    """Open a page in a new session. AppTest draws nothing for an st.App file, so entry.py calls the app."""
    from streamlit.testing.v1 import AppTest

    def go(page="document", **query):
        app = AppTest.from_file(Path(__file__).with_name("entry.py"), default_timeout=120)
        if page != "document":
            app.query_params["run"] = "-"  # which ends this first page early
            app.run().switch_page(str(APP_FOLDER / "pages" / f"{page}.py"))
            app.session_state["chosen_run"], app.query_params = None, {}
        app.query_params.update(query)
        app.run()
        assert not app.exception
        return app

    return go


@pytest.fixture(autouse=True)
def listen_on():
    """Sets the address that the pages believe the server to have. No server is started."""
    from streamlit import config

    before = config.get_option("server.address")
    config.set_option("server.address", "127.0.0.1")
    yield lambda address: config.set_option("server.address", address)
    config.set_option("server.address", before)
