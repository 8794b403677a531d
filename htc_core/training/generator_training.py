"""Gradient steps for the generator and the graph encoder alone, which need no pass of the encoder."""

import math
from functools import lru_cache

import torch
from torch import Tensor

from htc_core.encoders.tokens import Stream
from htc_core.model.generator import Keys
from htc_core.model.hgclr import HGCLR
from htc_core.training.checkpoints import (
    Checkpoint,
    Checkpoints,
    optimizer_tensors,
    restore_optimizer,
    seed_step,
)
from htc_core.training.examples import Examples, epoch_batches
from htc_core.training.optimizers import keyword_groups, make_optimizer, require_finite, schedule
from htc_core.training.progress import Progress
from htc_core.training.time_estimate import GeneratorPlan, generator_steps

_LOG_STEPS = 10


def train_generator(
    model: HGCLR, examples: Examples, start: Checkpoint, progress: Progress, checkpoints: Checkpoints
) -> None:
    settings = model.settings
    size, steps, rate = GeneratorPlan.of(
        generator_steps(len(examples)), examples.lengths, len(model.taxonomy)
    )
    optimizer = make_optimizer(keyword_groups(model, rate * settings.head_learning_rate), model.device)
    restore_optimizer(optimizer, start.tensors)
    per_epoch, names = math.ceil(len(examples) / size), model.name_vectors()

    @lru_cache(maxsize=1)
    def batches(epoch: int) -> list[list[int]]:
        return epoch_batches(examples.lengths, size, settings.seed, epoch, by_length=False)

    def state() -> Checkpoint:
        return Checkpoint("generator", step, optimizer_tensors(optimizer))

    losses = []
    for step in range(start.step + 1, steps + 1):
        epoch, position = divmod(step - 1, per_epoch)
        batch = batches(epoch)[position]
        seed_step(settings.seed, step)
        stream, targets = examples.stream(batch, model.device), examples.targets(batch, model.device)
        keys = model.generator.keys(model.graphormer(names, targets.sample), targets.sample)
        loss = model.keyword_loss(stream, targets, keys)
        loss.backward()
        schedule(optimizer, step - 1, steps)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.detach())
        progress.advance("generator", step / steps)
        if step % _LOG_STEPS == 0 or step == steps:
            mean, losses = torch.stack(losses).mean(), []
            require_finite(mean)
            kept = _share_kept(model, stream, targets.gold[:, targets.sample], keys)
            progress.log("generator", step, keyword_loss=mean.item(), share_kept=kept)
            checkpoints.pause_point(state)


@torch.no_grad()
def _share_kept(model: HGCLR, stream: Stream, gold: Tensor, keys: Keys) -> float:
    """Of a batch's tokens, in one Gumbel draw."""
    settings = model.settings
    token_logits = model.token_logits(stream.contexts, keys)
    draw = model.generator.probabilities(token_logits, settings.gumbel_temperature, noise=True)
    return float((stream.members * (gold @ draw.T > settings.gamma)).sum()) / max(1, len(draw))
