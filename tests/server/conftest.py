import shutil
import socket
import threading
from contextlib import ExitStack, contextmanager

import pytest
import requests

from htc_core.domain.progress import Listener
from htc_core.domain.taxonomy import Taxonomy
from htc_core.runs import layout
from htc_core.server.access import Access
from htc_core.server.app import Server, make_app
from htc_core.services.serving import serve as serving
from htc_core.storage import atomic
from tests.support import wait_until


class Caller(Listener):
    """A client of one server, which also hears what that logs."""

    def __init__(self):
        self.url, self.log = "", []

    def warn(self, *texts):
        self.log += texts

    note = warn

    def get(self, path, **options):
        return requests.get(self.url + path, timeout=60, **options)

    def post(self, path, json=None, **options):
        return requests.post(self.url + path, json=json, timeout=60, **options)

    def predict(self, *texts, run="planted", **options):
        return self.post(f"/runs/{run}/predict", {"texts": texts, **options})


@contextmanager
def running(*folders, token="", hosts=(), **options):
    caller = Caller()
    runs = serving.ServedRuns(serving.ServeRequest(runs=map(str, folders), device="cpu", **options), caller)
    server = Server(make_app(runs, Access("127.0.0.1", token, hosts), "en", caller))
    with socket.create_server(("127.0.0.1", 0)) as listening:
        caller.url = f"http://127.0.0.1:{listening.getsockname()[1]}"
        (thread := threading.Thread(target=server.run_on, args=[listening])).start()
        caller.server, caller.thread = server, thread
        try:
            wait_until(lambda: server.started)
            yield caller
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def start():
    """Starts a server of the test's own, in a thread."""
    with ExitStack() as servers:
        yield lambda *folders, **options: servers.enter_context(running(*folders, **options))


@pytest.fixture(scope="session")
def coded(trained, tmp_path_factory):
    """The trained run, with codes and addresses for some of its labels."""
    folder = shutil.copytree(trained.folder, tmp_path_factory.mktemp("coded") / "planted")
    codes = {("Billing",): "01", ("Billing", "Refund"): "01.1", ("Account",): "http://example.org/account"}
    tree = Taxonomy(trained.taxonomy, codes=codes, uris={("Billing", "Refund"): "http://example.org/refund"})
    (folder / layout.TAXONOMY).write_text(atomic.json_line(tree.to_json()))
    return folder


@pytest.fixture(scope="session")
def server(coded):
    with running(coded) as caller:
        yield caller


class Batches(list):
    """The texts of each batch that has begun. None ends until `go` is set."""

    def __init__(self):
        self.go = threading.Event()


@pytest.fixture
def held(monkeypatch, start):
    batches, work = Batches(), serving._work

    def work_later(model, texts, *rest):
        batches.append(texts)
        assert batches.go.wait(60)
        return work(model, texts, *rest)

    monkeypatch.setattr(serving, "_work", work_later)
    yield batches
    batches.go.set()
