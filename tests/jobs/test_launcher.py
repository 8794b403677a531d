import shlex
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from typer.testing import CliRunner

from htc_core import ReadOptions, Settings, UserError, cli
from htc_core.jobs.queue import turn
from htc_core.services import manage
from htc_core.services.train import training
from htc_core.services.train.command_line import command_text, train_arguments
from htc_core.services.train.planning import TrainRequest
from tests.support import wait_until


def test_a_job_queues_is_not_duplicated_stops_and_resumes(encoder, data_file, workspace):
    request = TrainRequest(data=data_file, settings=Settings(encoder=encoder, epochs=1, device="cpu"))
    with turn(workspace.queue_folder(), "earlier", ["cpu"], pytest.fail):
        with ThreadPoolExecutor() as pool:
            run, twin = pool.map(lambda name: training.start(request, name, workspace), ["one", "one"])
        assert [found.name for found in workspace.runs()] == [run.name] == [twin.name]
        wait_until(lambda: run.job.status().detail == "after earlier")
        assert run.job.status().state == "queued"
        with pytest.raises(UserError, match="is training"):
            manage.delete(run, workspace)
        manage.stop(run.job, workspace)
        wait_until(lambda: run.job.status().state == "interrupted" and not run.job.busy)
    training.start_again(run, workspace)
    wait_until(lambda: not run.job.status().active)
    assert run.job.status().state == "finished"
    with pytest.raises(UserError, match="already a run named"):
        training.start(request, run.name, workspace)
    assert run.job.status().state == "finished"


def test_the_same_request_under_a_new_name_makes_a_new_run(encoder, data_file, workspace, monkeypatch):
    monkeypatch.setattr(training, "launch", lambda run, workspace, prepare, processes: prepare())
    request = TrainRequest(data=data_file, settings=Settings(encoder=encoder))
    with training.start(request, "one", workspace).job.locked():
        assert training.start(request, "two", workspace).name == "two"
    assert sorted(run.name for run in workspace.runs()) == ["one", "two"]


def test_a_bad_file_gives_its_message_and_leaves_no_run(workspace, tmp_path):
    (tmp_path / "bad.csv").write_text("level1,level2\na,b\na,b\n")
    with pytest.raises(UserError, match=r"^bad\.csv has no text column"):
        training.start(TrainRequest(data=tmp_path / "bad.csv"), "bad", workspace)
    assert not (workspace.home / "bad").exists()


def test_jobs_take_turns_in_order_on_one_device_only(workspace):
    order, waiting = [], set()

    def job(name):
        with turn(workspace.queue_folder(), name, ["cuda:0", "cuda:1"], lambda _: waiting.add(name)):
            order.append(name)

    threads = [threading.Thread(target=job, args=(name,)) for name in "abc"]
    with turn(workspace.queue_folder(), "first", ["cuda:1"], pytest.fail):
        for name, thread in zip("abc", threads, strict=True):
            thread.start()
            wait_until(lambda name=name: name in waiting)
        with turn(workspace.queue_folder(), "elsewhere", ["cpu"], pytest.fail):
            assert order == []
    for thread in threads:
        thread.join()
    assert order == ["a", "b", "c"]


def test_the_command_shown_parses_back_to_the_same_request(monkeypatch, tmp_path):
    options = ReadOptions("cp1252", "\t", "--out", 0, ("a b", "$(x)"), ("-l",), "paths", " > ", "", True)
    settings = Settings(preset="paper", encoder="it's; odd", gamma=0.005, seed=3, learning_rate=1e-5)
    files = {name: Path(name) for name in ("dev", "test", "taxonomy", "unlabelled", "from_run")}
    request = TrainRequest(data=tmp_path / "a b.csv", options=options, settings=settings, **files)
    parsed = []
    monkeypatch.setattr("htc_core.cli.train.carry_out", lambda *given: parsed.extend(given))
    CliRunner().invoke(cli.app, shlex.split(command_text(train_arguments(request, Path("out"))))[1:])
    assert parsed == [request, Path("out"), False]
