"""CPC's optimisation steps, which several processes can take together."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from htc_core.datasets.sentences import MOST_SENTENCES
from htc_core.domain.settings import Settings
from htc_core.encoders.encoder import load_encoder
from htc_core.encoders.random_state import seed_generators
from htc_core.model.cpc import CPC
from htc_core.training.checkpoints import Checkpoint
from htc_core.training.optimizer_steps import Stepper
from htc_core.training.optimizers import ParameterGroups
from htc_core.training.process_group import ProcessGroup

SENTENCE_TOKENS = 64


class Briefing(NamedTuple):
    settings: Settings
    documents: list[list[str]]
    start: Checkpoint


def build_cpc(settings: Settings, device: torch.device) -> CPC:
    encoder = load_encoder(settings.replacing(max_length=SENTENCE_TOKENS))
    seed_generators(settings.seed)
    return CPC(encoder).to(device)


class CpcStepper(Stepper):
    def __init__(self, model: CPC, briefing: Briefing, group: ProcessGroup) -> None:
        settings, self._documents, start = briefing
        self._tokenizer = model.encoder.tokenizer
        groups: ParameterGroups = [
            (model.encoder.parameters(), settings.learning_rate),
            (model.forecaster.parameters(), settings.head_learning_rate / 5),
        ]
        # Equal lengths leave the batches random, as the negatives must be.
        super().__init__(model, groups, np.ones(len(self._documents)), settings, group, start)

    def _terms(self, documents: list[int]) -> list[Tensor]:
        windows = []
        for index in documents:
            sentences = self._documents[index]
            first = int(torch.randint(max(1, len(sentences) - MOST_SENTENCES + 1), ()))
            windows.append(self._tokenizer(sentences[first : first + MOST_SENTENCES]))
        return [torch.cat([guesses.loss for guesses in self._wrapped(windows)]).mean()]
