"""The example files in Python: the mirror of `htc examples`."""

from pathlib import Path

from htc_core.api.reporting import WARN
from htc_core.services import examples


def copy_examples(folder: str | Path = "examples") -> list[Path]:
    """Copy the tutorial's files into `folder`, and return them. A file that is there is never replaced."""
    return examples.copy_examples(Path(folder), WARN)
