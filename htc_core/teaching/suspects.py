"""Labels that are likely wrong, going by fits that have not seen their texts."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from htc_core.collection.state import Text
from htc_core.domain.progress import Tick, no_tick
from htc_core.domain.taxonomy import with_ancestors
from htc_core.fastfit.cross_validation import out_of_fold

if TYPE_CHECKING:
    from htc_core.teaching.fitted_collection import FittedCollection
    from htc_core.teaching.fitted_model import FittedModel


class DoubtedText(NamedTuple):
    text: Text
    doubt: float  # the judge's probability for its own answer, over that and the given label's together
    judge: "FittedModel"


def doubted_texts(fitted: "FittedCollection", tick: Tick = no_tick) -> list[DoubtedText]:
    """Those that the judge would label otherwise, most doubted first, unless a person has looked again."""
    state, index = fitted.state, fitted.fit.taxonomy.index
    numbers, examples = list(fitted.examples), list(fitted.examples.values())

    def judged(seen: list[int], unseen: list[int], stage: Tick) -> Iterator[DoubtedText | None]:
        judge = fitted.fit.with_examples([examples[i] for i in seen], stage)
        decoded = judge.decoded([examples[i].text for i in unseen])
        rows = (row for some in decoded for row in zip(some.probabilities, some.paths, strict=True))
        for i, (probabilities, answer) in zip(unseen, rows, strict=True):
            given = examples[i].labels
            if with_ancestors(answer) == with_ancestors(given) or numbers[i] in state.reviewed:
                yield None
            else:
                theirs = float(probabilities[[*map(index, answer)]].max())
                ours = float(probabilities[[*map(index, given)]].min())
                yield DoubtedText(state.texts[numbers[i]], theirs / max(theirs + ours, 1e-30), judge)

    found = filter(None, out_of_fold(examples, judged, tick=tick))
    return sorted(found, key=lambda one: (-one.doubt, one.text.id))
