"""How long each phase should take, from its arithmetic and the device's measured speed."""

import math
from typing import NamedTuple

import numpy as np

from htc_core.datasets.splits import FEWEST_TO_TUNE, FOLDS, Splits
from htc_core.domain.devices import Device
from htc_core.domain.recipe import GENERATOR_TOKENS, head_iterations, merged_length
from htc_core.domain.settings import Settings
from htc_core.encoders.token_coverage import Coverage, EncoderShape
from htc_core.jobs.status import Phase

_GENERATOR_BATCH, _MOST_BATCHES_JOINED = 32, 4
SAMPLED_LABELS = 256  # that the generator scores in a step, beside the batch's gold ones

_EFFICIENCY = 0.85  # of a plain matrix product's speed, which a whole transformer reaches
_CPU_BF16_SHARE = 0.55  # of that again, as only the products gain
_FULL_STEP = 4.2  # forward and backward through every layer, with the padding, in forward passes
_SENTENCE_TOKENS = 32
_STEP_SECONDS = 0.006  # of Python, for each step and layer
_FIT_SECONDS = 0.5  # of a fast fit, however small
_WORDS_SECONDS = 0.001  # of Python, to find a text's words
_CHECKED_TEXTS = 150  # about as many as the quick faithfulness check reads
_SPELLING_SECONDS = 4e-5  # for each token of the examples


def generator_steps(documents: int) -> int:
    """About four epochs from where the fast fit starts it, and more of a small file."""
    return min(1200, max(300, 4 * math.ceil(documents / _GENERATOR_BATCH)))


class GeneratorPlan(NamedTuple):
    batch: int
    steps: int
    rate: float  # a multiple of the head's learning rate

    @classmethod
    def of(cls, steps: int, lengths: np.ndarray, labels: int) -> "GeneratorPlan":
        """Each step pays for the whole tree, so short texts under a large one take fewer, larger steps."""
        tokens = _GENERATOR_BATCH * max(1.0, float(np.minimum(lengths, GENERATOR_TOKENS).mean()))
        joined = min(_MOST_BATCHES_JOINED, max(1, round(2.5 * labels / tokens)))
        return cls(_GENERATOR_BATCH * joined, math.ceil(steps / joined), math.sqrt(joined))


def _speeds(device: Device) -> tuple[float, float]:
    """The encoder's, and that of all else, which never uses half precision."""
    halved = _CPU_BF16_SHARE if (device.name, device.precision) == ("cpu", "bf16") else 1
    return device.flops_per_second * _EFFICIENCY * halved, device.fp32_flops_per_second * _EFFICIENCY


def _layer_flops(shape: EncoderShape) -> int:
    """For one token in one layer, without the attention between tokens."""
    return 8 * shape.width**2 + 4 * shape.width * shape.feed_forward


def _windows(settings: Settings, shape: EncoderShape, lengths: np.ndarray) -> np.ndarray:
    """How many of each text's tokens the encoder reads."""
    return np.minimum(lengths + 2, min(settings.max_length, shape.positions))


def pretraining_seconds(shape: EncoderShape, sentences: int, device: Device) -> float:
    flops = _FULL_STEP * sentences * _SENTENCE_TOKENS * shape.layers * _layer_flops(shape)
    return flops / _speeds(device)[0]


class TextSeconds(NamedTuple):
    """For one text of the usual length."""

    encoder: float
    generator: float  # over all labels, which in a large tree takes as long as the encoder

    def results(self, documents: int, held_out: int, reread: float) -> list[float]:
        """The training texts' vectors, their keywords, the faithfulness check and the predictions.

        `reread` is the share of the encoder's layers that those vectors have to pass.
        """
        both = self.encoder + self.generator
        return [
            reread * documents * self.encoder,
            documents * (_WORDS_SECONDS + self.generator),
            1 + _CHECKED_TEXTS * both,
            held_out * both,
        ]


def text_seconds(
    settings: Settings, shape: EncoderShape, lengths: np.ndarray, labels: int, device: Device
) -> TextSeconds:
    speed, fp32 = _speeds(device.set_for(settings.dtype, shape.width))
    width, window = shape.width, _windows(settings, shape, lengths)
    encoder = shape.layers * window * (_layer_flops(shape) + 4 * width * window)
    generator = 4 * float(lengths.mean()) * width * labels * settings.has_generator
    return TextSeconds(float(encoder.mean()) / speed, generator / fp32)


