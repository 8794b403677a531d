import sys
from dataclasses import replace

import pytest

import htc_core
from htc_core import Settings, UserError
from htc_core.runs.folder import Run
from htc_core.training.progress import Progress
from tests.jobs.killed_job import kill_at
from tests.support import build_encoder, planted_documents, write_jsonl


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    """Of two layers, so that one is frozen and remembered."""
    return str(
        build_encoder(tmp_path_factory.mktemp("encoder"), num_hidden_layers=2, max_position_embeddings=128)
    )


@pytest.fixture(scope="module")
def unbroken(encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("resume")
    documents = planted_documents(330, most_paths=2)
    documents[::9] = [replace(d, text=f"{d.text} " * 7) for d in documents[::9]]  # whose like tokens merge
    data = write_jsonl(folder / "data.jsonl", documents)
    htc_core.train(data, Settings(encoder=encoder, epochs=2, device="cpu"), out=folder / "run")
    return data, Run(folder / "run")


def finish_and_compare(run, reference):
    assert run.status().state == "interrupted"
    htc_core.resume(run.folder)
    assert run.status().state == "finished"
    assert run.metrics() == reference.metrics()
    assert run.predictions_file.read_bytes() == reference.predictions_file.read_bytes()
    assert not run.checkpoint_file.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="there is no SIGKILL")
@pytest.mark.parametrize(
    ("phase", "reports"), [("generator", 155), ("reading", 2), ("head", 3), ("joint", 7), ("results", 9)]
)
def test_a_killed_run_goes_on_to_the_same_end(unbroken, encoder, tmp_path, phase, reports):
    data, reference = unbroken
    flags = ["--encoder", encoder, "--epochs=2", "--device=cpu", "--out", tmp_path / "run"]
    kill_at(phase, reports, "train", data, *flags)
    run = Run(tmp_path / "run")
    assert run.checkpoint_file.exists()
    finish_and_compare(run, reference)


def test_a_stopped_run_can_be_inspected_and_goes_on_to_the_same_end(unbroken, tmp_path, monkeypatch):
    data, reference = unbroken
    log = Progress.log

    def stop_in_the_second_epoch(self, phase, step, **values):
        log(self, phase, step, **values)
        if values.get("epoch", 0) > 1:
            self.run.request_stop()

    with monkeypatch.context() as patch, pytest.raises(UserError, match=r"Stopped on request.*htc resume"):
        patch.setattr(Progress, "log", stop_in_the_second_epoch)
        htc_core.train(data, reference.manifest.settings, out=tmp_path / "run")
    run = Run(tmp_path / "run")
    assert run.has_results and run.status().message == "Stopped on request."
    finish_and_compare(run, reference)
