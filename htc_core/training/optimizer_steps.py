"""Optimisation steps that several processes take together, and that can go on from a checkpoint."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from htc_core.domain.settings import Settings
from htc_core.encoders.devices import is_out_of_memory
from htc_core.training.checkpoints import (
    Checkpoint,
    optimizer_tensors,
    restore_optimizer,
    seed_step,
)
from htc_core.training.examples import epoch_batches
from htc_core.training.optimizers import ParameterGroups, make_optimizer, require_finite, schedule
from htc_core.training.process_group import ProcessGroup
from htc_core.training.progress import Progress

_LOG_STEPS = 5
_CLIP_NORM = 1.0
_LEAST_SCALE = 2**-8  # below it, the fault is the loss itself


class Stepper(ABC):
    """The optimisation steps, which every process of the group takes together."""

    def __init__(
        self,
        model: nn.Module,
        groups: ParameterGroups,
        lengths: np.ndarray,
        settings: Settings,
        group: ProcessGroup,
        start: Checkpoint,
    ) -> None:
        """`lengths` has each document's, by which batches are put together."""
        self.model, self.settings, self.group = model, settings, group
        self._lengths, self._phase = lengths, start.phase
        self._scheduled = settings.recipe.steps == "scheduled"
        self.step = start.step
        self.pieces: int = start.facts.get("pieces", 1)  # a batch is split into this many, to fit in memory
        # A job that goes on with another number of processes keeps its batches.
        self.batch_size: int = start.facts.get("batch_size", self.settings.batch_size * group.size)
        self.per_epoch = math.ceil(len(lengths) / self.batch_size)
        self.steps = self.per_epoch * self.settings.epochs
        for name in start.trained:  # the optimiser's state goes by their order, so none may be frozen now
            model.get_parameter(name).requires_grad_()
        self._adam = make_optimizer(groups, group.device)
        restore_optimizer(self._adam, start.tensors)
        self._wrapped, self._optimizer = group.prepare(model, self._adam)
        self._batches: dict[int, list[list[int]]] = {}

    def state(self) -> Checkpoint:
        facts = {"pieces": self.pieces, "batch_size": self.batch_size}
        return Checkpoint(self._phase, self.step, optimizer_tensors(self._adam), facts)

    def advance(self, steps: int) -> Tensor:
        """Take some steps, and return the mean of each term."""
        self.model.train(self.settings.recipe.trains_encoder)
        return self.group.mean(torch.stack([self._take_step() for _ in range(steps)]).mean(0))

    def own_batch(self) -> list[int]:
        epoch, position = divmod(self.step, self.per_epoch)
        if epoch not in self._batches:
            order = epoch_batches(self._lengths, self.batch_size, self.settings.seed, epoch, self._scheduled)
            self._batches = {epoch: order}
        batch = self._batches[epoch][position]
        size = math.ceil(len(batch) / self.group.size)  # every process needs the same number
        return np.resize(batch, (self.group.size, size))[self.group.rank].tolist()

    def _take_step(self) -> Tensor:
        """A step that overflows in fp16 changes no weight, so it is taken again at the lowered scale."""
        while True:
            scale = self.group.loss_scale
            terms = self._try_step(self.own_batch())
            if self.group.loss_scale >= scale or scale <= _LEAST_SCALE:
                self.step += 1
                return terms

    def _try_step(self, batch: list[int]) -> Tensor:
        while (terms := self._try_gradients(batch)) is None:
            self.pieces *= 2
        if self._scheduled:
            self.group.accelerator.clip_grad_norm_(self.model.parameters(), _CLIP_NORM)
            schedule(self._adam, self.step, self.steps)
        self._optimizer.step()
        return terms

    def _try_gradients(self, batch: list[int]) -> Tensor | None:
        """None if memory ran out, and smaller pieces may yet fit."""
        self._adam.zero_grad()
        seed_step(self.settings.seed, self.step, self.group.rank)
        try:
            return self.accumulate_gradients(batch)
        except (RuntimeError, MemoryError) as error:
            # One process of several cannot retry alone: the others are already waiting for its gradients.
            if not is_out_of_memory(error) or self.pieces >= len(batch) or self.group.size > 1:
                raise
        return None

    def accumulate_gradients(self, batch: list[int]) -> Tensor:
        total = []
        for piece in np.array_split(batch, min(self.pieces, len(batch))):
            terms, share = self._terms(piece.tolist()), len(piece) / len(batch)
            self.group.accelerator.backward(terms[0] * share)
            total.append(torch.stack(list(terms)).detach() * share)
        return torch.stack(total).sum(0)

    @abstractmethod
    def _terms(self, documents: list[int]) -> Sequence[Tensor]:
        """The loss, and then any other scalars to log."""

    def lead(self, progress: Progress) -> list[float]:
        """Have the group take a few steps, never past an epoch's end."""
        pieces = self.pieces
        terms = self.advance(self.group.share(min(_LOG_STEPS, self.per_epoch - self.step % self.per_epoch)))
        require_finite(terms)
        if self.pieces != pieces:
            progress.note(f"Memory ran out, so each batch is now accumulated in {self.pieces} pieces.")
        return terms.tolist()

    def follow(self) -> bool:
        """Take the steps that the leader asks for. True if it says 0: another phase may follow."""
        while steps := self.group.share():
            self.advance(steps)
        return steps == 0
