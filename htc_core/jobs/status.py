"""How a job stands, and how it ended."""

from typing import Literal

from pydantic import BaseModel

from htc_core.scoring.metrics import F1Scores

JobState = Literal["queued", "training", "finished", "interrupted", "failed"]
Phase = Literal[
    "waiting", "loading", "pretraining", "generator", "reading", "head", "joint", "results", "task"
]

PHASE_WORDS: dict[Phase, str] = {
    "waiting": "Waiting for its turn",
    "loading": "Loading the encoder",
    "pretraining": "Pre-training on the unlabelled text",
    "generator": "Learning each label's keywords",
    "reading": "Reading the texts",
    "head": "Fitting the classifier",
    "joint": "Fine-tuning",
    "results": "Scoring and checking the model",
    "task": "",
}


class Score(BaseModel):
    micro_f1: float
    macro_f1: float
    exact_path_accuracy: float | None = None  # None in runs of formats 1 and 2

    @classmethod
    def of(cls, scores: F1Scores) -> "Score":
        return cls(micro_f1=scores.micro, macro_f1=scores.macro, exact_path_accuracy=scores.exact)

    def __str__(self) -> str:
        micro, macro = f"Micro-F1 {self.micro_f1:.3f}", f"macro-F1 {self.macro_f1:.3f}"
        if self.exact_path_accuracy is None:
            return f"{micro} and {macro}"
        return f"{micro}, {macro} and {self.exact_path_accuracy:.1%} of texts exactly right"


class Status(BaseModel):
    state: JobState = "queued"
    phase: Phase = "waiting"
    detail: str = ""  # such as "epoch 2 of 5"
    progress: float = 0.0
    seconds: float = 0.0  # spent training, without waits and the encoder's download
    seconds_left: float | None = None
    device: str = ""
    processes: int = 1
    joint_epochs: int = 0  # completed
    notices: list[str] = []
    message: str = ""  # why the run failed or was interrupted
    encoder_failed: bool = False
    held_out: Score | None = None

    @property
    def active(self) -> bool:
        return self.state in ("queued", "training")

    @property
    def activity(self) -> str:
        return ": ".join(filter(None, [PHASE_WORDS[self.phase], self.detail]))


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 90 else f"{minutes // 60} h {minutes % 60} min"
