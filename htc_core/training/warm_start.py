"""The warm start: the fast fit, with steps for the generator where a dev split can check them."""

import math
from functools import lru_cache
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor

from htc_core.datasets.splits import Splits, folds
from htc_core.domain.progress import Tick, part
from htc_core.encoders.batches import encode_batches, length_batches
from htc_core.encoders.tokens import Stream
from htc_core.fastfit import fitting
from htc_core.fastfit.logistic import Head
from htc_core.fastfit.logits import text_logits
from htc_core.inference.vectors import VectorKind
from htc_core.model.generator import Keys
from htc_core.model.hgclr import HGCLR
from htc_core.runs.run import Run
from htc_core.scoring.decoding import Logits
from htc_core.training.best_model import BestModel
from htc_core.training.building import inherit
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


class WarmStart:
    """Making one sets the model's first weights. Those of a checkpoint come after."""

    def __init__(
        self,
        model: HGCLR,
        splits: Splits,
        examples: Examples,
        earlier: Run | None,
        progress: Progress,
        checkpoints: Checkpoints,
    ) -> None:
        self.model = model.eval()
        self.splits = splits
        self.examples = examples
        self.earlier = earlier
        self.progress = progress
        self.checkpoints = checkpoints
        self.snapshot = fitting.Snapshot.of(splits, model.encoder.tokenizer, examples.tokens)
        self._begin(self.snapshot)

    def _begin(self, snapshot: fitting.Snapshot) -> None:
        fitting.start_keywords(self.model, snapshot)
        torch.nn.init.zeros_(self.model.head.weight)
        if self.earlier and self.earlier.manifest.data.documents["train"]:  # or it has nothing to pass on
            inherit(self.model, snapshot.taxonomy, self.earlier)

    def run(self, resumed: Checkpoint | None, best: BestModel) -> dict[VectorKind, np.ndarray]:
        """Saves the first model, and returns the vectors that go with it."""
        splits, snapshot = self.splits, self.snapshot
        if resumed is None or resumed.phase == "generator":
            if self.model.settings.aligned and splits.trains_by_steps:
                self.fit_generator(resumed or Checkpoint("generator", 0))
            resumed = None
        vectors = self.read_texts(resumed or Checkpoint("reading", 0))

        def tick(share: float) -> None:
            self.progress.advance("head", share)
            self.checkpoints.pause_point(lambda: Checkpoint("reading", len(vectors), {"vectors": vectors}))

        if splits.dev:
            self.fit_head(snapshot, vectors, part(tick, 0, 0.5))
            best.consider("head", 0, 0, lambda share: self.progress.advance("head", 0.5 + share / 2))
        else:
            unseen = self.cross_validate(vectors, part(tick, 0, 0.8))
            self.fit_head(snapshot, vectors, part(tick, 0.8, 1))
            best.accept(unseen)
        train, pool, _ = snapshot.parts(vectors)
        labels = fitting.label_wordings(snapshot, vectors)
        return {"train": train.numpy(), "pool": pool.numpy(), "labels": labels.numpy()}

    def cross_validate(self, vectors: Tensor, tick: Tick) -> Logits:
        """Each training document's logits, from a fit that has not seen it."""
        model, rounds = self.model, folds(self.splits.train, self.model.settings.seed)
        found = np.zeros((2, len(self.examples), len(self.splits.taxonomy)), np.float32)
        for done, (seen, unseen) in enumerate(rounds):
            snapshot, own = self.snapshot.with_examples(seen, vectors)
            self._begin(snapshot)
            self.fit_head(snapshot, own, part(tick, done / len(rounds), (done + 1) / len(rounds)))
            with torch.no_grad():
                found[:, unseen] = text_logits(
                    model, self.examples.texts(unseen), vectors[unseen], model.keys()
                )
        if rounds:
            self._begin(self.snapshot)
        return Logits(*found)

    def fit_generator(self, start: Checkpoint) -> None:
        model, examples, settings = self.model, self.examples, self.model.settings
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
            self.progress.advance("generator", step / steps)
            if step % _LOG_STEPS == 0 or step == steps:
                mean, losses = torch.stack(losses).mean(), []
                require_finite(mean)
                kept = self._share_kept(stream, targets.gold[:, targets.sample], keys)
                self.progress.log("generator", step, keyword_loss=mean.item(), share_kept=kept)
                self.checkpoints.pause_point(state)

    @torch.no_grad()
    def _share_kept(self, stream: Stream, gold: Tensor, keys: Keys) -> float:
        """Of a batch's tokens, in one Gumbel draw."""
        model, settings = self.model, self.model.settings
        token_logits = model.token_logits(stream.contexts, keys)
        draw = model.generator.probabilities(token_logits, settings.gumbel_temperature, noise=True)
        return float((stream.members * (gold @ draw.T > settings.gamma)).sum()) / max(1, len(draw))

    def read_texts(self, start: Checkpoint) -> Tensor:
        """The frozen encoder's vectors for the snapshot's texts. The training documents are read first."""
        model, texts, size = self.model, self.snapshot.texts, len(self.examples)
        vectors = torch.zeros(len(texts), model.encoder.width)
        if (read := start.tensors.get("vectors")) is not None:
            vectors[: len(read)] = read
        others = ([size + index for index in batch] for batch in length_batches(model.encoder, texts[size:]))
        batches = [*length_batches(model.encoder, texts[:size]), *others]
        # Counted in documents, since a job may go on with another device and so with other batches.
        ends = list(accumulate(map(len, batches)))
        number = sum(end <= start.step for end in ends)

        def state() -> Checkpoint:
            return Checkpoint("reading", ends[number - 1], {"vectors": vectors})

        for batch, encoded in encode_batches(model.encoder, texts, batches, skip=number):
            vectors[batch] = encoded
            number += 1
            self.progress.advance("reading", number / len(batches))
            self.checkpoints.pause_point(state)
        return vectors

    def fit_head(self, snapshot: fitting.Snapshot, vectors: Tensor, tick: Tick) -> None:
        """A label that has weights from an earlier run starts from those."""

        def tried(share: float, loss: Tensor) -> None:
            require_finite(loss)
            tick(share)

        tick(0)
        fresh = fitting.start_head(self.model, snapshot, vectors)
        weight, bias = (own.detach().cpu() for own in (self.model.head.weight, self.model.head.bias))
        carried = weight.any(1)
        start = Head(weight.where(carried[:, None], fresh.weight), bias.where(carried, fresh.bias))
        fitting.fit_head(self.model, snapshot, vectors, start, tried)
