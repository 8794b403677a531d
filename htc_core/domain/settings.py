"""Validated training settings, and the presets."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from htc_core.domain.devices import Dtype
from htc_core.domain.errors import UserError
from htc_core.domain.messages import setting
from htc_core.domain.options import About
from htc_core.domain.recipe import FROZEN, OURS, PUBLISHED, Recipe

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
        "spelling": False,
        "message_only": False,
    },
}

_RECIPES = {"standard": OURS, "quick": FROZEN, "paper": PUBLISHED}

_GRAPH_ENCODERS = {
    "graphormer": "Graphormer",
    "gcn": "GCN",
    "gat": "GAT",
    "ancestors": "Average of ancestors",
    "none": "None",
}
_GENERATORS = {"aligned": "Aligned", "paper": "As in the paper", "authors": "As in the authors' code"}
_POSITIVES = {
    "generator": "From the generator",
    "dropout": "By dropout",
    "random": "By random masking",
    "none": "None",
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
    "no-spelling": ("No spelling", {"spelling": False}),
    "no-vote": ("No keyword vote", {"keyword_vote": False}),
    "flat": ("A plain flat classifier", {"flat": True}),
}


class Settings(BaseModel):
    """How to train. A field that is left out, or None, takes the preset's value.

    >>> Settings(preset="paper", max_length=128).batch_size
    12
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    preset: Annotated[
        Preset,
        About(
            "Preset",
            "How to train: standard fine-tunes the encoder, quick leaves it as it is and is several times "
            "faster, and paper follows the published recipe. "
            "The preset gives the other settings their defaults.",
        ),
    ] = "standard"
    encoder: Annotated[
        str,
        About(
            "Encoder",
            "The pretrained language model that reads the texts. "
            "Give its name on Hugging Face, or a folder with its files and a tokenizer.json.",
        ),
    ] = Field(default=DEFAULT_ENCODER, min_length=1)
    prefix: Annotated[
        str | None,
        About(
            "Prefix",
            'Words that the encoder reads before every text, such as "query: " for e5. '
            "By default the encoder gets the prefix that it was made for, if it has one.",
        ),
    ] = None
    message_only: Annotated[
        bool,
        About(
            "Read only the message",
            "Pass over a text's HTML markup, greeting and signature. Turn this off if they decide labels.",
        ),
    ] = True
    device: Annotated[
        str,
        About(
            "Device",
            "Where to compute: cpu, cuda or cuda:N for an NVIDIA GPU, or mps for Apple's. "
            "auto takes an NVIDIA GPU if there is one, and otherwise the CPU.",
        ),
    ] = Field(default="auto", pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")
    dtype: Annotated[
        Dtype,
        About(
            "Arithmetic",
            "The number format in which the encoder computes. bf16 is faster where the hardware has it, "
            "fp32 is more exact, and auto takes the faster one.",
        ),
    ] = "auto"
    epochs: Annotated[
        int,
        About(
            "Joint epochs",
            "Fine-tuning goes through the training texts at most this many times.",
        ),
    ] = Field(default=3, ge=0)
    patience: Annotated[
        int, About("Patience", "Training stops after this many epochs without a better F1 on the dev split.")
    ] = Field(default=2, ge=1)
    max_length: Annotated[
        int,
        About(
            "Maximum length",
            "How many tokens (words or parts of words) of each text the encoder reads. Unless you give a "
            "number or the preset is paper, an encoder that was made for shorter texts reads fewer.",
        ),
    ] = Field(default=256, ge=8)
    batch_size: Annotated[
        int, About("Batch size", "How many texts each process learns from in one step.")
    ] = Field(default=16, ge=1)
    seed: Annotated[
        int, About("Seed", "The seed decides the splits, and every random choice in training.")
    ] = Field(default=0, ge=0, lt=2**32)
    learning_rate: Annotated[
        float,
        About(
            "Encoder's learning rate",
            "The learning rate of the encoder. Unless you give one or the preset is paper, it is lowered "
            "to 5e-5 for an encoder with 768 dimensions, and to 2e-5 for one with 1,024 or more.",
        ),
    ] = Field(default=2e-4, gt=0)
    head_learning_rate: Annotated[
        float,
        About(
            "Other learning rate",
            "The base learning rate of the other parts: the head, the Graphormer and the generator.",
        ),
    ] = Field(default=1e-3, gt=0)
    frozen_share: Annotated[
        float,
        About(
            "Share of layers frozen",
            "The share of the encoder's layers, from the bottom, that fine-tuning leaves alone. "
            "With 0, all are fine-tuned, which is slower.",
        ),
    ] = Field(default=0.5, ge=0, lt=1)
    merge_tokens: Annotated[
        bool,
        About(
            "Merge similar tokens",
            "Fine-tune faster on long texts by merging their similar tokens, which may cost a point of F1. "
            "This applies to a BERT encoder on a CPU, in one process, where the frozen layers' "
            "output for all training texts fits in 1.5 GB.",
        ),
    ] = True
    gamma: Annotated[
        float,
        About("Gamma", "A word counts as a keyword when its score for the text's labels is above this."),
    ] = Field(default=0.02, gt=0, lt=1)
    contrastive_weight: Annotated[
        float, About("Contrastive weight", "Weight of the contrastive loss, which the paper calls lambda.")
    ] = Field(default=0.001, ge=0)
    contrastive_temperature: Annotated[
        float, About("Contrastive temperature", "Temperature of the contrastive (NT-Xent) loss.")
    ] = Field(default=0.2, gt=0)
    gumbel_temperature: Annotated[
        float, About("Gumbel temperature", "Temperature of the generator's Gumbel-softmax.")
    ] = Field(default=1.0, gt=0)
    pretrain_epochs: Annotated[
        int,
        About(
            "Pre-training epochs",
            "How many times pre-training (CPC) goes through the texts that you give for it.",
        ),
    ] = Field(default=1, ge=1)
    dev_share: Annotated[
        float | None,
        About(
            "Dev share",
            "The share of the labelled texts to tune the model on. "
            "By default it is 15%, up to 3,000 texts, or none if the data is small.",
        ),
    ] = Field(default=None, gt=0, lt=0.5)
    test_share: Annotated[
        float | None,
        About(
            "Test share",
            "The share of the labelled texts to hold out for the score. "
            "By default it is 15%, up to 3,000 texts, or none if the data is small.",
        ),
    ] = Field(default=None, gt=0, lt=0.5)
    paths: Annotated[
        PathCount,
        About(
            "Paths for each text",
            "Whether a text gets only its likeliest path, or every path that is likely enough. With auto it "
            "can get several if at least 5% of the training texts, and at least two, have several.",
            {"auto": "Automatic", "one": "One", "several": "Several"},
        ),
    ] = "auto"
    seen_labels_only: Annotated[
        bool,
        About(
            "Keep to labels that have examples",
            "Never predict a label that has no example. Otherwise any leaf can be predicted from its name "
            "and description, except with the paper preset.",
        ),
    ] = False

    graph_encoder: Annotated[
        GraphEncoder,
        About(
            "Graph encoder",
            "The network that lets related labels in the tree share what they learn.",
            _GRAPH_ENCODERS,
        ),
    ] = "graphormer"
    name_encoding: Annotated[bool, About("Name encoding", "Let the model read the labels' names.")] = True
    spatial_encoding: Annotated[
        bool, About("Spatial encoding", "Let the Graphormer weigh the distance between two labels.")
    ] = True
    edge_encoding: Annotated[
        bool, About("Edge encoding", "Let the Graphormer weigh the edges between two labels.")
    ] = True
    generator: Annotated[
        GeneratorKind,
        About("Generator", "Which generator picks the keywords: ours, or a published one.", _GENERATORS),
    ] = "aligned"
    positives: Annotated[
        Positives, About("Positives", "What makes each text's positive for the contrastive loss.", _POSITIVES)
    ] = "generator"
    keyword_vote: Annotated[
        bool,
        About(
            "Keyword vote",
            "Let the keywords count towards the answer, so that they explain it. "
            "This needs the aligned generator.",
        ),
    ] = True
    spelling: Annotated[
        bool,
        About(
            "Spelling",
            "Let the letters of words (character n-grams) count towards the answer. "
            "This helps with typos, abbreviations and other languages.",
        ),
    ] = True
    flat: Annotated[
        bool,
        About(
            "Plain flat classifier",
            "Train a plain classifier that has only the encoder and its head, for comparison.",
        ),
    ] = False

    def __init__(self, **values: Any) -> None:
        given = {name: value for name, value in values.items() if value is not None}
        try:
            super().__init__(**{**PRESETS.get(str(given.get("preset")), {}), **given})
        except ValidationError as error:
            raise UserError(_describe(error)) from None

    @model_validator(mode="after")
    def _some_need_an_epoch(self) -> "Settings":
        if not self.recipe.warm_start and self.epochs == 0:
            raise ValueError(
                f"The {self.preset} preset has no warm start, so {setting('epochs')} must be at least 1."
            )
        if self.epochs == 0 and (self.generator != "aligned" or self.positives != "generator"):
            raise ValueError(
                "That generator, or those positives, act only in joint epochs. "
                f"Set {setting('epochs')} to 1 or more."
            )
        if not self.recipe.trains_encoder and self.positives == "dropout":
            raise ValueError(f"A frozen encoder has no dropout. Use {setting('preset', 'standard')}.")
        return self

    @property
    def recipe(self) -> Recipe:
        return _RECIPES[self.preset]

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
    def reads_spelling(self) -> bool:
        return self.spelling and self.recipe.warm_start and not self.flat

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
    name = str(problem["loc"][0])
    if problem["type"] == "extra_forbidden":
        return f"There is no setting {name!r}. The settings are {', '.join(Settings.model_fields)}."
    remedy = "use auto, cpu, mps, cuda or cuda:N" if name == "device" else problem["msg"].lower()
    return f"{setting(name)} cannot be {problem['input']!r}: {remedy}."
