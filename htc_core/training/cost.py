"""How long each phase should take, from its arithmetic and the device's measured speed."""

import math
import time
from functools import cache

import numpy as np
import torch

from htc_core.data.splits import Splits
from htc_core.data.vocabulary import Coverage, EncoderShape
from htc_core.model import logistic
from htc_core.runs.records import Phase
from htc_core.settings import Settings

GENERATOR_BATCH = 32

_PROBE_SECONDS = 0.6  # idle cores take a while to reach their speed
_EFFICIENCY = 0.7  # of a plain matrix product's speed, which a whole transformer reaches
_JOINT_PASSES = 4.2  # forward and backward over the text and the kept-only text, in forward passes
_SENTENCE_TOKENS = 32
_STEP_SECONDS = 0.006  # of Python, for each step and layer


def generator_steps(documents: int) -> int:
    """About eight epochs, within bounds: more overfits, and a small file needs at least this many."""
    return min(3000, max(300, 8 * math.ceil(documents / GENERATOR_BATCH)))


@cache
def flops_per_second(device: torch.device) -> float:
    size = 768 if device.type == "cpu" else 4096
    matrix = torch.ones(size, size, device=device, dtype=torch.float16 if device.type == "cuda" else None)
    seconds: list[float] = []
    while len(seconds) < 3 or sum(seconds) < _PROBE_SECONDS:
        start = time.perf_counter()
        (matrix @ matrix)[0, 0].item()
        seconds.append(time.perf_counter() - start)
    return 2 * size**3 / min(seconds)


def pretraining_seconds(shape: EncoderShape, sentences: int, device: torch.device) -> float:
    per_token = shape.layers * (8 * shape.width**2 + 4 * shape.width * shape.feed_forward)
    return _JOINT_PASSES * sentences * _SENTENCE_TOKENS * per_token / (flops_per_second(device) * _EFFICIENCY)


def plan_seconds(
    settings: Settings,
    shape: EncoderShape,
    lengths: np.ndarray,
    splits: Splits,
    device: torch.device,
    processes: int = 1,
    sentences: int = 0,
) -> dict[Phase, float]:
    """Seconds for each phase, given the training texts' token counts and pre-training's sentences."""
    speed = flops_per_second(device) * _EFFICIENCY
    documents, dev, test = len(splits.train), len(splits.dev), len(splits.test or splits.dev)
    labels, width = len(splits.taxonomy), shape.width
    window = np.minimum(lengths + 2, min(settings.max_length, shape.positions))
    per_token = 8 * width**2 + 4 * width * shape.feed_forward
    text = float((shape.layers * window * (per_token + 4 * width * window)).mean()) / speed
    tree = (30 * labels * width**2 + 30 * labels**2 * width) / speed

    plan: dict[Phase, float] = {}
    if sentences:
        plan["pretraining"] = pretraining_seconds(shape, sentences, device) / processes
    if settings.aligned and not settings.as_published:
        distinct = min(30_000, GENERATOR_BATCH * float(lengths.mean()) / 2)
        plan["generator"] = generator_steps(documents) * (
            _STEP_SECONDS + tree + 8 * distinct * width * labels / speed
        )
    if not settings.as_published:
        plan["reading"] = documents * text
        plan["head"] = 1 + logistic.ITERATIONS * 8 * documents * width * labels / speed + dev * text
    if settings.epochs:
        passes = {"quick": 2, "standard": _JOINT_PASSES, "paper": 8}[settings.preset]
        steps = math.ceil(documents / settings.batch_size)
        step = shape.layers * (_STEP_SECONDS + 50 * per_token / speed) + tree
        plan["joint"] = settings.epochs * (
            (documents * text * passes + steps * step) / processes + dev * text
        )
    reread = documents if settings.epochs else 0  # for the vectors that find similar documents
    plan["results"] = 5 + (test + reread) * text + documents * 0.001
    return plan


def estimate_seconds(
    settings: Settings,
    coverage: Coverage,
    splits: Splits,
    device: torch.device,
    processes: int,
    sentences: int,
) -> float:
    """The whole job, before the encoder's weights are at hand. Stopping early makes it shorter."""
    lengths = np.resize(coverage.lengths, len(splits.train))
    return sum(plan_seconds(settings, coverage.shape, lengths, splits, device, processes, sentences).values())
