"""What a verdict on a keyword would change, found by fitting again with it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from htc_core.domain.documents import text_key
from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath
from htc_core.domain.verdicts import Verdict, finder
from htc_core.scoring.metrics import f1_scores

if TYPE_CHECKING:
    from htc_core.teaching.fitted_collection import FittedCollection

_MOST_TRIED = 500  # of the texts that hold a phrase, and of the labelled ones that do not


class Shift(NamedTuple):
    id: int
    text: str
    before: list[LabelPath]
    after: list[LabelPath]
    gain: float | None  # in the text's own F1; None where it has no labels


@dataclass(frozen=True)
class VerdictEffect:
    holding: int  # texts with the phrase
    tried: int
    shifts: list[Shift]  # one for each answer that would change

    @property
    def better(self) -> int:
        return sum((shift.gain or 0) > 0 for shift in self.shifts)

    @property
    def worse(self) -> int:
        return sum((shift.gain or 0) < 0 for shift in self.shifts)

    @property
    def unlabelled(self) -> int:
        return sum(shift.gain is None for shift in self.shifts)

    def __str__(self) -> str:
        if not self.shifts:
            return "No answer would change."
        said = f"{count(len(self.shifts), 'answer')} would change: {self.better:,} for the better"
        unjudged = f" There is no label to judge {self.unlabelled:,} of them by." if self.unlabelled else ""
        return f"{said} and {self.worse:,} for the worse.{unjudged}"

    def to_json(self) -> dict[str, Any]:
        numbers = {
            name: getattr(self, name) for name in ("holding", "tried", "better", "worse", "unlabelled")
        }
        return numbers | {"shifts": [shift._asdict() for shift in self.shifts]}


def effect_of(verdict: Verdict, fitted: "FittedCollection") -> VerdictEffect:
    """On texts with the phrase, and on labelled ones. Held-out ones stay out, to keep the score fair."""
    fit, state, found = fitted.fit, fitted.state, finder(verdict.phrase)
    holding = [t.id for t in state.texts.values() if not t.held_out and found.search(t.text)]
    labelled_first = sorted(holding, key=lambda number: number not in state.labelled)
    numbers = list(dict.fromkeys([*labelled_first[:_MOST_TRIED], *list(fitted.examples)[:_MOST_TRIED]]))
    same = (text_key(verdict.phrase), verdict.label)
    others = [other for other in state.verdicts if (text_key(other.phrase), other.label) != same]
    revised = fit.obeying(sorted([*others, verdict]))
    texts, shifts = [state.texts[number].text for number in numbers], []
    for number, text, before, after in zip(
        numbers, texts, fit.answers(texts), revised.answers(texts), strict=True
    ):
        if set(before) != set(after):
            gold = [state.labelled[number].labels] if number in state.labelled else None
            gain = f1_scores(gold, [after]).micro - f1_scores(gold, [before]).micro if gold else None
            shifts.append(Shift(number, text, before, after, gain))
    return VerdictEffect(len(holding), len(numbers), shifts)
