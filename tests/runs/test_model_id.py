import shutil

import pytest

from htc_core import UserError
from htc_core.runs import layout
from htc_core.runs.model_id import require_whole, write_card
from htc_core.runs.run import Run
from htc_core.runs.tasks import file_tasks, find_task
from htc_core.services import background
from htc_core.services.inspect.classify import ClassifyRequest
from tests.promises.stored import files


def test_the_id_outlasts_a_copy_and_changes_with_the_weights_of_the_same_epoch(run, ablated, tmp_path):
    before = run.model_id
    assert Run(shutil.copytree(run.folder, tmp_path / "copy", copy_function=shutil.copy)).model_id == before
    require_whole(run, card := run.model_card())
    shutil.copy(ablated(None).model_folder / layout.WEIGHTS, run.model_folder)
    with pytest.raises(UserError, match=r"its weights\.safetensors is not this model's"):
        require_whole(run, card)
    write_card(run, run.model_folder, card, finished=True)
    assert run.model_id not in (before, None)


def test_results_belong_to_the_model_that_gave_them(run, workspace, data_file, monkeypatch):
    monkeypatch.setattr(background, "launch", lambda task, home, prepare: prepare())
    background.start(task := background.task_for(run, ClassifyRequest(source=data_file)), workspace)
    assert [found.key for found in file_tasks(run, "predict")] == [find_task(run, task.key).key] == [task.key]
    write_card(run, run.model_folder, run.model_card().model_copy(update={"dev": None}))
    assert file_tasks(run, "predict") == [] and find_task(run, task.key) is None


def test_a_property_moves_no_file_and_opening_finishes_a_replacement(run, ablated):
    other = ablated(None)
    shutil.copytree(other.folder, run.folder / layout.INCOMING)
    before = files(run.folder)
    assert run.exists and run.manifest and run.has_model and run.model_id != other.model_id
    assert files(run.folder) == before
    assert Run.open(run.folder).model_id == other.model_id
