"""A trained model, ready to classify."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch

from htc_core.inference import passes
from htc_core.inference.results import Prediction, ScoredPath
from htc_core.inference.storage import load_model
from htc_core.model.devices import choose_device
from htc_core.model.hgclr import HGCLR
from htc_core.runs.folder import Run
from htc_core.scoring.decoding import Rule, decode
from htc_core.taxonomy import Taxonomy

_CHUNK = 256  # texts that are sorted by length together


class Predictor:
    def __init__(self, model: HGCLR, taxonomy: Taxonomy, rule: Rule) -> None:
        self.model = model.eval().requires_grad_(False)
        self.taxonomy = taxonomy
        self.rule = rule
        self.settings = model.settings
        self.tokenizer = model.encoder.tokenizer
        with torch.no_grad():
            self.label_vectors = model.label_vectors()

    @classmethod
    def open(cls, run: Run, device: str = "auto") -> "Predictor":
        return cls(load_model(run).to(choose_device(device)), run.taxonomy, run.model_card().rule)

    def predict(self, texts: Iterable[str]) -> Iterator[Prediction]:
        """One prediction for each text, in order."""
        remaining = iter(texts)
        while chunk := list(itertools.islice(remaining, _CHUNK)):
            yield from self.score(chunk)[0]

    def score(self, texts: Sequence[str]) -> tuple[list[Prediction], np.ndarray]:
        """The predictions, and every label's probability as (texts, labels)."""
        tokens = self.tokenizer(texts)
        probabilities, answers = decode(
            passes.logits(self.model, tokens, self.label_vectors), self.taxonomy, self.rule
        )
        predictions = []
        for text, read, row, paths in zip(texts, tokens, probabilities, answers, strict=True):
            if not (text.strip() and len(read)):
                row[:], paths = 0, []
            scored = [ScoredPath(path, round(float(row[self.taxonomy.index(path)]), 4)) for path in paths]
            predictions.append(Prediction(text, scored, len(read) > self.tokenizer.capacity))
        return predictions, probabilities
