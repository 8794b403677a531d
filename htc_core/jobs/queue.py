"""One job at a time on each device, first come, first served.

Each job holds the lock on a numbered ticket. A ticket whose lock is free belongs to a job that has ended,
however it ended, so the queue needs no server and no cleaning up.
"""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from htc_core.storage.locks import is_held

_POLL_SECONDS = 0.5


@contextmanager
def turn(folder: Path, name: str, devices: list[str], waiting: Callable[[str], None]) -> Iterator[None]:
    """Wait for the devices. Meanwhile `waiting` is told the name of the job ahead, and may raise."""
    guard = FileLock(folder / "guard")
    with guard:
        number = max(_living(folder), default=0) + 1
        (folder / f"{number}.json").write_text(json.dumps({"name": name, "devices": devices}))
        lock = FileLock(folder / f"{number}.lock")
        lock.acquire()
    try:
        while True:
            with guard:
                tickets = _living(folder)
            ahead = [n for n, (_, wanted) in tickets.items() if n < number and set(wanted) & set(devices)]
            if not ahead:
                break
            waiting(tickets[max(ahead)][0])
            time.sleep(_POLL_SECONDS)
        yield
    finally:
        lock.release()


def _living(folder: Path) -> dict[int, tuple[str, list[str]]]:
    tickets = {}
    for file in folder.glob("*.json"):
        if is_held(file.with_suffix(".lock")):
            ticket = json.loads(file.read_text())
            tickets[int(file.stem)] = (ticket["name"], ticket["devices"])
        else:
            with suppress(OSError):
                file.unlink()
                file.with_suffix(".lock").unlink()
    return tickets
