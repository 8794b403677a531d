import re
import subprocess

import pytest
import torch

from htc_core import UserError
from htc_core.encoders import devices
from htc_core.training import diagnosis


def refuse(*_, **__):
    raise RuntimeError("The NVIDIA driver on your system is too old (found version 11040).\nPlease update")


@pytest.fixture
def card(monkeypatch):
    """A card that nvidia-smi and torch's count see, and that CUDA cannot start on."""

    def install(cuda, answer="NVIDIA A10, 590.48.01\n"):
        monkeypatch.setattr(torch.version, "cuda", cuda)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
        monkeypatch.setattr(torch.cuda, "get_device_properties", refuse)
        monkeypatch.setattr(diagnosis.shutil, "which", lambda name: name)
        done = subprocess.CompletedProcess([], 0, answer)
        monkeypatch.setattr(diagnosis.subprocess, "run", lambda *_, **__: done)

    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    return install


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_a_tiny_model_trains_on_the_cpu_and_leaves_nothing(workspace, monkeypatch, precision):
    monkeypatch.setattr(devices, "_cpu_has_bf16", lambda: precision == "bf16")
    monkeypatch.setattr(devices, "_PROBE_SECONDS", 0)
    monkeypatch.setattr(devices, "measure", devices.measure.__wrapped__)
    monkeypatch.setattr(diagnosis.shutil, "which", lambda _: None)
    shares = []
    machine = diagnosis.examine(train=True, tick=shares.append)
    cpu = machine.device("cpu")
    assert (cpu.precision, cpu.works, machine.problems) == (precision, True, [])
    assert min(cpu.flops_per_second, cpu.fp32_flops_per_second) > 0
    assert shares[-1] == 1 and not list(workspace.home.iterdir())
    assert diagnosis.examine(train=False).device("cpu").works is None


def test_a_device_that_computes_wrongly_fails_its_trial(monkeypatch):
    monkeypatch.setattr(torch.optim.Adam, "step", lambda *_, **__: None)
    machine = diagnosis.examine(train=True)
    assert machine.device("cpu").works is False
    assert "A trial on cpu failed (the tiny model did not learn" in machine.problems[-1]


@pytest.mark.parametrize(
    ("cuda", "answer", "visible", "words"),
    [
        (None, "NVIDIA A10, 590.48.01\n", None, "NVIDIA A10., but torch .* is built without CUDA"),
        ("13.0", "Tesla T4, 535.104.05\n", None, "535.104.05, is too old .* Update it to 580"),
        ("12.8", "Tesla T4, 535.104.05\n", "", "CUDA_VISIBLE_DEVICES is '', which hides the Tesla T4"),
        ("12.8", "Tesla T4, 535.104.05\n", None, "CUDA could not start on the Tesla T4"),
        ("13.0", "No devices were found\n", None, "nvidia-smi finds no card"),
    ],
)
def test_a_card_that_torch_cannot_see_is_explained(card, monkeypatch, cuda, answer, visible, words):
    card(cuda, answer)
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    machine = diagnosis.examine(train=False)
    (problem,) = machine.problems
    assert re.search(words, problem) and [device.name for device in machine.devices] == ["cpu"]


def test_an_old_driver_leaves_the_cpu_usable(card, monkeypatch):
    card("13.0")
    assert devices.choose_device("auto").type == "cpu"
    with pytest.raises(UserError, match=r"no device 'cuda'.* htc_core\.doctor\(\) says why"):
        devices.choose_device("cuda")
    monkeypatch.setattr(torch.cuda, "is_available", refuse)
    assert devices.choose_device("cpu").type == "cpu"
    assert diagnosis.examine(train=False).problems[0].startswith("CUDA could not start (The NVIDIA driver")


@pytest.mark.parametrize(
    ("capability", "used", "precision"),
    [((6, 1), False, "fp16"), ((7, 5), True, "fp16"), ((8, 9), True, "bf16"), ((12, 0), False, "bf16")],
)
def test_a_card_without_kernels_is_named_and_passed_over(card, monkeypatch, capability, used, precision):
    card("13.0")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "Some card")
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: capability)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_80", "sm_90a"])
    assert devices.fastest_precision(torch.device("cuda:0")) == precision
    assert devices.choose_device("auto").type == ("cuda" if used else "cpu")
    assert any("has no kernels for the Some card" in p for p in diagnosis._unused_cards()) != used
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["compute_60"])
    assert devices.choose_device("auto").type == "cuda"
