"""Apple's GPU, played by the pretend card. A real one can abort when two threads use it."""

import pytest
import torch

import htc_core
from htc_core.encoders import devices, random_state
from tests.pretend_gpu import PretendGpu, _tensors, pretend_gpu
from tests.training.test_second_device import TEXT, explanations


@pytest.fixture
def chosen(monkeypatch):
    """Put back afterwards, as it lasts for the process."""
    yield devices.mps_chosen
    devices.mps_chosen.clear()


def test_a_mac_uses_mps_only_when_asked(monkeypatch, chosen):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(devices, "cuda_cards", list)
    assert devices.choose_device("auto").type == "cpu" and random_state._gpu_in_use() != "mps"
    assert not chosen.is_set()
    assert devices.choose_device("mps").type == "mps" and chosen.is_set()


def test_nothing_computes_on_it_without_the_lock(run, tickets, monkeypatch, chosen):
    act, locked, unlocked = PretendGpu.__torch_function__, set(), set()

    def watched(self, func, types, args=(), kwargs=None):
        result = act(self, func, types, args, kwargs)
        if _tensors(result) and any(map(self._holds, _tensors((args, result)))):
            (locked if devices._mps_lock._is_owned() else unlocked).add(func.__name__)
        return result

    monkeypatch.setattr(PretendGpu, "__torch_function__", watched)
    monkeypatch.setattr(random_state, "_gpu_in_use", lambda: None)
    chosen.set()
    with pretend_gpu("bf16"):
        model = htc_core.load(run.folder, "cuda")
        model.predict(TEXT, keywords=True), model.explain(TEXT), explanations(run, "cuda")
        tickets.next(2, device="cuda")
    assert "linear" in locked and not unlocked
