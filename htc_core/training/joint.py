"""Joint contrastive fine-tuning."""

import math

import numpy as np
import torch
from torch import Tensor

from htc_core.model.devices import is_out_of_memory
from htc_core.model.hgclr import HGCLR, Losses
from htc_core.model.tokens import make_bags
from htc_core.training.checkpoints import (
    Checkpoint,
    Checkpoints,
    optimizer_tensors,
    restore_optimizer,
    seed_step,
)
from htc_core.training.examples import Examples, epoch_batches
from htc_core.training.optimizers import joint_groups, make_optimizer, require_finite, schedule
from htc_core.training.progress import Progress
from htc_core.training.selection import Selection
from htc_core.training.team import Team

_LOG_STEPS = 5
_CLIP_NORM = 1.0


class Stepper:
    """The optimisation steps, which every process of the team takes together."""

    def __init__(self, model: HGCLR, examples: Examples, team: Team, start: Checkpoint) -> None:
        self.model, self.examples, self.team = model, examples, team
        self.settings = model.settings
        self.step = start.step
        self.pieces: int = start.facts.get("pieces", 1)  # a batch is split into this many, to fit in memory
        # A job that goes on with another number of processes keeps its batches.
        self.batch_size: int = start.facts.get("batch_size", self.settings.batch_size * team.size)
        self.per_epoch = math.ceil(len(examples) / self.batch_size)
        self.steps = self.per_epoch * self.settings.epochs
        self._adam = make_optimizer(joint_groups(model), team.device)
        restore_optimizer(self._adam, start.tensors)
        self._wrapped, self._optimizer = team.accelerator.prepare(model, self._adam)
        self._batches: dict[int, list[list[int]]] = {}

    def state(self) -> Checkpoint:
        facts = {"pieces": self.pieces, "batch_size": self.batch_size}
        return Checkpoint("joint", self.step, optimizer_tensors(self._adam), facts)

    def advance(self, steps: int) -> Tensor:
        """Take some steps, and return the mean of each of `Losses`' terms."""
        self.model.train(self.settings.preset != "quick")
        return self.team.mean(torch.stack([self._take_step() for _ in range(steps)]).mean(0))

    def own_batch(self) -> list[int]:
        epoch, position = divmod(self.step, self.per_epoch)
        if epoch not in self._batches:
            lengths = np.minimum(self.examples.lengths, self.settings.max_length)
            order = epoch_batches(lengths, self.batch_size, self.settings.seed, epoch, self.settings.aligned)
            self._batches = {epoch: order}
        batch = self._batches[epoch][position]
        size = math.ceil(len(batch) / self.team.size)  # every process needs the same number
        return np.resize(batch, (self.team.size, size))[self.team.rank].tolist()

    def _take_step(self) -> Tensor:
        batch = self.own_batch()
        while (terms := self._try_gradients(batch)) is None:
            self.pieces *= 2
        if self.settings.aligned:
            self.team.accelerator.clip_grad_norm_(self.model.parameters(), _CLIP_NORM)
            schedule(self._adam, self.step, self.steps)
        self._optimizer.step()
        self.step += 1
        return terms

    def _try_gradients(self, batch: list[int]) -> Tensor | None:
        """None if memory ran out, and smaller pieces may yet fit."""
        self._adam.zero_grad()
        seed_step(self.settings.seed, self.step, self.team.rank)
        try:
            return self.accumulate_gradients(batch)
        except (RuntimeError, MemoryError) as error:
            # One process of several cannot retry alone: the others are already waiting for its gradients.
            if not is_out_of_memory(error) or self.pieces >= len(batch) or self.team.size > 1:
                raise
        return None

    def accumulate_gradients(self, batch: list[int]) -> Tensor:
        device, total = self.team.device, []
        for piece in np.array_split(batch, min(self.pieces, len(batch))):
            texts = self.examples.texts(piece.tolist())
            window = self.model.encoder.tokenizer.window(texts, device)
            losses = self._wrapped(
                window, make_bags(texts, device), self.examples.gold(piece.tolist(), device)
            )
            share = len(piece) / len(batch)
            self.team.accelerator.backward(losses.loss * share)
            total.append(torch.stack(losses).detach() * share)
        return torch.stack(total).sum(0)


def lead(stepper: Stepper, selection: Selection, progress: Progress, checkpoints: Checkpoints) -> None:
    """Tell the team how many steps to take next, until the epochs or the patience run out."""
    settings, per_epoch = stepper.settings, stepper.per_epoch

    def report(_: float = 0.0) -> None:
        progress.advance("joint", stepper.step / stepper.steps, f"epoch {epoch + 1} of {settings.epochs}")

    while stepper.step < stepper.steps:
        epoch, position = divmod(stepper.step, per_epoch)
        if position == 0 and selection.out_of_patience(epoch):
            progress.notice(f"Stopped early after epoch {epoch}, as dev F1 had stopped rising.")
            break
        report()
        checkpoints.pause_point(stepper.state)
        pieces = stepper.pieces
        terms = stepper.advance(stepper.team.share(min(_LOG_STEPS, per_epoch - position)))
        require_finite(terms)
        if stepper.pieces != pieces:
            progress.notice(f"Memory ran out, so each batch is now accumulated in {stepper.pieces} pieces.")
        values = dict(zip(Losses._fields, terms.tolist(), strict=True))
        if not settings.aligned:
            del values["keyword_loss"]
        progress.log("joint", stepper.step, epoch=stepper.step / per_epoch, **values)
        if stepper.step % per_epoch == 0:
            selection.consider("joint", stepper.step, epoch + 1, report)
            progress.set(joint_epochs=epoch + 1)


def follow(stepper: Stepper) -> None:
    while steps := stepper.team.share():
        stepper.advance(steps)
