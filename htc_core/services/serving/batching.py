"""Working on many callers' texts together. Those that arrive during one batch make the next."""

import threading
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from htc_core.domain.progress import Listener
from htc_core.services.open_run import OpenRun
from htc_core.services.serving.followed_run import Unavailable

Result = TypeVar("Result")
BatchKey = TypeVar("BatchKey", bound=Hashable)

_BATCH_TEXTS = 256
_BATCH_CHARACTERS = 60_000
_TEXT_CHARACTERS = 2000  # a longer text takes up several places in the queue


class BatchResults(NamedTuple, Generic[Result]):
    model: OpenRun  # the one that gave them all
    results: list[Result]
    warnings: list[str]


class _Warnings(Listener):
    def __init__(self) -> None:
        self.texts: list[str] = []

    def warn(self, *texts: str) -> None:
        self.texts += texts


@dataclass(eq=False)
class _Order:
    task: Any
    texts: Sequence[str]
    places: int
    future: Future[BatchResults[Any]] = field(default_factory=Future)
    model: OpenRun | None = None  # once it has begun
    results: list[Any] = field(default_factory=list)

    def next_texts(self) -> list[str]:
        """A batch's worth at most, so that a long request takes turns with the others."""
        taken, characters = [], 0
        for text in self.texts[len(self.results) : len(self.results) + _BATCH_TEXTS]:
            taken.append(text)
            if (characters := characters + len(text)) >= _BATCH_CHARACTERS:
                break
        return taken


class Batcher(Generic[BatchKey]):
    """`work` gives one result for each text. Requests share a batch where their tasks are equal."""

    def __init__(
        self,
        model: Callable[[], OpenRun],
        work: Callable[[OpenRun, list[str], BatchKey, Listener], list[Any]],
        places: int,
    ) -> None:
        self._model, self._work, self._places = model, work, places
        self._waiting: deque[_Order] = deque()
        self._taken = 0  # places
        self._lock = threading.Lock()
        self._thread = ThreadPoolExecutor(1, "htc-batch")

    def submit(self, texts: Sequence[str], task: BatchKey) -> Future[BatchResults[Any]]:
        """A request that is larger than the whole queue gets in when that is empty."""
        order = _Order(task, texts, max(1, sum(1 + len(text) // _TEXT_CHARACTERS for text in texts)))
        order.future.set_running_or_notify_cancel()
        with self._lock:
            if self._taken and self._taken + order.places > self._places:
                raise Unavailable("Too many texts are waiting. Try again in a moment.")
            self._taken += order.places
        self._enqueue(order)
        return order.future

    def _enqueue(self, order: _Order) -> None:
        with self._lock:
            self._waiting.append(order)
        self._thread.submit(self._take_turn)

    def _take_turn(self) -> None:
        """There is a turn for each order, and most find that an earlier one has taken theirs along."""
        batch: dict[_Order, list[str]] = {}
        with self._lock:
            if not self._waiting:
                return
            first, others, size, characters = self._waiting[0], deque[_Order](), 0, 0
            for order in self._waiting:
                full = size >= _BATCH_TEXTS or characters >= _BATCH_CHARACTERS
                if order is first or (not full and order.model is first.model and order.task == first.task):
                    batch[order] = texts = order.next_texts()
                    size, characters = size + len(texts), characters + sum(map(len, texts))
                else:
                    others.append(order)
            self._waiting = others
        self._answer(batch)

    def _answer(self, batch: dict[_Order, list[str]]) -> None:
        first, warnings = next(iter(batch)), _Warnings()
        try:
            model = first.model or self._model()
            results = self._work(model, [t for texts in batch.values() for t in texts], first.task, warnings)
        except Exception as error:
            if len(batch) == 1:
                self._release(first).set_exception(error)
            else:  # one caller's text must not fail another's
                for order, texts in batch.items():
                    self._answer({order: texts})
            return
        start = 0
        for order, texts in batch.items():
            order.model = model
            order.results += results[start : (start := start + len(texts))]
            if len(order.results) < len(order.texts):
                self._enqueue(order)
            else:
                self._release(order).set_result(BatchResults(model, order.results, warnings.texts))

    def _release(self, order: _Order) -> Future[BatchResults[Any]]:
        with self._lock:
            self._taken -= order.places
        return order.future
