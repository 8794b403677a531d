import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import htc_core
from htc_core.domain.progress import SILENT
from htc_core.runs import layout, replacement
from htc_core.services.inspect.classify import Answering
from htc_core.services.serving import batching, followed_run, serve
from tests.support import wait_until

TEXTS = ("the walrus", "a violin", "a walrus and a violin")  # two models' doubt about the last differs


@pytest.fixture
def other(ablated):
    return ablated(None).folder


def answers_of(folder):
    return [found.to_json()["paths"] for found in htc_core.load(folder, "cpu").predict(TEXTS)]


def asked(server, run="planted"):
    answer = server.predict(*TEXTS, run=run)
    assert answer.status_code == 200, answer.text
    return answer.json()["model"], [result["paths"] for result in answer.json()["results"]]


def overwrite(run, other):
    shutil.copytree(other, run.folder / layout.REPLACEMENT)
    replacement.promote(run.job)


def rename_twice(run, other):
    new = shutil.copytree(other, run.folder.with_name("new"))
    run.folder.rename(run.folder.with_name("old"))
    threading.Event().wait(0.05)
    new.rename(run.folder)


@pytest.mark.parametrize("replace", [overwrite, rename_twice])
def test_a_replaced_run_is_picked_up_with_no_failed_request_and_no_mixed_model(run, other, start, replace):
    server, seen, done = start(run.folder), [], threading.Event()
    old = asked(server)

    def keep_asking():
        while not done.is_set():
            seen.append(asked(server))

    with ThreadPoolExecutor() as pool:
        callers = [pool.submit(keep_asking) for _ in range(3)]
        try:
            wait_until(lambda: seen)
            replace(run, other)
            wait_until(lambda: seen[-1] != old, 60)
        finally:
            done.set()
    assert [caller.exception() for caller in callers] == [None] * 3
    new = asked(server)
    assert new[0] != old[0] and old[1] != new[1] == answers_of(other)
    assert all(answer in (old, new) for answer in seen)


def test_a_link_keeps_its_name_and_may_be_pointed_at_another_run(trained, other, start, tmp_path):
    (link := tmp_path / "live").symlink_to(trained.folder)
    server = start(link)
    link.unlink()
    link.symlink_to(other)
    assert asked(server, "live")[1] == answers_of(other)


def test_a_deleted_run_gives_404_until_it_is_back(run, trained, paper_trained, start):
    server = start(run.folder, paper_trained.folder)
    before = asked(server)
    shutil.rmtree(run.folder)
    gone = [
        server.predict("a"),
        server.get("/v1/projects/planted"),
        server.get("/label-studio/planted/health"),
    ]
    assert [(answer.status_code, "deleted" in answer.text) for answer in gone] == [(404, True)] * 3
    assert [listed["name"] for listed in server.get("/runs").json()["runs"]] == ["paper"]
    shutil.copytree(trained.folder, run.folder, ignore=shutil.ignore_patterns(layout.WEIGHTS))
    assert server.predict("a").status_code == 503
    shutil.copy(trained.folder / layout.MODEL / layout.WEIGHTS, run.model_folder)
    assert asked(server) == before


def test_the_old_model_answers_while_its_files_are_damaged(run, start, monkeypatch):
    monkeypatch.setattr(
        "htc_core.encoders.encoder.open_frozen", lambda _: None
    )  # transformers maps its files
    server = start(run.folder)
    before = asked(server)
    for file in run.model_folder.rglob("*.safetensors"):
        with file.open("r+b") as opened:
            opened.write(bytes(file.stat().st_size))
    assert asked(server) == asked(server) == before


def test_a_run_that_is_copied_over_the_served_one_answers_only_once_it_is_whole(
    run, other, start, monkeypatch
):
    monkeypatch.setattr(followed_run, "_RETRY_SECONDS", 0)
    server = start(run.folder)
    before = asked(server)
    shutil.copytree(other, run.folder, ignore=shutil.ignore_patterns(layout.WEIGHTS), dirs_exist_ok=True)
    assert asked(server) == asked(server) == before
    assert len(wait_until(lambda: server.log)) == 1 and "still being copied" in server.log[0]
    shutil.copy(other / layout.MODEL / layout.WEIGHTS, run.model_folder)
    wait_until(lambda: asked(server) != before, 60)
    assert asked(server)[1] == answers_of(other)


def test_the_old_model_answers_while_a_new_one_is_slow_to_load(run, other, start, monkeypatch):
    server, go, load = start(run.folder), threading.Event(), followed_run.FollowedRun._load
    before = asked(server)
    monkeypatch.setattr(followed_run, "_LOAD_SECONDS", 0.01)
    monkeypatch.setattr(followed_run.FollowedRun, "_load", lambda self: go.wait(60) and load(self))
    overwrite(run, other)
    assert asked(server) == before
    go.set()
    wait_until(lambda: asked(server)[0] != before[0], 60)


def test_a_request_of_several_batches_keeps_the_model_that_it_began_with(run, other, held, monkeypatch):
    monkeypatch.setattr(batching, "_BATCH_TEXTS", 1)
    served = serve.ServedRuns(serve.ServeRequest(runs=["planted"], device="cpu"), SILENT)["planted"]
    first, old = served.current(), answers_of(run.folder)
    begun = served.predict(TEXTS, Answering())
    wait_until(lambda: held)
    overwrite(run, other)
    wait_until(lambda: served.current() is not first, 60)
    held.go.set()
    assert [found.to_json()["paths"] for found in begun.result(60).results] == old
