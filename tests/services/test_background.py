import io
import zipfile

import pytest

from htc_core import UserError
from htc_core.evaluation.predicted_documents import saved_predictions
from htc_core.jobs.queue import turn
from htc_core.runs.archive import export_run
from htc_core.runs.tasks import file_tasks
from htc_core.services import background, manage
from htc_core.services.inspect.classify import ClassifyRequest
from htc_core.services.inspect.evaluate import EvaluateRequest
from tests.support import wait_until


def ended(task):
    wait_until(lambda: not task.status().active and not task.busy)
    return task.status()


def test_a_task_queues_stops_and_starts_again(run, workspace, data_file):
    task = background.task_for(run, EvaluateRequest(source=data_file))
    with turn(workspace.queue_folder(), "another", ["tasks"], print):
        background.start(task, workspace)
        background.start(task, workspace)
        wait_until(lambda: task.status().detail == "after another")
        with pytest.raises(UserError, match="A job is using"):
            manage.delete(run, workspace)
        task.request_stop()
        assert ended(task).state == "interrupted"
    background.start(task, workspace)
    assert ended(task).state == "finished"
    sample = saved_predictions(run, task.folder)
    assert len(sample.documents) == len(sample.baseline) == 120 and sample.is_right(0)
    assert [found.key for found in file_tasks(run, "evaluate")] == [task.key]

    export_run(run, content := io.BytesIO())
    assert not any("tasks" in name for name in zipfile.ZipFile(content).namelist())


def test_a_mistake_ends_the_task_with_its_message(run, workspace, tmp_path):
    task = background.task_for(run, ClassifyRequest(source=tmp_path / "gone.csv"))
    background.start(task, workspace)
    assert ended(task).state == "failed" and "There is no file" in task.status().message
