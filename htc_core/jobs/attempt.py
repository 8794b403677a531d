"""Carrying any job out in this process, so that its status says how it ended."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from htc_core.domain.errors import EncoderError, Stopped, UserError, first_line
from htc_core.jobs.job import Job
from htc_core.jobs.live_status import LiveStatus
from htc_core.storage import atomic

_RESERVE = f".reserve{atomic.PARTIAL}"  # room for the last status, should the disk fill up


@contextmanager
def attempt(live: LiveStatus) -> Iterator[None]:
    """For a job whose lock this process holds. It ends as finished, interrupted or failed."""
    job, signals = live.job, list[int]()
    job.tidy()
    try:
        with atomic.writing(job.folder):
            (job.folder / _RESERVE).write_bytes(os.urandom(65536))
        with _signals_ask_to_stop(job, signals):
            live.set(state="queued")
            yield
        live.set(state="finished", progress=1.0, seconds_left=0.0, detail="")
    except (Stopped, KeyboardInterrupt) as stop:
        live.set(state="interrupted", message="Stopped on request.", seconds_left=None)
        if isinstance(stop, Stopped):
            stop.by_signal |= bool(signals)
        raise
    except Exception as error:
        failure = _explain(error, job)
        job.tidy()
        message = failure.message if failure else f"An unexpected error stopped it: {first_line(error)}."
        with suppress(OSError):
            live.set(state="failed", message=message, encoder_failed=isinstance(error, EncoderError))
        if failure is None or failure is error:
            raise
        raise failure from error
    finally:
        job.tidy()


def _explain(error: Exception, job: Job) -> UserError | None:
    """The error in words that say what to do; None for a fault of ours."""
    if atomic.is_disk_full(error):
        return UserError(
            f"The disk that holds the run {job.name!r} is full. Free some space, then resume it."
        )
    if isinstance(error, UserError):
        return error
    if "torch" in sys.modules:
        from htc_core.encoders.devices import is_out_of_memory

        if is_out_of_memory(error):
            return UserError(
                "Memory ran out. Train again with a smaller batch size, maximum length or encoder."
            )
    return None


@contextmanager
def _signals_ask_to_stop(job: Job, heard: list[int]) -> Iterator[None]:
    """The first Ctrl-C or SIGTERM stops at a checkpoint; the second stops at once."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def handle(number: int, _: object) -> None:
        if job.stop_requested:
            raise KeyboardInterrupt
        heard.append(number)
        job.request_stop()

    previous = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
