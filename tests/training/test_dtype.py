import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import htc_core
from htc_core import Settings, UserError
from htc_core.domain.devices import chosen_precision
from htc_core.domain.documents import Document
from htc_core.encoders.devices import fastest_fp32
from htc_core.runs.run import Run
from htc_core.training.progress import Progress
from tests.support import dataset, planted_documents, write_jsonl


@pytest.mark.parametrize(
    ("device", "fastest", "dtype", "width", "chosen"),
    [
        ("cpu", "bf16", "auto", 384, "bf16"),
        ("cpu", "bf16", "auto", 128, "fp32"),
        ("cpu", "fp32", "auto", 384, "fp32"),
        ("cpu", "bf16", "fp32", 384, "fp32"),
        ("cpu", "fp32", "bf16", 64, "bf16"),
        ("cuda", "fp16", "bf16", 64, "fp16"),
        ("cuda", "bf16", "fp32", 768, "fp32"),
    ],
)
def test_half_precision_is_used_where_it_gains_or_is_asked_for(device, fastest, dtype, width, chosen):
    assert chosen_precision(device, fastest, dtype, width) == chosen


@pytest.mark.parametrize("rows", [1, 40, 2000])
def test_the_fastest_fp32_products_round_no_more_than_fp32(rows):
    left, right = torch.randn(rows, 384, dtype=torch.float64), torch.randn(384, 500, dtype=torch.float64)
    with fastest_fp32():
        if torch.backends.mkldnn.matmul.fp32_precision != "bf16":
            pytest.skip("on this CPU, fp32 products are left as they are")
        found = left.float() @ right.float()
    torch.testing.assert_close(found.double(), left @ right, atol=1e-3, rtol=0)  # bf16 is off by 0.1


def test_a_job_leaves_the_precision_of_its_callers_products_alone(quick, tmp_path, monkeypatch):
    monkeypatch.setattr("htc_core.encoders.devices._onednn_keeps_fp32", lambda: True)
    before = torch.backends.mkldnn.matmul.fp32_precision
    htc_core.train(dataset(planted_documents(90)), quick, out=tmp_path / "run").predict("a")
    assert torch.backends.mkldnn.matmul.fp32_precision == before
    assert torch.get_float32_matmul_precision() == "highest"


def test_overlapping_threads_leave_the_precision_of_products_alone(monkeypatch):
    monkeypatch.setattr("htc_core.encoders.devices._onednn_keeps_fp32", lambda: True)
    before = torch.backends.mkldnn.matmul.fp32_precision
    both_inside = threading.Barrier(2, timeout=60)

    def outlast_the_first():
        with fastest_fp32():
            both_inside.wait()
            both_inside.wait()
            return torch.backends.mkldnn.matmul.fp32_precision

    with ThreadPoolExecutor() as pool:
        with fastest_fp32():
            second = pool.submit(outlast_the_first)
            both_inside.wait()
        both_inside.wait()
        assert second.result() == "bf16"
    assert torch.backends.mkldnn.matmul.fp32_precision == before != "bf16"


def test_bf16_moves_a_probability_by_under_a_hundredth(call, run, tmp_path):
    """Texts on several topics leave the model in doubt, which is where rounding shows."""
    texts = [Document(document.text) for document in planted_documents(60, seed=1, most_paths=3)]
    data_file = write_jsonl(tmp_path / "mixed.jsonl", texts)

    def probabilities(dtype):
        rows = map(json.loads, call("predict", "planted", data_file, "--dtype", dtype)[1].splitlines())
        return [row["paths"][0]["probability"] for row in rows]

    full, half = probabilities("fp32"), probabilities("bf16")
    assert half != full and half == pytest.approx(full, abs=0.01)
    with pytest.raises(UserError, match="dtype cannot be 'int8'"):
        htc_core.load("planted", dtype="int8")


def test_a_run_in_bf16_resumes_exactly_and_keeps_its_weights_in_fp32(quick, tmp_path, monkeypatch):
    settings = Settings(encoder=quick.encoder, device="cpu", dtype="bf16", epochs=2)
    data, log = dataset(planted_documents(90)), Progress.log
    whole = Run(htc_core.train(data, settings, out=tmp_path / "whole").folder)

    def stop_in_a_joint_epoch(self, phase, step, **values):
        log(self, phase, step, **values)
        if phase == "joint":
            self.run.request_stop()

    with monkeypatch.context() as patch, pytest.raises(UserError, match="Stopped"):
        patch.setattr(Progress, "log", stop_in_a_joint_epoch)
        htc_core.train(data, settings, out=tmp_path / "broken")
    model = htc_core.resume(tmp_path / "broken")
    assert Run(model.folder).job.metrics() == whole.job.metrics()
    assert whole.job.status().device == "CPU (bf16)"
    assert Run(model.folder).predictions() == whole.predictions()
    assert {weight.dtype for weight in model._open.predictor().model.parameters()} == {torch.float32}