def plan_seconds(
    settings: Settings,
    shape: EncoderShape,
    lengths: np.ndarray,
    splits: Splits,
    device: Device,
    processes: int = 1,
    sentences: int = 0,
) -> dict[Phase, float]:
    """Seconds for each phase, given some texts' token counts and pre-training's sentences."""
    device = device.set_for(settings.dtype, shape.width)
    (speed, fp32), window, per_token = (
        _speeds(device),
        _windows(settings, shape, lengths),
        _layer_flops(shape),
    )
    documents, dev, test = len(splits.examples), len(splits.dev), len(splits.test or splits.dev)
    pool, fits = len(splits.pool), 1 + FOLDS * (bool(documents) and dev < FEWEST_TO_TUNE)
    labels, width = len(splits.taxonomy), shape.width
    one = text_seconds(settings, shape, lengths, labels, device)
    text, scoring = one.encoder, dev * sum(one)
    generator = GeneratorPlan.of(generator_steps(documents), lengths, labels)
    scored = min(labels, SAMPLED_LABELS + 2 * generator.batch)
    tree = (12 * labels + 18 * scored) * width**2 / fp32 + 30 * scored * labels * width / fp32

    plan: dict[Phase, float] = {}
    if sentences:
        plan["pretraining"] = pretraining_seconds(shape, sentences, device) / processes
    if settings.aligned and settings.recipe.warm_start and splits.trains_by_steps:
        tokens = generator.batch * float(np.minimum(lengths, GENERATOR_TOKENS).mean())
        plan["generator"] = generator.steps * (_STEP_SECONDS + tree + 16 * tokens * width * scored / fp32)
    if settings.recipe.warm_start:
        words = sum(len(splits.taxonomy.wording(path).split()) + 4 for path in splits.taxonomy)
        plan["reading"] = (documents + pool) * text + 1.5 * words * shape.layers * per_token / speed
        products = (8 * head_iterations(documents) * documents + 16 * pool + 12 * labels) * width * labels
        spelling = (
            settings.reads_spelling
            * _SPELLING_SECONDS
            * documents
            * lengths.clip(max=GENERATOR_TOKENS).mean()
        )
        plan["head"] = 1 + fits * (_FIT_SECONDS + products / fp32 + spelling + pool * one.generator) + scoring
    reread = 0.0
    if settings.epochs and splits.trains_by_steps:
        kept = min(1.0, 6 / float(window.mean()) + 1 / 8)  # the kept-only text, beside the whole one
        trained = 1 - settings.frozen_share if settings.recipe.trains_encoder else 0
        alone = device.name == "cpu" and processes == 1
        whole, reread = 1 + 2 * trained, 1
        if (
            trained
            and alone
            and int(settings.frozen_share * shape.layers)
            and shape.can_remember((documents + dev) * window.mean())
        ):
            whole, reread = 3 * trained, trained
            if settings.merge_tokens:
                whole *= sum(map(merged_length, window.tolist())) / int(window.sum())
        passes = whole + kept * (2 + trained) * settings.second_pass
        if settings.recipe.kept_text == "zeroed":
            passes = 4 * (1 + settings.second_pass)
        steps = math.ceil(documents / settings.batch_size)
        step = shape.layers * (_STEP_SECONDS + 50 * per_token / fp32) + tree
        plan["joint"] = settings.epochs * ((documents * text * passes + steps * step) / processes + scoring)
    plan["results"] = 4 + sum(one.results(documents, test, reread))
    return plan


def estimate_seconds(
    settings: Settings,
    coverage: Coverage,
    splits: Splits,
    device: Device,
    processes: int,
    sentences: int,
) -> float:
    """The whole job, before the encoder's weights are at hand. Stopping early makes it shorter."""
    lengths = coverage.lengths if len(coverage.lengths) else np.array([_SENTENCE_TOKENS])
    return sum(plan_seconds(settings, coverage.shape, lengths, splits, device, processes, sentences).values())
