"""A CUDA job, started as the Train page starts it. These need no streamlit and no network."""

import pytest
import torch

import htc_core
from htc_core import Settings
from htc_core.encoders.devices import fastest_precision
from htc_core.encoders.encoder import load_encoder
from htc_core.runs.layout import LOG
from htc_core.runs.pretraining import Pretraining
from htc_core.services.train.planning import TrainRequest
from htc_core.services.train.training import start
from htc_core.training.building import build_model
from htc_core.training.checkpoints import Checkpoint
from htc_core.training.examples import Examples
from htc_core.training.fine_tuning import FineTuner
from htc_core.training.process_group import assemble
from tests.support import dataset, planted_documents, stories, wait_until, write_jsonl

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU"),
]


@pytest.mark.parametrize("preset", ["standard", "quick", "paper"])
def test_a_cuda_job_trains_in_mixed_precision_and_predicts_anywhere(preset, encoder, data_file, workspace):
    # With no warm start, a random encoder learns only with many more steps, and larger ones.
    longer = {"epochs": 30, "patience": 30, "learning_rate": 2e-3, "head_learning_rate": 1e-2}
    steps = longer if preset == "paper" else {"epochs": 2}
    settings = Settings(preset=preset, encoder=encoder, device="cuda", **steps)
    run = start(TrainRequest(data=data_file, settings=settings), preset, workspace)
    wait_until(lambda: not run.job.status().active, seconds=400)
    status = run.job.status()
    assert status.state == "finished", (run.folder / LOG).read_text()
    assert torch.cuda.get_device_name(0) in status.device and (
        "bf16" in status.device or "fp16" in status.device
    )
    assert status.held_out.micro_f1 > 0.9

    texts = [document.text for document in planted_documents(20, seed=1)]
    on_gpu, on_cpu = (htc_core.load(run.folder, device) for device in ("cuda", "cpu"))
    for one, other in zip(on_gpu.predict(texts), on_cpu.predict(texts), strict=True):
        assert one.paths[0].probability == pytest.approx(other.paths[0].probability, abs=0.01)
    assert len(on_gpu.explain(texts[0])[0].labels[0].words) == len(texts[0].split())


def test_a_joint_step_in_bf16_never_waits_for_the_device(encoder):
    if fastest_precision(torch.device("cuda")) != "bf16":
        pytest.skip("fp16 has to look for overflow")
    settings, data = Settings(encoder=encoder), dataset(planted_documents(100))
    text_encoder = load_encoder(settings)
    examples = Examples(data.documents, data.taxonomy, text_encoder.tokenizer)
    with assemble("cuda") as group:
        model = build_model(text_encoder, data.taxonomy, examples, settings).to(group.device)
        stepper = FineTuner(model, examples, group, Checkpoint("joint", 0))
        stepper.advance(1)
        torch.cuda.set_sync_debug_mode("error")
        try:
            terms = stepper.advance(3)
        finally:
            torch.cuda.set_sync_debug_mode("default")
    assert terms.isfinite().all()


def test_a_cuda_job_pretrains_first(encoder, data_file, workspace, tmp_path):
    unlabelled = write_jsonl(tmp_path / "stories.jsonl", stories(100))
    settings = Settings(encoder=encoder, epochs=1, device="cuda")
    run = start(TrainRequest(data=data_file, settings=settings, unlabelled=unlabelled), "cpc", workspace)
    wait_until(lambda: not run.job.status().active, seconds=400)
    assert run.job.status().state == "finished", (run.folder / LOG).read_text()
    last = Pretraining.within(run).metrics()[-1]
    assert last["step"] > 0 and last["bound_1"] <= last["ceiling"]
