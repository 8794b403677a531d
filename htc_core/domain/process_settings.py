"""Settings of the whole process, which may be a user's program. We change them only for a time."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager


def among_threads(change: Callable[[], Iterator[None]]) -> Callable[[], AbstractContextManager[None]]:
    """Like `contextmanager`, but the first thread in makes the change, and the last one out undoes it."""
    # The lock is reentrant, as a generator that was left inside may be collected at any moment.
    lock, undo, inside = threading.RLock(), ExitStack(), 0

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
