"""A batch for each CPU core. That is faster than every core sharing each of a small model's operations."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")
_STARTING = threading.Lock()

# A forked worker has none of its parent's threads, and would wait for them for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


@cache
def _workers(cores: int) -> ThreadPoolExecutor:
    """Threads in which torch uses one core."""
    together = threading.Barrier(cores)

    def start(_: int) -> None:
        torch.get_num_threads()  # the first use sets a thread's count, and would undo the next line
        torch.set_num_threads(1)
        together.wait()

    pool = ThreadPoolExecutor(cores, "htc-core")
    list(pool.map(start, range(cores)))
    torch.set_num_threads(cores)  # threads that start later take the count that was set last
    return pool


def on_each_core(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`. Only with OpenMP does each thread have a count of its own."""
    with _STARTING:
        cores = torch.get_num_threads()
        if cores == 1 or "backend: OpenMP" not in torch.__config__.parallel_info():
            return map(work, items)
        pool = _workers(cores)
    return pool.map(work, items)
