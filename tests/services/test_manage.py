import io
import os
import shutil
import time
import zipfile

import pytest

from htc_core import UserError
from htc_core.jobs.status import Status
from htc_core.runs import archive, layout
from htc_core.runs.leftovers import clear_leftovers
from htc_core.runs.workspace import Workspace
from htc_core.services import background, manage, uploads
from htc_core.services.inspect.classify import ClassifyRequest
from htc_core.services.train import training
from htc_core.services.train.planning import TrainRequest


@pytest.mark.parametrize(
    "action",
    [
        lambda run, workspace: manage.delete(run, workspace),
        lambda run, workspace: manage.rename(run, "other", workspace),
        lambda run, workspace: manage.stop(run.job, workspace),
        lambda run, workspace: training.start_again(run, workspace),
        lambda run, workspace: archive.export_run(run, io.BytesIO()),
    ],
)
def test_a_run_that_was_deleted_elsewhere_says_so_and_stays_gone(run, workspace, action):
    shutil.rmtree(run.folder)
    with pytest.raises(UserError, match="has been deleted or renamed"):
        action(run, workspace)
    assert list(workspace.home.iterdir()) == []


def test_a_read_only_workspace_changes_nothing(run, workspace, data_file):
    shown, task = Workspace(read_only=True), background.task_for(run, ClassifyRequest(source=data_file))
    before = sorted(workspace.home.rglob("*"))
    for action in (
        lambda: manage.delete(run, shown),
        lambda: manage.rename(run, "other", shown),
        lambda: manage.stop(run.job, shown),
        lambda: uploads.store_upload("a.csv", b"x", shown),
        lambda: manage.import_run(io.BytesIO(), "a.zip", shown),
        lambda: manage.remove_results(task, shown),
        lambda: background.start(task, shown),
        lambda: training.start(TrainRequest(data=data_file), "other", shown),
        lambda: training.start_again(run, shown),
    ):
        with pytest.raises(UserError, match="read-only"):
            action()
    assert sorted(workspace.home.rglob("*")) == before


def test_an_imported_run_keeps_the_spaces_in_its_name(run, workspace):
    run = manage.rename(run, "Tickets of March (v2)", workspace)
    archive.export_run(run, content := io.BytesIO())
    manage.delete(run, workspace)
    assert manage.import_run(content, "x.zip", workspace).name == "Tickets of March (v2)"


@pytest.mark.parametrize(
    ("name", "kept", "words"),
    [
        ("model/weights.safetensors", None, "has no model/weights.safetensors"),
        ("model/encoder/model.safetensors", None, "has no model/encoder/model.safetensors"),
        ("model/", None, "lacks part of the model"),
        ("model/weights.safetensors", 5000, "damaged"),
    ],
)
def test_a_zip_without_whole_weights_is_refused(run, workspace, name, kept, words):
    archive.export_run(run, whole := io.BytesIO())
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(cut := io.BytesIO(), "w") as target:
        for entry in source.namelist():
            if not entry.startswith(f"planted/{name}"):
                target.writestr(entry, source.read(entry))
            elif kept:
                target.writestr(entry, source.read(entry)[:kept])
    with pytest.raises(UserError, match=words):
        manage.import_run(cut, "x.zip", workspace)
    assert [found.name for found in workspace.runs()] == ["planted"]


def test_stale_uploads_and_partial_files_go_and_needed_ones_stay(run, workspace):
    stale, needed, fresh = (uploads.store_upload("a.csv", bytes([n]), workspace) for n in range(3))
    task = background.task_for(run, ClassifyRequest(source=needed))
    task.folder.mkdir(parents=True)
    task.write_record(task.folder / layout.ORDER, task.order)
    task.write_status(Status(state="interrupted"))
    dead, living = run.model_folder / ".a.1.partial", run.folder / ".a.2.partial"
    dead.touch(), living.touch()
    for file in (stale, needed, dead, run.predictions_file):
        os.utime(file, (time.time() - 8 * 86_400,) * 2)
    clear_leftovers(workspace)
    assert [file.exists() for file in (stale.parent, dead)] == [False, False]
    assert all(file.exists() for file in (needed, fresh, living, run.predictions_file))
