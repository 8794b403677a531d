"""What the commands print. Users' text never reaches the terminal as anything that it would obey."""

import sys
import time
from collections.abc import Iterable
from typing import Any, Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
from rich.table import Table
from rich.text import Text

from htc_core.domain.errors import printable
from htc_core.domain.messages import for_terminal
from htc_core.domain.progress import Listener
from htc_core.jobs.status import duration
from htc_core.storage import atomic

TABLE_COLUMNS = 100
_LOG_SECONDS = 30


def say(text: str) -> None:
    print(printable(for_terminal(text)), file=sys.stderr, flush=True)


def _write(pieces: Iterable[str]) -> None:
    with atomic.writing("Standard output"):
        sys.stdout.writelines(pieces)
        sys.stdout.flush()


def print_text(*lines: object) -> None:
    _write(f"{printable(for_terminal(str(line)))}\n" for line in lines)


def print_json(*values: dict[str, Any]) -> None:
    print_json_lines(values)


def print_json_lines(values: Iterable[dict[str, Any]]) -> None:
    _write(map(atomic.json_line, values))


def print_table(rows: list[list[str]]) -> None:
    """Long cells wrap."""
    table = Table(box=None, show_header=False, pad_edge=False)
    for _ in rows[0]:
        table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    lines = Console(width=TABLE_COLUMNS).render_lines(table, pad=False)
    print_text("", *("".join(segment.text for segment in line).rstrip() for line in lines))


class Terminal(Listener):
    """Warnings, and a bar where standard error is a terminal.

    Elsewhere, `log` gives a line for each activity and for every half minute.
    """

    def __init__(self, log: bool = False, bar: bool = True) -> None:
        console = Console(stderr=True)
        self._bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TextColumn("{task.fields[left]}"),
            console=console,
            transient=True,
            redirect_stdout=False,
            disable=not (bar and console.is_terminal),
        )
        self._line = self._bar.add_task("Starting", total=1.0, left="")
        self._log, self._logged = log and self._bar.disable, ("", 0.0)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def report(self, activity: str, share: float, seconds_left: float | None = None) -> None:
        left = f"about {duration(seconds_left)} left" if seconds_left else ""
        if not self._bar.disable:
            self._bar.update(self._line, description=printable(activity), completed=share, left=left)
        elif self._log and (activity != self._logged[0] or time.monotonic() - self._logged[1] > _LOG_SECONDS):
            say(f"{share:4.0%} {activity}" + (f", {left}" if left else ""))
            self._logged = (activity, time.monotonic())

    def note(self, text: str) -> None:
        say(text)

    def warn(self, *texts: str) -> None:
        for text in texts:
            say(f"Warning: {text}")
