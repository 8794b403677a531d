"""A use case as a task: a stored request, which a process of its own turns into a stored result."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from htc_core.domain.progress import Listener
from htc_core.jobs.attempt import attempt
from htc_core.jobs.launcher import launch
from htc_core.jobs.live_status import LiveStatus
from htc_core.jobs.queue import turn
from htc_core.jobs.status import Status
from htc_core.runs import layout
from htc_core.runs.run import Run
from htc_core.runs.tasks import Order, Task, TaskKind
from htc_core.runs.workspace import Workspace
from htc_core.services.inspect import classify, evaluate, faithfulness
from htc_core.services.inspect.requirement import depth_curves
from htc_core.services.open_run import OpenRun
from htc_core.services.requests import Request
from htc_core.services.train import ablate, doctor
from htc_core.storage import atomic


class UseCase(NamedTuple):
    request: type[Request]
    work: Callable[[Task, Any, Listener], object]  # leaves its result in the task's folder, or in the run
    queues: bool = True  # among the tasks, and never behind hours of training


def _evaluate(task: Task, request: evaluate.EvaluateRequest, listener: Listener) -> None:
    predicted = evaluate.predict_labelled(OpenRun(task.open_run()), request, listener)
    if request.source:
        predicted.save(task.folder)


def _classify(task: Task, request: classify.ClassifyRequest, listener: Listener) -> None:
    rows = classify.classify(model := OpenRun(task.open_run()), request, listener)
    atomic.write_lines(task.folder / layout.PREDICTIONS, (row.to_stored() for row in rows))
    depth_curves(model)  # or the page would have to load the model for them


def _doctor(task: Task, request: doctor.DoctorRequest, listener: Listener) -> None:
    task.write_record(task.folder / layout.RESULT, doctor.doctor(request, listener))


USE_CASES: dict[TaskKind, UseCase] = {
    "predict": UseCase(classify.ClassifyRequest, _classify),
    "evaluate": UseCase(evaluate.EvaluateRequest, _evaluate),
    "faithfulness": UseCase(
        faithfulness.FaithfulnessRequest,
        lambda task, *rest: faithfulness.measure_faithfulness(OpenRun(task.open_run()), *rest),
    ),
    "ablate": UseCase(
        ablate.AblateRequest, lambda task, *rest: ablate.ablate(task.open_run(), *rest), queues=False
    ),
    "doctor": UseCase(doctor.DoctorRequest, _doctor, queues=False),
}


def task_for(owner: Run | Workspace, request: Request) -> Task:
    command = next(name for name, case in USE_CASES.items() if isinstance(request, case.request))
    stored = request.model_dump(mode="json", exclude_defaults=True)
    order = Order(command=command, request=stored, source=Path(stored.get("source", "")).name)
    if isinstance(owner, Workspace):
        return Task.within(owner.home / f".{layout.TASKS}", order)
    return Task.within(owner.folder / layout.TASKS, order.model_copy(update={"model": owner.model_card().id}))


def start(task: Task, workspace: Workspace) -> None:
    """Returns once it is queued. One that is under way is left alone, and one that has ended runs again."""

    def prepare() -> bool:
        if task.working:
            return False
        task.write_record(task.folder / layout.ORDER, order)
        task.write_status(Status())
        return True

    workspace.require_writable()
    if task.order.model:
        task.open_run().require_present()
    order = task.order
    with atomic.writing(task.folder):
        task.folder.mkdir(parents=True, exist_ok=True)
    launch(task, workspace.home, prepare)


def carry_out(task: Task) -> None:
    live = LiveStatus(task)
    with task.locked(), attempt(live):
        case = USE_CASES[task.order.command]
        with turn(Workspace().queue_folder(), f"a job of {task.name}", ["tasks"] * case.queues, live.waiting):
            live.set(state="training", phase="task", detail="Loading")
            case.work(task, case.request.model_validate(task.order.request), live)
