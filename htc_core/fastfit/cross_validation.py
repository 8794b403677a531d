"""Predicting each document by a fit that has not seen it."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from htc_core.datasets.splits import folds
from htc_core.domain.documents import Document
from htc_core.domain.progress import Tick, no_tick, part

Result = TypeVar("Result")


def out_of_fold(
    documents: Sequence[Document],
    predict: Callable[[list[int], list[int], Tick], Iterable[Result]],
    seed: int = 0,
    tick: Tick = no_tick,
) -> list[Result]:
    """One result for each document, in order.

    `predict` is given the positions to learn from, which may be none, and those to predict.
    """
    rounds, results = folds(documents, seed), dict[int, Result]()
    for done, (seen, unseen) in enumerate(rounds):
        stage = part(tick, done / len(rounds), (done + 1) / len(rounds))
        stage(0)
        results.update(zip(unseen, predict(seen, unseen, stage), strict=True))
    return [results[position] for position in range(len(documents))]
