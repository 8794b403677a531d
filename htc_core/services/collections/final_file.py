"""An answer for every row of a collection: a person's, or else the index's, or else the model's."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from htc_core.collection.export import Filled
from htc_core.collection.state import OPEN, CollectionState, Text
from htc_core.collection.store import Store
from htc_core.domain.errors import UserError, count, some
from htc_core.domain.messages import argument
from htc_core.domain.prediction import Prediction, Requirement
from htc_core.domain.progress import Listener
from htc_core.scoring.precision import deep_enough
from htc_core.services.collections.fast_fit import fit_now
from htc_core.services.inspect.classify import Answering, classify_texts
from htc_core.services.open_run import OpenRun
from htc_core.services.requests import Request

if TYPE_CHECKING:
    from htc_core.teaching.fitted_model import FittedModel

FAST_FIT = (
    "The collection's own model gave the answers. Its probabilities rank them, and are not calibrated. "
    f"For those, and for a chosen precision, train a run and choose it with {argument('run')}."
)
_CANDIDATES = 5


class FillRequest(Request):
    run: Path | None = None  # left out, the collection's own model answers
    answering: Answering = Answering()
    device: str = "auto"


def unanswered(state: CollectionState) -> list[Text]:
    """In the order of arrival."""
    open_ids = (n for n in sorted(state.texts) if state.answers.get(n, OPEN).outcome in ("open", "skipped"))
    return [state.texts[number] for number in open_ids]


def run_answers(model: OpenRun, texts: Iterable[Text], listener: Listener) -> dict[str, Prediction]:
    different = list(dict.fromkeys(text.text for text in texts))
    found = classify_texts(model, different, Answering(keywords=False, top=_CANDIDATES), listener)
    return {
        prediction.text: prediction for prediction in listener.counted(found, len(different), "Predicting")
    }


def fit_answers(fit: "FittedModel", texts: Iterable[Text]) -> dict[str, Prediction]:
    different = list(dict.fromkeys(text.text for text in texts))
    found = (paths for some in fit.decoded(different) for paths in some.scored_paths(fit.taxonomy))
    return {text: Prediction(text, paths, False) for text, paths in zip(different, found, strict=True)}


def answers_for(
    store: Store, request: FillRequest, listener: Listener
) -> tuple[CollectionState, dict[str, Prediction], Requirement]:
    """The collection as it is, the model's answer for each open text, and what an answer must reach."""
    if request.run:
        model = OpenRun.named(request.run, request.device, listener)
        state, required = store.state(), request.answering.requirement(model, listener)
        return state, run_answers(model, unanswered(state), listener), required
    if request.answering.target():
        raise UserError(f"A precision takes a trained run. Train one, and choose it with {argument('run')}.")
    required = Requirement(None, deep_enough(store.tree().taxonomy, request.answering.min_depth))
    fitted = fit_now(store, request.device, listener)
    listener.warn(FAST_FIT)
    return fitted.state, fit_answers(fitted.fit, unanswered(fitted.state)), required


def fill(
    state: CollectionState, answers: Mapping[str, Prediction], required: Requirement, listener: Listener
) -> dict[int, Filled]:
    """For each text that no person has answered. A copy of one that a person has answered gets the same."""
    agreed, taxonomy, filled, unknown = state.agreed, state.tree.taxonomy, {}, dict[str, None]()
    for text in unanswered(state):
        found = state.tree.index.overruling(answers[text.text], taxonomy).backed_off(*required)
        guess = found.paths or found.best_guess or []
        if text.fingerprint in agreed:
            filled[text.id] = Filled("person", agreed[text.fingerprint])
        elif lacking := [entry.path[-1] for entry in guess if entry.path not in taxonomy]:
            unknown |= dict.fromkeys(lacking)
            filled[text.id] = Filled("model", needs_review=True)
        elif found.needs_review or (state.successors(text) and found.source == "model"):
            filled[text.id] = Filled(
                "model", needs_review=True, best_guess=tuple(entry.path for entry in guess)
            )
        else:
            filled[text.id] = Filled(found.source, found.labels, found.paths[0].probability)
    if unknown:
        listener.warn(
            f"The run answers with {count(len(unknown), 'label')} that the collection's tree lacks: "
            f"{some([*unknown])}. Those rows need review. Train a run on today's tree."
        )
    return filled


def to_review(state: CollectionState, filled: Mapping[int, Filled]) -> list[Text]:
    """One of each different text, as its copies will get the same answer."""
    texts, agreed = (
        (state.texts[number] for number, one in filled.items() if one.needs_review),
        dict[object, Text](),
    )
    answered = {state.texts[number].fingerprint for number in state.texts.keys() - filled.keys()}
    for text in texts:  # where people disagree about a text, each of its copies needs its own answer
        agreed.setdefault(text.id if text.fingerprint in answered else text.fingerprint, text)
    return list(agreed.values())


def tally(state: CollectionState, filled: Mapping[int, Filled]) -> dict[str, int]:
    """The texts by the source of their answer, and those that need review."""
    found = Counter("needs_review" if one.needs_review else one.source for one in filled.values())
    found["person"] += len(state.texts) - len(filled)
    return {name: found[name] for name in ("person", "index", "model", "needs_review")}


def summary(counts: Mapping[str, int]) -> str:
    return (
        f"Of {count(sum(counts.values()), 'text')}, people coded {counts['person']:,}, the index "
        f"{counts['index']:,} and the model {counts['model']:,}. Left for review: {counts['needs_review']:,}."
    )
