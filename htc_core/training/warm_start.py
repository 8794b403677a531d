"""The warm start: the fast fit, with steps for the generator where a dev split can check them."""

from functools import cache
from itertools import takewhile

import numpy as np
import torch
from torch import Tensor

from htc_core.datasets.splits import FEWEST_TO_TUNE, Splits
from htc_core.domain.progress import Tick, part
from htc_core.encoders.batches import encode_batches, length_batches
from htc_core.encoders.lexicon import Lexicon
from htc_core.fastfit.cross_validation import out_of_fold
from htc_core.fastfit.fitting import fit, label_wordings
from htc_core.fastfit.logistic import Tried
from htc_core.fastfit.logits import text_logits
from htc_core.fastfit.snapshot import Snapshot
from htc_core.inference.vectors import VectorKind
from htc_core.model.hgclr import HGCLR
from htc_core.runs.run import Run
from htc_core.scoring.decoding import Logits
from htc_core.training.best_model import BestModel
from htc_core.training.building import inherit
from htc_core.training.checkpoints import (
    Checkpoint,
    Checkpoints,
)
from htc_core.training.examples import Examples
from htc_core.training.generator_training import train_generator
from htc_core.training.optimizers import require_finite
from htc_core.training.progress import Progress


class WarmStart:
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
        self.snapshot = Snapshot.of(splits, model.encoder.tokenizer, examples.tokens)
        model.expect_lengths(self.snapshot.lengths)  # which no checkpoint holds
        if model.settings.reads_spelling:
            lexicon = Lexicon.of(text.text for text in self.snapshot.texts)
            model.encoder.tokenizer = model.encoder.tokenizer.knowing(lexicon)

    def run(self, resumed: Checkpoint | None, best: BestModel) -> dict[VectorKind, np.ndarray]:
        """Saves the first model, and returns the vectors that go with it."""
        model, snapshot = self.model, self.snapshot
        vectors = cache(lambda: self._read_texts(resumed.tensors.get("vectors") if resumed else None))

        def refine() -> None:
            self._inherit(model)
            if self.splits.dev:  # or no step is taken, and a checkpoint has only the vectors to give
                start = self.checkpoints.restore() or Checkpoint("generator", 0)
                if start.phase == "generator" and model.settings.aligned and self.splits.trains_by_steps:
                    train_generator(model, self.examples, start, self.progress, self.checkpoints)

        def tick(share: float) -> None:
            self.progress.advance("head", share)
            self.checkpoints.pause_point(lambda: Checkpoint("reading", 0, {"vectors": vectors()}))

        few = len(self.splits.dev) < FEWEST_TO_TUNE
        fitted, judged = (0.5, 0.5) if not few else (0.2, 0.9 if self.splits.dev else 1)
        spelling = fit(model, snapshot, vectors, refine, _watching(part(tick, 0, fitted)))
        unseen = self._cross_validate(vectors(), part(tick, fitted, judged)) if few else None
        best.start_with(spelling, unseen)
        if unseen is None or self.splits.dev:
            best.consider("head", 0, 0, part(lambda share: self.progress.advance("head", share), judged, 1))
        else:
            best.accept(unseen)
        train, pool, _ = snapshot.parts(vectors())
        labels = label_wordings(snapshot, vectors())
        return {
            "train": train[: len(self.splits.train)].numpy(),
            "pool": pool.numpy(),
            "labels": labels.numpy(),
        }

    def _inherit(self, model: HGCLR) -> None:
        if self.earlier and self.earlier.manifest.data.documents["train"]:  # or it has nothing to pass on
            inherit(model, self.splits.taxonomy, self.earlier)

    def _cross_validate(self, vectors: Tensor, tick: Tick) -> Logits:
        """Each training document's logits, from a fit that has not seen it."""
        tree, phrases = self.splits.taxonomy, range(len(self.splits.train), len(self.examples))
        model = HGCLR(self.model.encoder, tree, self.model.settings).to(self.model.device).eval()

        def predict(seen: list[int], unseen: list[int], stage: Tick) -> np.ndarray:
            snapshot, rows = self.snapshot.with_examples([*seen, *phrases])
            spelling = fit(
                model, snapshot, lambda: vectors[rows], lambda: self._inherit(model), _watching(stage)
            )
            with torch.no_grad():
                texts = self.examples.texts(unseen)
                return text_logits(model, texts, vectors[unseen], model.keys(), spelling).stacked()

        found = np.array(out_of_fold(self.splits.train, predict, model.settings.seed, tick), np.float32)
        return Logits(*found.reshape(-1, len(Logits._fields), len(tree)).swapaxes(0, 1))

    def _read_texts(self, read: Tensor | None) -> Tensor:
        """The frozen encoder's vectors for the snapshot's texts. Rows that `read` lacks are zero there."""
        encoder, texts, size = self.model.encoder, self.snapshot.texts, len(self.examples)
        vectors = torch.zeros(len(texts), encoder.width)
        if read is not None:
            vectors[: len(read)] = read
        others = ([size + index for index in batch] for batch in length_batches(encoder, texts[size:]))
        batches = [*length_batches(encoder, texts[:size]), *others]
        done = len(list(takewhile(lambda batch: vectors[batch].any(1).all(), batches)))
        for batch, encoded in encode_batches(encoder, texts, batches, skip=done):
            vectors[batch] = encoded
            done += 1
            self.progress.advance("reading", done / len(batches))
            self.checkpoints.pause_point(lambda: Checkpoint("reading", 0, {"vectors": vectors}))
        return vectors


def _watching(tick: Tick) -> Tried:
    def tried(share: float, loss: Tensor) -> None:
        require_finite(loss)
        tick(share)

    return tried
