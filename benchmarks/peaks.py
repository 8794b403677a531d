"""Measuring a piece of work in a process of its own, so that the peak memory is its own too."""

import resource
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any, TypeVar

Result = TypeVar("Result")


def peak_megabytes(whose: int = resource.RUSAGE_SELF) -> float:
    return resource.getrusage(whose).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def alone(work: Callable[..., Result], *arguments: Any) -> Result:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def _command_peak(arguments: list[str]) -> float:
    subprocess.run([sys.executable, "-m", "htc_core", *arguments], check=True, stdout=sys.stderr)
    return peak_megabytes(resource.RUSAGE_CHILDREN)


def htc(*arguments: object) -> float:
    """Run the command, and return its peak megabytes."""
    return alone(_command_peak, [str(argument) for argument in arguments])
