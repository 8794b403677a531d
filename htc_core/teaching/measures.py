"""How good the fit is, by the held-out texts alone."""

from typing import NamedTuple

from htc_core.datasets.splits import FEWEST_SCORED
from htc_core.domain.taxonomy import LabelPath
from htc_core.scoring.intervals import Estimate, PathLists, estimates, leads
from htc_core.teaching.fitted_collection import FittedCollection
from htc_core.teaching.fitted_model import FittedModel
from htc_core.teaching.running_score import RunningScore

_MOST_SCORED = 3000
_CURVE_SHARES = (0, 0.125, 0.25, 0.5, 1)


class Curve(NamedTuple):
    points: list[tuple[int, Estimate]]  # micro-F1 after so many examples
    gain: Estimate | None  # from the later half of them

    @property
    def advice(self) -> str:
        if self.gain is None:
            return f"A score takes {FEWEST_SCORED} held-out texts, and a curve some examples. Keep labelling."
        value, low, high = (100 * end for end in self.gain)
        said = f"The later half of the labels gave {value:+.1f} points ({low:+.1f} to {high:+.1f})."
        if low > 0:
            return f"{said} More labels still help."
        return f"{said} " + ("More are unlikely to help much." if high < 2 else "It is too early to tell.")


def _held_out(fitted: FittedCollection) -> tuple[list[str], list[tuple[LabelPath, ...]]]:
    documents = list(fitted.state.scored.values())
    documents = documents[:: 1 + len(documents) // _MOST_SCORED]
    return [d.text for d in documents], [d.labels for d in documents]


def _judged(
    fitted: FittedCollection, fit: FittedModel
) -> tuple[list[tuple[LabelPath, ...]], list[list[LabelPath]]]:
    texts, gold = _held_out(fitted)
    answers = fit.answers(texts)
    return fit.taxonomy.golds_for(gold, answers), answers


def _scores(gold: PathLists, answers: PathLists) -> dict[str, Estimate]:
    """A bootstrap has no spread where all answers are right, or all wrong. The rule of three still holds."""
    unseen = 3 / len(gold)
    return {
        name: Estimate(value, min(low, 1 - unseen), max(high, unseen))
        for name, (value, low, high) in estimates(gold, answers).items()
    }


def running_score(fitted: FittedCollection) -> RunningScore:
    size = len(_held_out(fitted)[0])
    scores = _scores(*_judged(fitted, fitted.fit)) if size >= FEWEST_SCORED else {}
    left_out = len(fitted.state.left_out)
    return RunningScore(size, scores.get("micro_f1"), left_out, scores.get("exact_path_accuracy"))


def learning_curve(fitted: FittedCollection) -> Curve:
    """Fits to the examples that were labelled first, all scored on the same texts."""
    fit, answers = fitted.fit, fitted.state.answers
    if len(_held_out(fitted)[0]) < FEWEST_SCORED or not fitted.examples:
        return Curve([], None)
    order = sorted(fitted.examples, key=lambda n: (answers[n].revision, fitted.state.texts[n].fingerprint))
    sizes = sorted({int(share * len(order)) for share in _CURVE_SHARES})
    earlier = (fit.with_examples([fitted.examples[n] for n in order[:size]]) for size in sizes[:-1])
    judged = [*(_judged(fitted, model) for model in earlier), _judged(fitted, fit)]
    points = [(size, _scores(*pair)["micro_f1"]) for size, pair in zip(sizes, judged, strict=True)]
    (gain, low, high), unseen = leads(judged[-1], judged[-2])["micro_f1"], 3 / len(judged[-1][0])
    return Curve(
        points, Estimate(gain, low, high) if low < high else Estimate(gain, gain - unseen, gain + unseen)
    )
