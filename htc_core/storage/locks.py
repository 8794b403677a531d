"""File locks, which tell whether a process still lives."""

from pathlib import Path

from filelock import FileLock, Timeout


def is_held(lock: Path) -> bool:
    """Whether a living process holds the lock. The system frees it however the process ends."""
    if not lock.exists():
        return False
    try:
        with FileLock(lock, timeout=0.05, poll_interval=0.01):  # another look may hold it for a moment
            return False
    except Timeout:
        return True
    except OSError:  # a read-only folder
        return False
