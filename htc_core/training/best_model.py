"""Scoring the model on dev, keeping the best one, and knowing when to stop."""

import math
from collections.abc import Sequence

import torch

from htc_core.datasets.splits import FEWEST_TO_TUNE, Splits
from htc_core.domain.prediction import Prediction
from htc_core.domain.progress import Tick
from htc_core.encoders.batches import encode
from htc_core.fastfit.logits import text_logits
from htc_core.fastfit.spelling import Spelling
from htc_core.inference.model_files import load_spelling, save_model
from htc_core.jobs.status import Phase, Score
from htc_core.model.hgclr import HGCLR
from htc_core.runs import layout
from htc_core.runs.records import ModelCard
from htc_core.runs.run import Run
from htc_core.scoring.decoding import Logits, Rule, decode
from htc_core.scoring.precision import CurvePoint
from htc_core.scoring.tuning import (
    calibrated,
    curve_of,
    fit_rule,
    merit,
    scores_of,
    starting_rule,
)
from htc_core.storage import atomic
from htc_core.training.optimizers import require_finite
from htc_core.training.progress import Progress

_DISAGREEING = 0.1  # about the share of documents that one of two epochs gets right and the other wrong


def last_is_kept(merits: Sequence[float], documents: int) -> bool:
    """Of the warm start and a whole schedule's epochs. The last one has settled, as its rate fell to zero.

    So it gives way to an earlier epoch only by more than chance on that many dev documents.
    """
    return merits[-1] > max(merits[0], max(merits) - math.sqrt(_DISAGREEING / documents))


class BestModel:
    def __init__(
        self, model: HGCLR, splits: Splits, run: Run, progress: Progress, vote_weight: float
    ) -> None:
        self._model = model
        self._splits = splits
        self._run, self._progress = run, progress
        self.tokens = model.encoder.tokenizer([document.text for document in splits.dev])
        self._vote_weight = vote_weight
        self._best = run.model_card() if run.has_model else None
        self._unseen: Logits | None = None
        self.start_with(load_spelling(run) if self._best else None)

    def start_with(self, spelling: Spelling | None, unseen: Logits | None = None) -> None:
        """What the fast fit gave. `unseen` are the training documents' logits in cross-validation."""
        self._spelling, self._unseen, share = spelling, unseen, spelling.share if spelling else 0
        self._rule = starting_rule(self._splits, self._model.settings, self._vote_weight, share)

    def _tuned(self, logits: Logits) -> Rule:
        """A small dev split chooses nothing: the rule from cross-validation stands."""
        dev, taxonomy = self._splits.dev, self._splits.taxonomy
        if len(dev) >= FEWEST_TO_TUNE:
            return calibrated(fit_rule(self._rule, logits, dev, taxonomy), logits, dev, taxonomy)
        if self._unseen is None:  # the job was resumed, or it has no fast fit
            return self._best.rule if self._best else self._rule
        return self._cross_validated(self._unseen)

    def _cross_validated(self, unseen: Logits) -> Rule:
        """A threshold depends on the data. The weights are better left than tuned on so little."""
        train, taxonomy = self._splits.train, self._splits.taxonomy
        if not train:
            return self._rule
        rule = fit_rule(self._rule, unseen, train, taxonomy, only_threshold=True)
        return calibrated(rule, unseen, train, taxonomy)

    def _merit(self, score: Score | None) -> float:
        return merit(self._rule, score.micro_f1, score.macro_f1) if score else -1

    def _logged_merits(self) -> list[float]:
        scored = (point for point in self._run.job.metrics() if "dev_micro_f1" in point)
        return [merit(self._rule, point["dev_micro_f1"], point["dev_macro_f1"]) for point in scored]

    def _is_kept(self, score: Score, epoch: int) -> bool:
        if self._best is None or self._merit(score) > self._merit(self._best.dev):
            return True
        settings = self._model.settings
        settled = settings.recipe.steps == "scheduled" and epoch == settings.epochs
        return settled and last_is_kept([*self._logged_merits(), self._merit(score)], len(self.tokens))

    def consider(self, phase: Phase, step: int, epoch: int, tick: Tick) -> None:
        model = self._model.eval()
        with torch.no_grad():
            vectors = encode(model.encoder, self.tokens, tick)
            label_vectors = model.label_vectors()
            keys = model.generator.keys(label_vectors)
            logits = text_logits(model, self.tokens, vectors, keys, self._spelling)
        require_finite(torch.from_numpy(logits.encoder + logits.keywords))
        rule, dev, taxonomy = self._tuned(logits), self._splits.dev, self._splits.taxonomy
        score = Score.of(scores_of(rule, logits, dev, taxonomy))
        if self._is_kept(score, epoch):
            curve = curve_of(rule, logits, dev, taxonomy)
            self._best = ModelCard(rule=rule, epoch=epoch, dev=score, precision_curve=curve)
            save_model(self._run, model, label_vectors, self._spelling, self._best, {"dev": vectors.numpy()})
        self._progress.log(phase, step, epoch=epoch, **{f"dev_{name}": value for name, value in score})

    def accept(self, unseen: Logits) -> None:
        """With no dev split to choose by. `unseen` are the training documents' logits in cross-validation."""
        model, train, taxonomy = self._model.eval(), self._splits.train, self._splits.taxonomy
        rule, score, curve = self._cross_validated(unseen), None, list[CurvePoint]()
        if train:
            score = Score.of(scores_of(rule, unseen, train, taxonomy))
            curve = curve_of(rule, unseen, train, taxonomy)
        self._best = ModelCard(rule=rule, epoch=0, dev=score, precision_curve=curve)
        with torch.no_grad():
            save_model(self._run, model, model.label_vectors(), self._spelling, self._best, {})
        tokenizer, paths = model.encoder.tokenizer, decode(unseen, taxonomy, rule).scored_paths(taxonomy)
        texts = [document.text for document in train]
        rows = (
            Prediction(text, answer, len(tokens) > tokenizer.capacity).to_json()
            for text, answer, tokens in zip(texts, paths, tokenizer(texts), strict=True)
        )
        atomic.write_lines(self._run.model_folder / layout.CROSS_VALIDATION, rows)

    def out_of_patience(self, epoch: int) -> bool:
        """The first joint epoch often dips below the warm start, so it counts only if none recovers."""
        if self._best is None:
            return False
        settings = self._model.settings
        if self._best.epoch == 0 and epoch == settings.patience > 1:
            *_, before, last = self._logged_merits()
            return last + (last - before) < self._merit(self._best.dev)
        return epoch - max(self._best.epoch, 1) >= settings.patience
