"""Comparing two runs."""

from htc_core.domain.progress import Listener
from htc_core.evaluation import comparison
from htc_core.runs.run import Run


def compare(run: Run, other: Run, listener: Listener) -> comparison.Comparison:
    result = comparison.compare(run, other)
    listener.warn(*result.warnings)
    return result
