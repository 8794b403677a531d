import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.support import wait_until


@pytest.fixture(scope="session")
def browser():
    names = (os.environ.get("HTC_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        reason = "Chromium is not on PATH. Install it, or set HTC_CHROMIUM to its path."
        (pytest.fail if os.environ.get("HTC_REQUIRE_BROWSER") else pytest.skip)(reason)
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1440, "height": 1400})
    page.set_default_timeout(90_000)
    elsewhere = []
    page.on("request", lambda request: elsewhere.append(request.url))
    yield page
    page.close()
    assert [url for url in elsewhere if not url.startswith(("http://127.0.0.1:", "data:", "blob:"))] == []


@pytest.fixture
def serve(workspace, tmp_path):
    """`htc app`, cold, from another folder, with no encoder to be had from the hub."""

    @contextmanager
    def server(**environment):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = [sys.executable, "-m", "htc_core", "app", "--no-browser", "--port", str(port)]
        process = subprocess.Popen(
            command, cwd=tmp_path, env=os.environ | {"HF_HOME": str(tmp_path / "hub")} | environment
        )

        def listening():
            assert process.poll() is None, "the server ended"
            with socket.socket() as client:
                return client.connect_ex(("127.0.0.1", port)) == 0

        try:
            wait_until(listening)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()
            process.wait()

    yield server
    for run in workspace.runs():
        run.job.request_stop()
        wait_until(lambda run=run: not run.job.status().active)
