"""Validated training settings, and the presets."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from htc_core.errors import UserError

Preset = Literal["standard", "quick", "paper"]

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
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
        "contrastive_weight": 0.1,
        "contrastive_temperature": 1.0,
    },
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
    epochs: int = Field(default=3, ge=0)
    patience: int = Field(default=2, ge=1)
    max_length: int = Field(default=256, ge=8)
    batch_size: int = Field(default=16, ge=1)
    seed: int = Field(default=0, ge=0, lt=2**32)
    learning_rate: float = Field(default=5e-5, gt=0)
    head_learning_rate: float = Field(default=1e-3, gt=0)
    gamma: float = Field(default=0.02, gt=0, lt=1)
    contrastive_weight: float = Field(default=0.001, ge=0)
    contrastive_temperature: float = Field(default=0.2, gt=0)
    gumbel_temperature: float = Field(default=1.0, gt=0)

    def __init__(self, **values: Any) -> None:
        given = {name: value for name, value in values.items() if value is not None}
        try:
            super().__init__(**{**PRESETS.get(str(given.get("preset")), {}), **given})
        except ValidationError as error:
            raise UserError(_describe(error)) from None

    @model_validator(mode="after")
    def _paper_needs_an_epoch(self) -> "Settings":
        if self.preset == "paper" and self.epochs == 0:
            raise ValueError("The paper preset has no warm start, so epochs must be at least 1.")
        return self

    @property
    def aligned(self) -> bool:
        """Whether the model has the aligned generator, the keyword vote and the warm start."""
        return self.preset != "paper"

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
