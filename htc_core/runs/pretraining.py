"""The folder of a pre-training job. Once that has finished, it is an ordinary encoder folder too."""

import json
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel

from htc_core.datasets.fingerprints import SeenTexts, fingerprint
from htc_core.datasets.near_copies import copy_key
from htc_core.datasets.sentences import Corpus
from htc_core.domain.messages import argument
from htc_core.domain.settings import Settings
from htc_core.jobs.job import TrainingJob
from htc_core.runs import layout
from htc_core.runs.migrations import FORMAT_VERSION, refuse_newer, upgrade_settings
from htc_core.runs.records import without_unknown_settings
from htc_core.runs.run import Run
from htc_core.storage import atomic

LEARNING_RATE = 2e-5


class PretrainingPlan(BaseModel):
    format_version: int
    settings: Settings  # its encoder, device, epochs, batch size, learning rate and seed count
    source: str
    seen: list[str]  # a fingerprint of each text, by which a later training knows a leak
    seen_keys: list[str] = []  # and of its key, which its near-copies share


class Example(BaseModel):
    """One held-out document. For each step ahead, each context's rank for the true sentence."""

    sentences: list[str]
    ranks: list[list[int]]
    candidates: int


def pretraining_settings(settings: Settings) -> Settings:
    """For the pre-training that is part of a run."""
    shared = settings.model_dump(include={"encoder", "prefix", "device", "dtype", "seed"})
    return Settings(**shared, epochs=settings.pretrain_epochs, learning_rate=LEARNING_RATE)


class Pretraining(TrainingJob):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.example_file = folder / layout.EXAMPLE  # written last
        self.sentences_file = folder / layout.SENTENCES  # until it has finished

    @classmethod
    def within(cls, run: Run) -> "Pretraining":
        return cls(run.folder / layout.PRETRAINING)

    @property
    def exists(self) -> bool:
        return (self.folder / layout.PLAN).exists()

    @property
    def has_encoder(self) -> bool:
        return self.example_file.exists()

    @cached_property
    def plan(self) -> PretrainingPlan:
        with self.reading(layout.PLAN):
            stored = json.loads((self.folder / layout.PLAN).read_bytes())
            refuse_newer(stored, self.name)
            return PretrainingPlan.model_validate(without_unknown_settings(upgrade_settings(stored)))

    @property
    def settings(self) -> Settings:
        return self.plan.settings

    def documents(self) -> list[list[str]]:
        with self.reading(self.sentences_file.name):
            return atomic.read_lines(self.sentences_file)

    def prepare(self, corpus: Corpus, settings: Settings) -> None:
        self.folder.mkdir(exist_ok=True)
        atomic.write_lines(self.sentences_file, corpus.documents)
        texts = [" ".join(sentences) for sentences in corpus.documents]
        plan = PretrainingPlan(
            format_version=FORMAT_VERSION,
            settings=settings,
            source=corpus.name,
            seen=[fingerprint(text) for text in texts],
            seen_keys=[fingerprint(copy_key(text)) for text in texts],
        )
        self.write_record(self.folder / layout.PLAN, plan)


def behind(run: Run) -> Pretraining | None:
    """The pre-training that a run's encoder had: the run's own, or that of the folder it was given."""
    options = (Pretraining.within(run), Pretraining(Path(run.manifest.settings.encoder)))
    return next((option for option in options if option.exists), None)


def leak_warnings(encoder: str, held_out: list[str]) -> list[str]:
    earlier = Pretraining(Path(encoder).expanduser())
    seen = frozenset(earlier.plan.seen + earlier.plan.seen_keys if earlier.exists else ())
    if not (leaked := sum(SeenTexts(fingerprints=seen).cover(held_out))):
        return []
    return [
        f"The encoder was pre-trained on {leaked:,} of the held-out texts, which may flatter the scores. "
        f"To leave them out, give the text to pre-train on with {argument('unlabelled')}, "
        "or exclude them when you pre-train."
    ]
