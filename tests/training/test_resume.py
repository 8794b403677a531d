import sys
from dataclasses import replace
from unittest.mock import Mock

import pytest

import htc_core
from htc_core import Settings, UserError
from htc_core.encoders.batches import encode
from htc_core.encoders.cpu_bert.reading import FrozenBert
from htc_core.inference.predictor import Predictor
from htc_core.inference.vectors import load_vectors
from htc_core.runs.run import Run
from htc_core.training import results
from htc_core.training.best_model import BestModel
from htc_core.training.progress import Progress
from tests.support import build_encoder, planted_documents, write_jsonl
from tests.training.killed_job import kill_at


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
    assert run.job.status().state == "interrupted"
    htc_core.resume(run.folder)
    assert run.job.status().state == "finished"
    assert run.job.metrics() == reference.job.metrics()
    assert run.predictions_file.read_bytes() == reference.predictions_file.read_bytes()
    assert not run.job.checkpoint_file.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="there is no SIGKILL")
@pytest.mark.parametrize(
    ("phase", "reports"), [("generator", 155), ("reading", 2), ("head", 3), ("joint", 7), ("results", 9)]
)
def test_a_killed_run_goes_on_to_the_same_end(unbroken, encoder, tmp_path, phase, reports):
    data, reference = unbroken
    flags = ["--encoder", encoder, "--epochs=2", "--device=cpu", "--out", tmp_path / "run"]
    kill_at(phase, reports, "train", data, *flags)
    run = Run(tmp_path / "run")
    assert run.job.checkpoint_file.exists()
    finish_and_compare(run, reference)


def test_a_stopped_run_can_be_inspected_and_goes_on_to_the_same_end(unbroken, tmp_path, monkeypatch):
    data, reference = unbroken
    log = Progress.log

    def stop_in_the_second_epoch(self, phase, step, **values):
        log(self, phase, step, **values)
        if values.get("epoch", 0) > 1:
            self.run.request_stop()

    with (
        monkeypatch.context() as patch,
        pytest.raises(UserError, match=r"Stopped on request.*htc_core\.resume"),
    ):
        patch.setattr(Progress, "log", stop_in_the_second_epoch)
        htc_core.train(data, reference.manifest.settings, out=tmp_path / "run")
    run = Run(tmp_path / "run")
    assert run.has_results and run.job.status().message == "Stopped on request."
    finish_and_compare(run, reference)


def test_a_fine_tuned_models_vectors_skip_the_frozen_layers_and_resume_alike(unbroken, tmp_path, monkeypatch):
    data, reference = unbroken
    settings, embed, embedded = reference.manifest.settings, FrozenBert.embed, []
    monkeypatch.setattr(BestModel, "_is_kept", lambda *_: True)

    def counted(self, words, positions):
        embedded.append(len(words))
        return embed(self, words, positions)

    def reread(*arguments, original=results._reread):
        with monkeypatch.context() as patch:
            patch.setattr(FrozenBert, "embed", counted)
            return original(*arguments)

    monkeypatch.setattr(results, "_reread", reread)
    htc_core.train(data, settings, out=tmp_path / "whole")
    whole = Run(tmp_path / "whole")
    assert whole.model_card().epoch == 2 and embedded == []
    predictor = Predictor.open(whole, "cpu")
    afresh = encode(predictor.model.encoder, predictor.tokenizer([d.text for d in whole.documents("train")]))
    assert load_vectors(whole) == pytest.approx(afresh.numpy(), abs=0.01)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(results, "_reread", Mock(side_effect=KeyboardInterrupt))
        htc_core.train(data, settings, out=tmp_path / "broken")
    htc_core.resume(tmp_path / "broken")
    assert sum(embedded) == len(afresh)
    assert (load_vectors(Run(tmp_path / "broken")) == load_vectors(whole)).all()
