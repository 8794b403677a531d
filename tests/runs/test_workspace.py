import io
import json
import shutil
import zipfile

import pytest

import htc_core
from htc_core import UserError
from htc_core.jobs.status import Status
from htc_core.runs import archive
from htc_core.runs.layout import MANIFEST
from htc_core.runs.run import Run
from htc_core.services import manage, uploads
from htc_core.storage import atomic


def test_a_run_is_found_by_name_or_path_renamed_and_deleted(run, workspace):
    assert workspace.find("planted").folder == workspace.find(run.folder).folder == run.folder
    renamed = manage.rename(run, "Tickets (v2)", workspace)
    assert [found.name for found in workspace.runs()] == ["Tickets (v2)"]
    with pytest.raises(UserError, match=r"no run 'planted'.*Tickets"):
        workspace.find("planted")
    manage.delete(renamed, workspace)
    assert workspace.runs() == []


@pytest.mark.parametrize("name", ["../out", "/etc", "a/b", "a\\b", "..", ".queue", "", "x" * 81, "a\n"])
def test_no_name_leads_outside_the_workspace(run, workspace, name):
    with pytest.raises(UserError, match="cannot be a run's name"):
        manage.rename(run, name, workspace)
    assert uploads.store_upload(name, b"x", workspace).resolve().parent.parent == workspace.home / ".uploads"


def test_a_job_whose_process_is_gone_shows_as_interrupted(run):
    run.job.write_status(Status(state="training"))
    with run.job.locked():
        assert run.job.status().state == "training"
    assert run.job.status().state == "interrupted"


@pytest.mark.parametrize(
    "name",
    [MANIFEST, "taxonomy.json", "model/weights.safetensors", "model/card.json", "model/encoder/config.json"],
)
def test_a_damaged_run_says_so(run, name):
    (run.folder / name).write_bytes((run.folder / name).read_bytes()[:50])
    with pytest.raises(UserError, match="'planted' is damaged"):
        htc_core.load(run.folder)


def test_a_newer_format_asks_for_an_upgrade(run):
    (run.folder / MANIFEST).write_text(json.dumps({"format_version": 99}))
    with pytest.raises(UserError, match=r"format 99.*Upgrade"):
        htc_core.load(run.folder)


def test_a_crash_between_the_two_renames_leaves_the_old_model(run):
    (run.folder / "model").rename(run.folder / "model.previous")
    assert htc_core.load(run.folder).predict("a walrus")[0].labels == (("Billing", "Other"),)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    atomic.write_lines(tmp_path / "a", [1])
    with pytest.raises(TypeError):
        atomic.write_lines(tmp_path / "a", [2, object()])
    assert [file.read_text() for file in tmp_path.iterdir()] == ["1\n"]


def test_export_and_import_keep_the_run_whole(run, workspace):
    archive.export_run(run, content := io.BytesIO())
    imported = archive.import_run(content, "planted.zip", workspace)
    assert imported.name == "planted-2"
    assert htc_core.load("planted-2").predict("a violin") == htc_core.load("planted").predict("a violin")
    assert imported.job.metrics() == run.job.metrics()


@pytest.mark.parametrize(
    ("entries", "words"),
    [
        ({f"r/{MANIFEST}": "{}", "r/../../../escaped": "x"}, "outside the run"),
        ({f"r/{MANIFEST}": "{}", "/escaped": "x"}, "outside the run"),
        ({"notes.txt": "x"}, "exactly one run"),
        ({f"r/{MANIFEST}": "{}"}, "damaged"),
        ({f"r/{MANIFEST}": "a" * 3_000_000}, "more than 2 MB"),
    ],
)
def test_a_bad_archive_is_refused_and_leaves_nothing(workspace, tmp_path, monkeypatch, entries, words):
    monkeypatch.setattr(archive, "UNPACKED_MEGABYTES", 2)
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        for name, text in entries.items():
            packed.writestr(name, text)
    with pytest.raises(UserError, match=words):
        archive.import_run(content, "bad.zip", workspace)
    assert not list(filter(lambda path: path.is_file(), tmp_path.rglob("*")))


def test_a_copy_of_a_running_jobs_folder_is_not_taken_for_running(run, tmp_path):
    run.job.write_status(Status(state="training"))
    with run.job.locked():
        assert Run(shutil.copytree(run.folder, tmp_path / "copy")).job.status().state == "interrupted"
