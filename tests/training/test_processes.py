"""Two CPU processes on loopback."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from htc_core import Settings
from htc_core.runs.layout import LOG
from htc_core.services.train import training
from htc_core.services.train.planning import TrainRequest
from tests.support import stories, wait_until, write_jsonl
from tests.training.gradient_worker import save_both

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="torchrun needs a POSIX system")


@pytest.fixture(autouse=True)
def _loopback_only(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")


def test_gradients_match_one_process_on_the_joined_batch(encoder, tmp_path, monkeypatch):
    monkeypatch.setattr("htc_core.model.generator.gumbel_noise", lambda like, _: torch.zeros_like(like))
    save_both(encoder, tmp_path / "one")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launch = ["--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    worker = [Path(__file__).with_name("gradient_worker.py"), encoder, tmp_path / "two"]
    subprocess.run([sys.executable, "-m", "torch.distributed.run", *launch, *worker], check=True, timeout=200)
    one, two = load_file(tmp_path / "one"), load_file(tmp_path / "two")
    assert (
        min(one[name].abs().max() for name in ("joint.projection.0.weight", "cpc.forecaster.critics")) > 1e-3
    )
    torch.testing.assert_close(two, one, rtol=1e-3, atol=1e-5)


def test_the_launcher_pretrains_and_trains_with_two_processes(encoder, data_file, workspace, tmp_path):
    unlabelled = write_jsonl(tmp_path / "stories.jsonl", stories(70))
    request = TrainRequest(
        data=data_file,
        unlabelled=unlabelled,
        settings=Settings(encoder=encoder, epochs=2, batch_size=5, device="cpu"),
    )
    run = training.start(request, "pair", workspace, processes=2)
    wait_until(lambda: not run.job.status().active)
    status = run.job.status()
    assert (status.state, status.processes, status.joint_epochs) == ("finished", 2, 2), (
        run.folder / LOG
    ).read_text()
    assert run.job.metrics()[-1]["step"] == 2 * -(-len(run.documents("train")) // 10)
    assert status.held_out.micro_f1 > 0.9
