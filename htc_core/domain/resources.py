"""Where the dashboard's files and the examples lie: inside the package in a wheel, else in the repository."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
ASSETS = APP_FOLDER / "assets"
EXAMPLES = APP_FOLDER / "examples"
