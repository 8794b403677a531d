"""What this machine can train on, and what keeps it from using a GPU that it has."""

import os
import shutil
import subprocess
from collections.abc import Iterator

import torch

from htc_core.domain.devices import Machine
from htc_core.domain.errors import UserError, first_line
from htc_core.domain.progress import Tick, no_tick
from htc_core.encoders import devices

_LEAST_DRIVER = {"12": 525, "13": 580}  # for each major version of CUDA
_SMI_SECONDS = 20


def examine(train: bool, tick: Tick = no_tick) -> Machine:
    """With `train`, a tiny model is trained on each device. One that cannot even be measured is left out."""
    found = []
    try:
        names, problems = list(devices.available_devices()), list(_unused_cards())
    except UserError as error:
        names, problems = ["cpu"], [error.message]
    for done, name in enumerate(names):
        tick(done / len(names))
        try:
            found.append(devices.measure(torch.device(name)).model_copy())
            if train:
                from htc_core.training.trial import try_training

                found[-1].works = False
                try_training(name)
                found[-1].works = True
        except Exception as error:  # torch, the driver and Accelerate each raise their own
            problems.append(_failure(name, error))
    tick(1)
    return Machine(torch=torch.__version__, devices=found, problems=problems)


def _failure(name: str, error: Exception) -> str:
    if devices.is_out_of_memory(error):
        return f"The memory of {name} is full. Close the programs that use it, or choose another device."
    remedy = "Install torch and transformers again" if name == "cpu" else "Update its driver and torch"
    return f"A trial on {name} failed ({first_line(error)}). {remedy}, or choose another device."


def _unused_cards() -> Iterator[str]:
    cards = devices.cuda_cards()
    for card in cards:
        if not devices.has_kernels(card):
            major, minor = torch.cuda.get_device_capability(card)
            yield (
                f"torch {torch.__version__} has no kernels for the {devices.device_name(card)} ({card}, "
                f"compute capability {major}.{minor}), so that card is not used. Install a build of torch "
                "for a later CUDA if the card is new, or for an earlier one if it is old."
            )
    if not cards and (smi := shutil.which("nvidia-smi")):
        yield from _unseen_card(smi)


def _unseen_card(smi: str) -> Iterator[str]:
    """Why torch sees no card, though NVIDIA's driver is installed."""
    query = [smi, "--query-gpu=name,driver_version", "--format=csv,noheader"]
    try:
        answer = subprocess.run(query, capture_output=True, text=True, timeout=_SMI_SECONDS, check=True)
        name, driver = answer.stdout.splitlines()[0].rsplit(", ", 1)
        release = int(driver.split(".")[0])
    except (OSError, subprocess.SubprocessError, IndexError, ValueError):
        yield (
            "NVIDIA's driver is installed, but nvidia-smi finds no card through it. "
            "If this machine has one, restart it, or install the driver again."
        )
        return
    cuda, visible = torch.version.cuda, os.environ.get("CUDA_VISIBLE_DEVICES")
    if cuda is None:
        yield (
            f"This machine has a GPU ({name}), but torch {torch.__version__} is built without CUDA. "
            "Uninstall torch, and install a CUDA build as pytorch.org describes."
        )
    elif release < (least := _LEAST_DRIVER.get(cuda.split(".")[0], max(_LEAST_DRIVER.values()))):
        yield (
            f"The driver of the {name}, {driver}, is too old for this torch's CUDA {cuda}. "
            f"Update it to {least} or later, or install a build of torch for an earlier CUDA."
        )
    elif visible is not None:
        yield f"CUDA_VISIBLE_DEVICES is {visible!r}, which hides the {name}. Unset it, or set it to 0."
    else:
        yield (
            f"CUDA could not start on the {name}, with driver {driver}. "
            "Restart the machine; in a container, also check that it was given the GPU."
        )
