"""Validated training settings, and the presets."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from htc_core.domain.devices import Dtype
from htc_core.domain.errors import UserError
from htc_core.domain.recipe import OURS, PUBLISHED, Recipe

Preset = Literal["standard", "quick", "paper"]
GraphEncoder = Literal["graphormer", "gcn", "gat", "ancestors", "none"]
GeneratorKind = Literal["aligned", "paper", "authors"]
PathCount = Literal["auto", "one", "several"]
Positives = Literal["generator", "dropout", "random", "none"]

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
STRONG_ENCODER = "sentence-transformers/all-mpnet-base-v2"
PAPER_ENCODER = "google-bert/bert-base-uncased"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# What each preset changes. The fields' own defaults are `standard`.
PRESETS: dict[str, dict[str, Any]] = {
    "standard": {},
    "quick": {"epochs": 0},
    "paper": {
        "encoder": PAPER_ENCODER,
        "epochs": 100,
        "patience": 6,
        "max_length": 512,
        "batch_size": 12,
        "learning_rate": 3e-5,
        "head_learning_rate": 3e-5,
        "frozen_share": 0.0,
        "contrastive_weight": 0.1,
        "contrastive_temperature": 1.0,
        "generator": "paper",
        "keyword_vote": False,
    },
}

# From each width up, the default learning rate. Adam moves each weight alike, so wide layers move more.
_WIDE_RATES = ((1024, 2e-5), (768, 5e-5))

# The settings that decide which weights a model has.
PARTS = ("graph_encoder", "name_encoding", "spatial_encoding", "edge_encoding", "generator", "flat")

# Each ablation's name, what it is in words, and the settings that make it.
ABLATIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "no-graph": ("No graph encoder", {"graph_encoder": "none"}),
    "ancestors": ("A fixed average of ancestors", {"graph_encoder": "ancestors"}),
    "gcn": ("GCN for the Graphormer", {"graph_encoder": "gcn"}),
    "gat": ("GAT for the Graphormer", {"graph_encoder": "gat"}),
    "no-name": ("No name encoding", {"name_encoding": False}),
    "no-spatial": ("No spatial encoding", {"spatial_encoding": False}),
    "no-edge": ("No edge encoding", {"edge_encoding": False}),
    "no-contrast": ("No contrastive loss", {"contrastive_weight": 0.0}),
    "dropout": ("Positives by dropout", {"positives": "dropout"}),
    "random": ("Positives by random masking", {"positives": "random"}),
    "no-positives": ("No second pass", {"positives": "none"}),
    "paper-generator": ("The paper's generator", {"generator": "paper"}),
    "authors-generator": ("The generator of the authors' code", {"generator": "authors"}),
    "aligned-generator": ("The aligned generator", {"generator": "aligned"}),
    "no-vote": ("No keyword vote", {"keyword_vote": False}),
    "flat": ("A plain flat classifier", {"flat": True}),
}


class Settings(BaseModel):
    """How to train. A field that is left out, or None, takes the preset's value.

    >>> Settings(preset="paper", max_length=128).batch_size
    12
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    preset: Preset = "standard"
    encoder: str = Field(default=DEFAULT_ENCODER, min_length=1)
    device: str = Field(default="auto", pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")
    dtype: Dtype = "auto"  # of the encoder's arithmetic
    epochs: int = Field(default=3, ge=0)
    patience: int = Field(default=2, ge=1)
    max_length: int = Field(default=256, ge=8)
    batch_size: int = Field(default=16, ge=1)
    seed: int = Field(default=0, ge=0, lt=2**32)
    learning_rate: float = Field(default=2e-4, gt=0)
    head_learning_rate: float = Field(default=1e-3, gt=0)
    frozen_share: float = Field(default=0.5, ge=0, lt=1)  # of the encoder's layers, from the bottom
    gamma: float = Field(default=0.02, gt=0, lt=1)
    contrastive_weight: float = Field(default=0.001, ge=0)
    contrastive_temperature: float = Field(default=0.2, gt=0)
    gumbel_temperature: float = Field(default=1.0, gt=0)
    pretrain_epochs: int = Field(default=1, ge=1)  # of CPC, where there is unlabelled text
    dev_share: float | None = Field(default=None, gt=0, lt=0.5)  # of a split that is carved
    test_share: float | None = Field(default=None, gt=0, lt=0.5)
    paths: PathCount = "auto"  # that the model gives a text
    seen_labels_only: bool = False  # else every leaf can be predicted, with or without examples
    raw_scores: bool = False  # a word's score is the generator's share as it is; no prediction depends on it

    graph_encoder: GraphEncoder = "graphormer"
    name_encoding: bool = True
    spatial_encoding: bool = True
    edge_encoding: bool = True
    generator: GeneratorKind = "aligned"
    positives: Positives = "generator"
    keyword_vote: bool = True  # only the aligned generator has one
    flat: bool = False  # the encoder and its head alone

    def __init__(self, **values: Any) -> None:
        given = {name: value for name, value in values.items() if value is not None}
        try:
            super().__init__(**{**PRESETS.get(str(given.get("preset")), {}), **given})
        except ValidationError as error:
            raise UserError(_describe(error)) from None

    @model_validator(mode="after")
    def _some_need_an_epoch(self) -> "Settings":
        if self.preset == "paper" and self.epochs == 0:
            raise ValueError("The paper preset has no warm start, so epochs must be at least 1.")
        if self.epochs == 0 and (self.generator != "aligned" or self.positives != "generator"):
            raise ValueError(
                "That generator, or those positives, act only in joint epochs. Set epochs to 1 or more."
            )
        if self.preset == "quick" and self.positives == "dropout":
            raise ValueError("The quick preset's frozen encoder has no dropout. Use the standard preset.")
        return self

    @property
    def recipe(self) -> Recipe:
        return PUBLISHED if self.preset == "paper" else OURS

    @property
    def aligned(self) -> bool:
        """Whether the generator is trained to pick each label's keywords."""
        return self.generator == "aligned" and not self.flat

    @property
    def keeps_to_seen(self) -> bool:
        """Whether only labels with examples are predicted. Without a warm start, no other has a direction."""
        return self.seen_labels_only or not self.recipe.warm_start

    @property
    def votes(self) -> bool:
        return self.aligned and self.keyword_vote

    @property
    def second_pass(self) -> bool:
        """Whether fine-tuning reads each text again, as its own positive."""
        return self.positives != "none" and not self.flat

    @property
    def has_generator(self) -> bool:
        """False where no loss would reach the generator or the graph encoder."""
        return self.aligned or (self.positives == "generator" and not self.flat)

    def replacing(self, **values: Any) -> "Settings":
        return Settings(**dict(self) | {"learning_rate": self.given_rate} | values)

    @property
    def given_rate(self) -> float | None:
        """The encoder's learning rate, unless that is left to go by the encoder's size."""
        return self.learning_rate if "learning_rate" in self.model_fields_set else None

    def sized_for(self, width: int) -> "Settings":
        """For an encoder of that width. A learning rate that was given, or that the preset fixes, stays."""
        lowered = next((rate for least, rate in _WIDE_RATES if width >= least), None)
        return self.replacing(learning_rate=self.given_rate or lowered)

    def changes(self) -> dict[str, Any]:
        """The fields that differ from the preset's values."""
        preset = Settings(preset=self.preset)
        return {name: value for name, value in self if value != getattr(preset, name)}


def _describe(error: ValidationError) -> str:
    problem = error.errors()[0]
    if not problem["loc"]:
        return problem["msg"].removeprefix("Value error, ")
    name = problem["loc"][0]
    if problem["type"] == "extra_forbidden":
        return f"There is no setting {name!r}. The settings are {', '.join(Settings.model_fields)}."
    remedy = "use auto, cpu, mps, cuda or cuda:N" if name == "device" else problem["msg"].lower()
    return f"The setting {name} cannot be {problem['input']!r}: {remedy}."
