"""Handing out the example files, which a wheel keeps inside the package."""

from pathlib import Path

from htc_core.domain.errors import UserError, some
from htc_core.domain.progress import Listener
from htc_core.domain.resources import EXAMPLES
from htc_core.storage import atomic

_FILES = ("README.md", "tree.csv", "tickets.csv", "inbox.csv", "answers.csv")


def copy_examples(folder: Path, listener: Listener) -> list[Path]:
    """The files in `folder`. One that is there already stays as it is."""
    if folder.is_file():
        raise UserError(f"{folder} is a file. Name a folder to put the examples in.")
    changed = []
    with atomic.writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name in _FILES:
            target, content = folder / name, (EXAMPLES / name).read_bytes()
            if not target.exists():
                with atomic.replacing(target) as temporary:
                    temporary.write_bytes(content)
            elif not target.is_file() or target.read_bytes() != content:
                changed.append(name)
    if changed:
        listener.warn(
            f"Kept your own {some(changed, len(_FILES))} in {folder}. "
            "To get every example as it came, name a new folder."
        )
    return [folder / name for name in _FILES]
