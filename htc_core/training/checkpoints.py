"""The latest state of a job, in one file, from which it can go on exactly as it would have."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from htc_core.domain.errors import Stopped
from htc_core.encoders.random_state import seed_generators
from htc_core.jobs.status import Phase
from htc_core.model.cpc import CPC
from htc_core.model.hgclr import HGCLR
from htc_core.storage import atomic
from htc_core.training.progress import Progress

CHECKPOINT_SECONDS = 60.0


@dataclass
class Checkpoint:
    phase: Phase
    step: int  # steps of the phase that are done
    tensors: dict[str, Tensor] = field(default_factory=dict)  # the phase's own, such as the optimiser's
    facts: dict[str, Any] = field(default_factory=dict)
    trained: list[str] = field(default_factory=list)  # the model's weights that a restored one held


def seed_step(seed: int, *place: int) -> None:
    """Each step draws from a seed of its own, so a checkpoint need not hold any generator's state."""
    seed_generators(int(np.random.SeedSequence([seed, *place]).generate_state(1)[0]))


def optimizer_tensors(optimizer: torch.optim.Optimizer) -> dict[str, Tensor]:
    state = optimizer.state_dict()["state"]
    return {f"{index}.{name}": value for index, values in state.items() for name, value in values.items()}


def restore_optimizer(optimizer: torch.optim.Optimizer, tensors: dict[str, Tensor]) -> None:
    state: dict[int, dict[str, Tensor]] = {}
    for key, value in tensors.items():
        index, name = key.split(".")
        state.setdefault(int(index), {})[name] = value
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})


def _names(file: Any, start: str) -> list[str]:
    return [key.removeprefix(start) for key in file.keys() if key.startswith(start)]  # noqa: SIM118


class Checkpoints:
    def __init__(self, model: HGCLR | CPC, progress: Progress) -> None:
        self._model = model
        self._progress = progress
        self._run = progress.records
        self._saved = time.monotonic()

    def _weights(self) -> dict[str, Tensor]:
        return {name: value.detach() for name, value in self._model.named_parameters() if value.requires_grad}

    def _reading(self) -> dict[str, str]:
        """What the encoder does to a text beyond pooling it. Empty for one that an earlier release saved."""
        encoder = self._model.encoder
        extras = encoder.pooling.model_dump(include={"prompt", "lower_case", "dense"}, exclude_defaults=True)
        return {"reading": json.dumps(extras)} if extras and encoder.own_pooling.always_prompt else {}

    def _is_usable(self) -> bool:
        """Not if the published encoder now reads otherwise: vectors of the two kinds must not be mixed."""
        with self._run.reading("checkpoint"), safe_open(self._run.checkpoint_file, "pt") as file:
            return self._reading().items() <= file.metadata().items()

    def save(self, checkpoint: Checkpoint) -> None:
        tensors = {f"model/{name}": value for name, value in self._weights().items()}
        tensors |= {f"phase/{name}": value for name, value in checkpoint.tensors.items()}
        place = {"phase": checkpoint.phase, "step": checkpoint.step, "facts": checkpoint.facts}
        metadata = {"checkpoint": json.dumps(place), "points": str(self._progress.points)} | self._reading()
        with atomic.replacing(self._run.checkpoint_file) as temporary:
            save_file(
                {name: value.cpu().contiguous() for name, value in tensors.items()}, temporary, metadata
            )
        self._saved = time.monotonic()

    def pause_point(self, state: Callable[[], Checkpoint]) -> None:
        """Call between steps. Saves when it is time to, and stops the job if the user asked for that."""
        stop = self._progress.run.stop_requested
        if stop or time.monotonic() - self._saved >= CHECKPOINT_SECONDS:
            self.save(state())
        if stop:
            raise Stopped

    def restore(self) -> Checkpoint | None:
        """Put the model and the curves back to the last checkpoint, if there is one."""
        checkpoint, points = None, 0
        if self._run.checkpoint_file.exists() and self._is_usable():
            with self._run.reading("checkpoint"), safe_open(self._run.checkpoint_file, "pt") as file:
                trained, of_phase = _names(file, "model/"), _names(file, "phase/")
                for name in {*self._weights(), *trained}:
                    self._model.get_parameter(name).detach().copy_(file.get_tensor(f"model/{name}"))
                tensors = {name: file.get_tensor(f"phase/{name}").clone() for name in of_phase}
                place = json.loads(file.metadata()["checkpoint"])
                checkpoint = Checkpoint(**place, tensors=tensors, trained=trained)
                points = int(file.metadata()["points"])
        self._run.cut_metrics(points)
        self._progress.points = len(self._run.metrics())
        return checkpoint
