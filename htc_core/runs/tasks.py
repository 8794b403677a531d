"""Jobs other than training, such as classifying a file. Each has a folder, inside its run's if it has one."""

import hashlib
import json
import re
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from htc_core.jobs.job import Job
from htc_core.runs import layout
from htc_core.runs.migrations import upgrade_order
from htc_core.runs.run import Run

TaskKind = Literal["faithfulness", "evaluate", "predict", "ablate", "doctor"]


class Order(BaseModel):
    command: TaskKind
    request: dict[str, Any] = {}
    source: str = ""  # the name of the file that it reads

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:12]


def _epoch(run: Run) -> str:
    """A run that trains on gets a better model, and the earlier one's tasks must not pass for its own."""
    return f"epoch{run.model_card().epoch}"


class Task(Job):
    def __init__(self, folder: Path, order: Order | None = None) -> None:
        self.key, self.run = folder.name, Run(folder.parents[1])
        super().__init__(folder, self.run.name)
        if order:
            self.order = order

    @classmethod
    def of(cls, run: Run, order: Order) -> "Task":
        """The same order always gives the same task, so asking twice starts nothing twice."""
        return cls(run.folder / layout.TASKS / f"{order.command}-{_epoch(run)}-{order.digest}", order)

    @cached_property
    def order(self) -> Order:
        with self.reading(f"{layout.TASKS}/{self.key}"):
            return Order.model_validate(upgrade_order(json.loads((self.folder / layout.ORDER).read_bytes())))

    @property
    def started(self) -> bool:
        return self.status_file.exists()

    @property
    def finished(self) -> bool:
        return self.started and self.status().state == "finished"


def find_task(run: Run, key: str) -> Task | None:
    if not re.fullmatch(rf"[a-z]+-{_epoch(run)}-[0-9a-f]+", key):
        return None
    task = Task(run.folder / layout.TASKS / key)
    return task if task.started else None


def tasks_of(run: Run, command: TaskKind) -> list[Task]:
    """Newest first."""
    orders = (run.folder / layout.TASKS).glob(f"{command}-{_epoch(run)}-*/{layout.ORDER}")
    tasks = [Task(file.parent) for file in sorted(orders, key=lambda file: -file.stat().st_mtime)]
    return [task for task in tasks if task.started]


def file_tasks(run: Run, command: TaskKind) -> list[Task]:
    return [task for task in tasks_of(run, command) if task.order.source]
