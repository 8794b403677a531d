import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from htc_core.domain.progress import SILENT
from htc_core.server import app
from htc_core.services.inspect.classify import Answering
from htc_core.services.serving import batching, serve
from tests.support import planted_documents, wait_until

PLAIN = Answering()


@pytest.fixture
def served(trained, held):
    """A run whose first batch has begun, and is held."""
    run = serve.ServedRuns(serve.ServeRequest(runs=[str(trained.folder)], device="cpu"), SILENT)["planted"]
    run.predict(["first"], PLAIN)
    wait_until(lambda: held)
    return run


def test_waiting_requests_share_a_batch_and_get_what_they_would_alone(served, held, trained):
    texts = [document.text for document in planted_documents(12, seed=3)]
    tasks = [Answering(top=2) if number % 3 == 0 else PLAIN for number in range(12)]
    waiting = [served.predict([text], task) for text, task in zip(texts, tasks, strict=True)]
    held.go.set()
    for text, task, future in zip(texts, tasks, waiting, strict=True):
        (found,), (alone,) = future.result(60).results, trained.predict(text, keywords=True, top=task.top)
        assert (found.text, found.labels, found.keywords) == (text, alone.labels, alone.keywords)
        assert found.paths[0].steps == pytest.approx(alone.paths[0].steps, abs=1.1e-4)  # the last decimal
        assert len(found.candidates or ()) == (task.top or 0)
    assert list(map(len, held)) == [1, 4, 8]


def test_a_long_request_takes_turns_with_a_short_one(served, held, monkeypatch):
    monkeypatch.setattr(batching, "_BATCH_TEXTS", 2)
    long, _ = served.predict(list("abcde"), PLAIN), served.predict(["short"], PLAIN)
    held.go.set()
    assert [prediction.text for prediction in long.result(60).results] == list("abcde")
    assert held[1:] == [["a", "b"], ["short"], ["c", "d"], ["e"]]


def test_one_callers_fault_does_not_fail_another_in_its_batch(served, held, monkeypatch):
    monkeypatch.setattr(serve, "classify_texts", lambda model, texts, *_: map(int, texts))
    good, bad = served.predict(["7"], PLAIN), served.predict(["seven"], PLAIN)
    held.go.set()
    assert good.result(60).results == [7] and isinstance(bad.exception(60), ValueError)


def test_a_full_queue_gives_503_and_recovers(trained, start, held):
    server = start(trained.folder, queue=3)
    with ThreadPoolExecutor() as callers:
        accepted = callers.submit(server.predict, "walrus", "violin")
        wait_until(lambda: held)
        refused = [server.predict("a", "b"), server.post("/models/planted", {"inputs": "a" * 2000})]
        assert server.get("/health").ok
        held.go.set()
    assert [(answer.status_code, answer.headers["Retry-After"]) for answer in refused] == [(503, "1")] * 2
    assert accepted.result().ok and server.predict(*"larger than the queue").ok


def test_stopping_drops_a_caller_that_does_not_read_and_waits_for_work(trained, start, held, monkeypatch):
    monkeypatch.setattr(app, "STALLED_SECONDS", 0.2)
    caller = start(trained.folder)
    connections = caller.server.server_state.connections
    body = json.dumps({"texts": ["é" * 50_000] * 39, "keywords": False}, ensure_ascii=False).encode()
    head = "POST /runs/planted/predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    with socket.socket() as stalled, ThreadPoolExecutor() as callers:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        stalled.connect(("127.0.0.1", int(caller.url.rpartition(":")[2])))
        held.go.set()
        stalled.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        wait_until(lambda: any(each.transport.get_write_buffer_size() for each in list(connections)))
        held.go.clear()
        patient = callers.submit(caller.predict, "walrus")
        wait_until(lambda: held[-1] == ["walrus"])
        caller.server.should_exit = True
        wait_until(lambda: len(connections) == 1, 30)
        held.go.set()
        assert patient.result().ok
        wait_until(lambda: not caller.thread.is_alive(), 30)
