"""The JSON documents of a run folder."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field, model_validator

from htc_core.datasets.splits import FEWEST_SCORED, SplitName
from htc_core.domain.errors import count, some
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.settings import Settings
from htc_core.domain.taxonomy import LabelPath, show_path
from htc_core.jobs.status import Score
from htc_core.scoring.decoding import Rule
from htc_core.scoring.precision import CurvePoint


def without_unknown_settings(stored: Any) -> Any:
    """A record that holds settings. A later release may add one without changing the format."""
    if not isinstance(settings := stored.get("settings"), dict):
        return stored
    known = {name: value for name, value in settings.items() if name in Settings.model_fields}
    return stored | {"settings": known, "unknown_settings": sorted(settings.keys() - known.keys())}


UNCALIBRATED = (
    "This model has had no labelled texts, so its probabilities are uncalibrated: they rank the labels, "
    "and do not say how often an answer is right."
)
CROSS_VALIDATED = (
    "In cross-validation each text is predicted without some of its label's examples, "
    "so new texts tend to score a little higher."
)


def learned_note(learned: int, scored: int) -> str:
    return (
        f"The model has learned from {learned:,} of these {count(learned + scored, 'text')}, or from "
        "near-copies of them, so the score leaves those out."
    )


class DataSummary(BaseModel):
    name: str
    fingerprint: str  # SHA-256 of the splits
    documents: dict[SplitName, int]
    held_out: SplitName  # "train" where the run is scored by cross-validation, or has no documents
    pool: int = 0  # unlabelled texts
    index: int = 0  # phrases of the coding index
    guides: int = 0  # texts of accepted proposals, which are stored with it
    learned: int | None = None  # texts left out of the score; None where the splits were not checked for them
    several_paths: bool
    options: ReadOptions  # how the file was read, for later files like it
    reading: list[str] = []
    warnings: list[str] = []
    collection: dict[str, str | int] | None = None  # its name, id and revision

    @property
    def scored(self) -> bool:
        """False for a run from a taxonomy alone."""
        return self.documents[self.held_out] > 0

    @property
    def scored_documents(self) -> int:
        """Learned texts are in no held-out split, but cross-validation has those that an ancestor learned."""
        return self.documents[self.held_out] - ((self.learned or 0) if self.held_out == "train" else 0)

    @property
    def no_score(self) -> str:
        """Why the run has none to show. Empty where it has."""
        if not self.scored:
            return "There is no score, as there are no labelled texts to measure one on."
        if self.scored_documents >= FEWEST_SCORED:
            return ""
        return (
            f"There is no score, as that takes {FEWEST_SCORED} held-out texts and this run has "
            f"{self.scored_documents}. Label more texts."
        )

    @property
    def scored_on(self) -> str:
        return "by cross-validation" if self.held_out == "train" else f"on the {self.held_out} split"


class Manifest(BaseModel):
    format_version: int
    created: datetime
    settings: Settings
    libraries: dict[str, str]
    data: DataSummary
    started_from: str | None = None  # where the run lay whose weights this one began with
    unknown_settings: list[str] = Field(default=[], exclude=True)  # a later release's, which are passed over

    @model_validator(mode="before")
    @classmethod
    def _pass_over_unknown_settings(cls, stored: Any) -> Any:
        return without_unknown_settings(stored)

    @property
    def id(self) -> str:
        """Of the run, through all its models. It stays when the run is renamed, moved or copied."""
        return f"{self.created.timestamp():.6f}-{self.data.fingerprint[:8]}"

    def is_like(self, other: "Manifest") -> bool:
        """Whether both would train the same model."""
        return all(
            getattr(self, name) == getattr(other, name) for name in ("settings", "data", "started_from")
        )


class Lineage(BaseModel):
    """Of a run that started from another."""

    parent: str  # its name at the time
    parent_id: str
    carried: list[LabelPath]  # labels that began with the parent's weights
    added: list[LabelPath]
    dropped: list[LabelPath]
    learned: list[str]  # fingerprints of the texts that its ancestors were trained on

    def __str__(self) -> str:
        kinds = {"Carried over": self.carried, "New": self.added, "Dropped": self.dropped}
        return f"Starts from {self.parent}. " + " ".join(
            f"{kind}: {count(len(paths), 'label')} ({some([show_path(path) for path in paths])})."
            for kind, paths in kinds.items()
            if paths
        )


class ModelCard(BaseModel):
    """What is stored beside the weights of the best checkpoint."""

    rule: Rule
    epoch: int  # joint epochs behind these weights; 0 after the warm start
    dev: Score | None  # by cross-validation where there is no dev split; None with no documents at all
    precision_curve: list[CurvePoint]
    id: str = ""  # `model_id.write_card` sets this and the checksums
    checksums: dict[str, str] = {}  # SHA-256 of the files that its answers depend on, by name

    @property
    def calibrated(self) -> bool:
        return bool(self.rule.calibration or (self.rule.earlier and self.rule.earlier.slopes))


DecisionKind = Literal["accept", "correct", "skip"]


class Decision(BaseModel):
    action: DecisionKind
    labels: tuple[LabelPath, ...]  # that the document has from now on


class Suspect(BaseModel):
    document: int  # its line in the training split, from 1
    suggestion: tuple[LabelPath, ...]
    doubt: float  # from 0 to 1
    keywords: list[str]  # for the suggestion


class Suspects(BaseModel):
    """The review queue as it was last listed, so that `accept` takes the suggestion that was shown."""

    suspects: list[Suspect] = []  # the most doubted first
    listed_from: str = ""  # the collection and its revision


class Keyword(BaseModel):
    word: str
    documents: int  # of the label's training documents, those in which the word is kept
    score: float  # its mean score in them


class LabelKeywords(BaseModel):
    path: tuple[str, ...]
    keywords: list[Keyword]
    shortcuts: list[Keyword]  # strong, yet resting on very few documents


class Keywords(BaseModel):
    labels: list[LabelKeywords]
