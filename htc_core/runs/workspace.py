"""The workspace: the folder of runs that the dashboard lists."""

import itertools
import os
import re
from contextlib import suppress
from pathlib import Path

import platformdirs

from htc_core.domain.errors import UserError
from htc_core.domain.messages import action
from htc_core.runs import layout
from htc_core.runs.run import Run
from htc_core.storage import atomic
from htc_core.storage.system import is_device_name

_NAME = re.compile(r"\w([\w .()+-]{0,78}[\w)])?")


def safe_name(text: str) -> str:
    """A file's or a run's name that cannot lead out of its folder."""
    name = re.sub(r"[^\w.()+-]+", "-", text)[-70:].strip(".()+-") or "data"
    return f"data-{name}" if is_device_name(name) else name


def require_name(name: str, kind: str, place: Path) -> None:
    """`place` is where one of that name lies. One that is there already keeps its name."""
    if not _NAME.fullmatch(name):
        raise UserError(
            f"{name!r} cannot be a {kind}'s name. Use up to 80 letters, digits, spaces, dots and hyphens, "
            "beginning and ending with a letter or digit."
        )
    if is_device_name(name) and not (place.is_dir() or place.is_file()):
        raise UserError(
            f"{name!r} cannot be a {kind}'s name, as Windows keeps it for a device. Choose another."
        )


class Workspace:
    def __init__(self, home: Path | None = None, read_only: bool = False) -> None:
        chosen = home or os.environ.get("HTC_HOME") or platformdirs.user_data_dir("htc-lens", appauthor=False)
        self.home = Path(chosen).expanduser().resolve()
        self.read_only = read_only

    def require_writable(self) -> None:
        if self.read_only:
            raise UserError("This dashboard is read-only, so it cannot start or change anything.")

    def run_folder(self, name: str) -> Path:
        require_name(name, "run", self.home / name)
        return self.home / name

    def free_name(self, wanted: str) -> str:
        stem = wanted if _NAME.fullmatch(wanted) and not is_device_name(wanted) else safe_name(wanted)
        names = itertools.chain([stem], (f"{stem[:74]}-{number}" for number in itertools.count(2)))
        return next(name for name in names if not (self.home / name).exists())

    def runs(self) -> list[Run]:
        """Newest first. Damaged ones are among them, and raise when they are read."""
        found = []
        for folder in self.home.glob("[!.]*/"):
            with suppress(UserError):  # then it shows as damaged
                Run.open(folder)
            try:
                found.append(((folder / layout.MANIFEST).stat().st_mtime, folder))
            except OSError:
                if (folder / layout.MODEL).is_dir():
                    found.append((0.0, folder))
        return [Run(folder) for _, folder in sorted(found, reverse=True)]

    def find(self, run: str | Path) -> Run:
        """By a folder's path, or by its name in the workspace."""
        for folder in (Path(run).expanduser(), *(self.home / str(run),) * bool(_NAME.fullmatch(str(run)))):
            if (found := Run.open(folder)).exists:
                return found
        names = ", ".join(other.name for other in self.runs()[:10])
        raise UserError(
            f"There is no run {str(run)!r}. Give the path of a run folder, which holds {layout.MANIFEST}"
            + (f", or one of these names: {names}." if names else f", or train one with {action('train')}.")
        )

    def queue_folder(self) -> Path:
        return self.own_folder("queue")

    def own_folder(self, name: str) -> Path:
        """A folder for the workspace's own use. Its name begins with a dot, as no run's can."""
        folder = self.home / f".{name}"
        with atomic.writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        return folder
