"""Jobs on a trained run, such as classifying a file. Each has a folder inside the run's."""

import hashlib
import re
from functools import cached_property
from typing import Literal

from pydantic import BaseModel

from htc_core.runs.folder import TASKS, Run
from htc_core.runs.job import Job

Command = Literal["faithfulness", "evaluate", "predict", "review", "ablate"]
ORDER = "task.json"


class Order(BaseModel):
    command: Command
    arguments: list[str] = []  # what follows `htc COMMAND RUN`
    source: str = ""  # the name of the file that it reads


def _model_mark(run: Run) -> str:
    """A run that trains on gets a better model, and the earlier one's tasks must not pass for its own."""
    return f"epoch{run.model_card().epoch}"


class Task(Job):
    def __init__(self, run: Run, key: str) -> None:
        super().__init__(run.folder / TASKS / key, run.name)
        self.run, self.key = run, key

    @classmethod
    def of(cls, run: Run, order: Order) -> "Task":
        """The same order always gives the same task, so asking twice starts nothing twice."""
        digest = hashlib.sha256(order.model_dump_json().encode()).hexdigest()[:12]
        task = cls(run, f"{order.command}-{_model_mark(run)}-{digest}")
        task.order = order
        return task

    @cached_property
    def order(self) -> Order:
        with self.reading(f"{TASKS}/{self.key}"):
            return Order.model_validate_json((self.folder / ORDER).read_bytes())

    @property
    def started(self) -> bool:
        return self.status_file.exists()

    @property
    def finished(self) -> bool:
        return self.started and self.status().state == "finished"


def find_task(run: Run, key: str) -> Task | None:
    task = Task(run, key)
    return task if re.fullmatch(rf"[a-z]+-{_model_mark(run)}-[0-9a-f]+", key) and task.started else None


def tasks_of(run: Run, command: Command) -> list[Task]:
    """Newest first."""
    orders = (run.folder / TASKS).glob(f"{command}-{_model_mark(run)}-*/{ORDER}")
    tasks = [Task(run, file.parent.name) for file in sorted(orders, key=lambda file: -file.stat().st_mtime)]
    return [task for task in tasks if task.started]


def file_tasks(run: Run, command: Command) -> list[Task]:
    return [task for task in tasks_of(run, command) if task.order.source]
