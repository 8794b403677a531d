"""Settings of the whole process, which may be a user's program. We change them only for a time."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

import torch


def among_threads(change: Callable[[], Iterator[None]]) -> Callable[[], AbstractContextManager[None]]:
    """Like `contextmanager`, but the first thread in makes the change, and the last one out undoes it."""
    lock, undo, inside = threading.Lock(), ExitStack(), 0

    @contextmanager
    def changed() -> Iterator[None]:
        nonlocal inside
        with lock:
            if not inside:
                undo.enter_context(contextmanager(change)())
            inside += 1
        try:
            yield
        finally:
            with lock:
                inside -= 1
                if not inside:
                    undo.close()

    return changed


def _gpu_in_use() -> str | None:
    return "cuda" if torch.cuda.is_initialized() else "mps" if torch.backends.mps.is_available() else None


def seed_generators(seed: int) -> None:
    """Of the CPU and the current GPU. `torch.manual_seed` would also seed the cards that we do not use."""
    torch.default_generator.manual_seed(seed)
    if gpu := _gpu_in_use():
        torch.get_device_module(gpu).manual_seed(seed)


def keeping_random_state() -> AbstractContextManager[None]:
    """Of the CPU and the current GPU."""
    gpu = _gpu_in_use()
    return torch.random.fork_rng([gpu] if gpu else [], device_type=gpu or "cpu")
