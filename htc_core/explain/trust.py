"""A run's measured faithfulness, and what it says about trusting the highlights."""

from typing import Any, NamedTuple

from pydantic import BaseModel

from htc_core.domain.errors import count
from htc_core.domain.settings import Settings
from htc_core.runs import layout
from htc_core.runs.run import Run

SHARES = (0.01, 0.05, 0.1, 0.2, 0.5)
VERDICT_SHARE = 0.2
FULL_DOCUMENTS = 100
METHOD_NAMES = {
    "generator": "Generator",
    "integrated_gradients": "Integrated Gradients",
    "occlusion": "Occlusion",
    "random": "Random",
}

FEWEST_DOCUMENTS = 10
_LEAST_LEAD = 0.1  # in probability, once two standard errors are taken off
_PAPER = (
    "This run has the paper's generator, which only makes training pairs and tends to rank words about as "
    "well as chance. For keywords that explain, train with the standard preset's aligned generator."
)


class Curves(BaseModel):
    """One way to rank words. Each list has a mean over the documents for each share of words."""

    comprehensiveness: list[float]  # the label's fall in probability when the top words are deleted
    sufficiency: list[float]  # its fall when only they are left
    overturned: list[float]  # the share of predictions that deleting them overturns
    seconds: float  # to rank one document's words


class Faithfulness(BaseModel):
    documents: int
    shares: list[float]
    methods: dict[str, Curves]
    lead: float  # the generator's comprehensiveness less random's, at a fifth of the words
    lead_error: float  # its standard error

    @property
    def beats_random(self) -> bool:
        return self.documents >= FEWEST_DOCUMENTS and self.lead - 2 * self.lead_error >= _LEAST_LEAD

    def to_json(self) -> dict[str, Any]:
        return self.model_dump() | {"beats_random": self.beats_random}


class KeywordTrust(NamedTuple):
    trusted: bool
    headline: str
    evidence: str

    def __str__(self) -> str:
        return f"{self.headline} {self.evidence}"


def stored(run: Run) -> Faithfulness | None:
    """The full measurement where there is one, or else the quick check."""
    full = run.read_record(run.model_folder / layout.FAITHFULNESS, Faithfulness)
    return full or run.read_record(run.model_folder / layout.QUICK_CHECK, Faithfulness)


def _evidence(result: Faithfulness) -> str:
    """The figure that decides, and no other."""
    position = result.shares.index(VERDICT_SHARE)
    ours, chance = (result.methods[name].comprehensiveness[position] for name in ("generator", "random"))
    low, high = (round(100 * (result.lead + sign * 2 * result.lead_error)) for sign in (-1, 1))
    return (
        f"Deleting the top fifth of the words lowers the answer's probability by {round(100 * ours)} points. "
        f"Deleting random words lowers it by {round(100 * chance)}. Over "
        f"{count(result.documents, 'text')}, the difference lies between {low} and {high} points, "
        f"and {100 * _LEAST_LEAD:.0f} are needed to count as clearly better."
    )


def judge(result: Faithfulness | None, settings: Settings) -> KeywordTrust:
    if not settings.has_generator:
        instead = "Deleting words, or a second opinion, still shows which it uses."
        return KeywordTrust(False, "This run has no generator, so it keeps no words.", instead)
    paper = "" if settings.aligned else f" {_PAPER}"
    if result is None or result.documents < FEWEST_DOCUMENTS:
        reason = f"The test needs {FEWEST_DOCUMENTS} held-out documents of several words each."
        return KeywordTrust(False, "These keywords have not been tested.", reason + paper)
    if result.lead + 2 * result.lead_error < _LEAST_LEAD:
        standing = "barely" if result.lead > 2 * result.lead_error else "no"
        headline = f"Do not trust these keywords: they do {standing} better than chance."
    elif not result.beats_random:
        headline = "There are too few documents to know whether these keywords beat chance."
    elif not settings.votes:
        headline = "These keywords beat chance here, but take no part in the decision."
    else:
        headline = "This model's keywords clearly beat chance."
    return KeywordTrust(result.beats_random and settings.votes, headline, _evidence(result) + paper)


def of_run(run: Run) -> KeywordTrust:
    return judge(stored(run), run.manifest.settings)
