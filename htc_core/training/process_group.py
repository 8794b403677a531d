"""The processes that train together. The first one leads: it alone reads and writes the run folder."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import timedelta
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs, InitProcessGroupKwargs
from accelerate.state import AcceleratorState
from accelerate.utils import release_memory

from htc_core.encoders.devices import choose_device, fastest_fp32, fastest_precision, one_thread_on_mps
from htc_core.encoders.random_state import keeping_random_state
from htc_core.training.ranks import process_count

_LONGEST_WAIT = timedelta(days=2)  # the others wait while the leader queues, warms up or scores


class ProcessGroup:
    def __init__(self, accelerator: Accelerator, device: torch.device) -> None:
        self.accelerator = accelerator
        self.device = device
        self.size: int = accelerator.num_processes
        self.rank: int = accelerator.process_index
        self._first_scaling = accelerator.scaler and accelerator.scaler.state_dict()

    def share(self, value: Any = None) -> Any:
        """The leader's `value`, in every process."""
        if self.size == 1:
            return value
        box = [value]
        torch.distributed.broadcast_object_list(box, src=0)
        return box[0]

    @property
    def loss_scale(self) -> float:
        """By which fp16 multiplies the loss. It falls whenever the gradients overflow."""
        return self.accelerator.scaler.get_scale() if self.accelerator.scaler else 1.0

    def prepare(self, model: torch.nn.Module, optimizer: torch.optim.Optimizer) -> tuple[Any, Any]:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "`broadcast_buffers` is deprecated")  # Accelerate still uses it
            return self.accelerator.prepare(model, optimizer)

    def release(self) -> None:
        """Between phases. Accelerate keeps every model and optimiser, and one loss scale for them all."""
        self.accelerator.free_memory()
        release_memory()  # that collects garbage before it lets go, and a prepared model refers to itself
        if self.accelerator.scaler:
            self.accelerator.scaler.load_state_dict(self._first_scaling)

    def mean(self, values: torch.Tensor) -> torch.Tensor:
        return self.accelerator.reduce(values, "mean") if self.size > 1 else values


@contextmanager
def assemble(device_name: str) -> Iterator[ProcessGroup]:
    """This process alone, or all those that torchrun or `accelerate launch` started."""
    several = process_count() > 1
    device = choose_device(
        "cpu" if os.environ.get("ACCELERATE_USE_CPU", "").lower() == "true" else device_name
    )
    if several and device.type != "cuda":
        device = torch.device("cpu")
    elif several:
        device = choose_device(f"cuda:{os.environ.get('LOCAL_RANK', '0')}")
    handlers = [
        InitProcessGroupKwargs(backend="nccl" if device.type == "cuda" else "gloo", timeout=_LONGEST_WAIT),
        DistributedDataParallelKwargs(broadcast_buffers=False),  # the tree's tables never change
    ]
    accelerator = Accelerator(
        cpu=device.type == "cpu",  # without it, several CPU processes would each train alone
        device_placement=False,
        mixed_precision=fastest_precision(device) if device.type == "cuda" else "no",  # for fp16's loss scale
        kwargs_handlers=handlers if several else [],
    )
    card = torch.cuda.device(device) if device.type == "cuda" else nullcontext()
    try:
        with one_thread_on_mps(), card, keeping_random_state(), fastest_fp32():
            yield ProcessGroup(accelerator, device)
        accelerator.wait_for_everyone()  # a process that exits in the middle of an exchange aborts
    finally:
        if torch.distributed.is_available() and torch.distributed.is_initialized():
            torch.distributed.destroy_process_group()
        # Accelerate keeps one state for the process, which would pin later trainings to this device.
        AcceleratorState._reset_state(reset_partial_state=True)
