"""Jobs other than training, such as classifying a file. Each has a folder, inside its run's if it has one."""

import hashlib
import json
import re
from collections.abc import Iterable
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
    model: str = ""  # the id of the model that it is for. The doctor's is for none.

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:12]


class Task(Job):
    def __init__(self, folder: Path, order: Order | None = None) -> None:
        super().__init__(folder, folder.parents[1].name)
        self.key = folder.name
        if order:
            self.order = order

    @classmethod
    def within(cls, tasks: Path, order: Order) -> "Task":
        """The same order always gives the same task, so asking twice starts nothing twice."""
        return cls(tasks / f"{order.command}-{order.digest}", order)

    def open_run(self) -> Run:
        """For a task whose order is for a model."""
        return Run.open(self.folder.parents[1])

    @cached_property
    def order(self) -> Order:
        with self.reading(f"{layout.TASKS}/{self.key}"):
            return Order.model_validate(
                upgrade_order(json.loads((self.folder / layout.ORDER).read_bytes()), self.folder)
            )

    @property
    def started(self) -> bool:
        return self.status_file.exists()

    @property
    def finished(self) -> bool:
        return self.started and self.status().state == "finished"


def _of_model(run: Run, folders: Iterable[Path]) -> list[Task]:
    """A run that trains on gets a better model, and the earlier one's tasks must not pass for its own."""
    model = run.model_id
    return [task for task in map(Task, folders) if task.started and task.order.model == model]


def find_task(run: Run, key: str) -> Task | None:
    named = [run.folder / layout.TASKS / key] if re.fullmatch(r"[a-z0-9-]+", key) else []
    return next(iter(_of_model(run, named)), None)


def tasks_of(run: Run, command: TaskKind) -> list[Task]:
    """Newest first."""
    orders = (run.folder / layout.TASKS).glob(f"{command}-*/{layout.ORDER}")
    return _of_model(run, (file.parent for file in sorted(orders, key=lambda file: -file.stat().st_mtime)))


def file_tasks(run: Run, command: TaskKind) -> list[Task]:
    return [task for task in tasks_of(run, command) if task.order.source]
