"""Windows and macOS, played by stand-ins that refuse what those systems' documentation says they refuse."""

import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path, PureWindowsPath

import psutil
import pytest

import htc_core
from htc_core import Collection, UserError
from htc_core.collection import database
from htc_core.collection.store import Store
from htc_core.inference.model_files import load_model
from htc_core.jobs import launcher
from htc_core.jobs.status import Status
from htc_core.runs.workspace import safe_name
from htc_core.services import manage
from htc_core.storage import atomic, system
from tests.promises.stored import assert_holds, unpack

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stand-ins are built on Linux")


@pytest.fixture
def windows(monkeypatch):
    """No file that is open or mapped can be moved, replaced or deleted. It lists what it has refused."""
    refused, process = [], psutil.Process()

    def guarded(action):
        def act(*paths, dir_fd=None):
            base = Path(f"/proc/self/fd/{dir_fd}").resolve() if dir_fd else Path.cwd()
            used = [Path(file.path) for file in (*process.open_files(), *process.memory_maps())]
            if any(file.is_relative_to(base / path) for file in used for path in paths):
                refused.append(paths)
                raise PermissionError(13, "Access is denied")
            return action(*paths, **({"dir_fd": dir_fd} if dir_fd else {}))

        return act

    for name in ("replace", "rename", "unlink"):
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))
    monkeypatch.setattr(system, "NAME", "win32")
    return refused


def test_a_status_is_written_once_its_reader_has_let_go(run, windows, monkeypatch):
    reader = run.job.status_file.open()
    monkeypatch.setattr(system.time, "sleep", lambda _: reader.close())
    run.job.write_status(Status(detail="new"))
    assert len(windows) == 1 and run.job.stored_status().detail == "new"


def test_a_status_is_read_once_it_has_been_replaced(run, windows, monkeypatch):
    read_bytes, refusals = Path.read_bytes, [PermissionError(13, "Permission denied")]

    def while_it_moves(path):
        if refusals:
            raise refusals.pop()
        return read_bytes(path)

    monkeypatch.setattr(Path, "read_bytes", while_it_moves)
    assert run.job.status().state == "finished" and not refusals


def test_a_run_that_is_loaded_can_be_deleted(run, workspace, windows):
    model, trainable = htc_core.load(run.folder), load_model(run)
    before = model.predict(["the walrus"], keywords=True)
    manage.delete(run, workspace)
    assert not windows and not list(workspace.home.glob(f"*{run.name}*"))
    assert model.predict(["the walrus"], keywords=True) == before and trainable.own_weights()


def test_a_run_that_another_program_has_open_stays_whole(run, workspace, windows, monkeypatch):
    monkeypatch.setattr(system, "PATIENCE_SECONDS", 0)
    files = sorted(run.folder.rglob("*"))
    with run.predictions_file.open(), pytest.raises(UserError, match="close any program that has it open"):
        manage.delete(run, workspace)
    assert sorted(run.folder.rglob("*")) == files


def test_a_job_gets_no_console(run, workspace, windows, monkeypatch):
    started = {}
    monkeypatch.setattr(
        subprocess, "Popen", lambda _, **options: started.update(options) or threading.Barrier(1)
    )
    launcher._spawn(run.job, workspace.home, 1)
    assert started["creationflags"] == 0x08000000 | 0x200 and "start_new_session" not in started


@pytest.mark.parametrize("name", ["CON", "nul", "Aux.2024", "COM1", "lpt9 .csv"])
def test_a_devices_name_is_no_new_name(run, workspace, name):
    for naming in (workspace.run_folder, lambda name: Store.at(name, workspace)):
        with pytest.raises(UserError, match="Windows keeps it for a device"):
            naming(name)
    assert workspace.free_name(name) == safe_name(name) and not system.is_device_name(safe_name(name))
    assert workspace.run_folder("console") and run.folder.rename(
        workspace.home / name
    ) == workspace.run_folder(name)


def test_a_collection_on_a_share_has_an_address_that_sqlite_takes():
    share = database.address(PureWindowsPath(r"\\server\share\a b.sqlite"))
    assert share == "file:////server/share/a%20b.sqlite?mode=rw"
    assert database.address(PureWindowsPath(r"C:\a#b.sqlite")) == "file:///C:/a%23b.sqlite?mode=rw"


def test_macos_is_asked_for_a_full_sync(tickets, workspace, tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(system, "NAME", "darwin")
    monkeypatch.setattr("fcntl.fcntl", lambda _, command: asked.append(command))
    atomic.write_text(tmp_path / "file", "saved")
    assert asked == [51]
    with database.transaction(Store.find("tickets", workspace).file, write=True) as db:
        assert db.execute("PRAGMA fullfsync").fetchone()[0] == 1


@pytest.fixture
def released(workspace, tmp_path):
    """The rows of `desk`, a collection with a write-ahead log."""
    return unpack("collection_1.zip", tmp_path)["rows"]


def connecting(monkeypatch, folder, parameters):
    connect = sqlite3.connect

    def changed(address, *others, **options):
        if str(address).startswith(folder.as_uri()):
            address = address.replace("mode=rw", parameters)
        return connect(address, *others, **options)

    monkeypatch.setattr(sqlite3, "connect", changed)


def test_a_collection_works_on_a_drive_without_shared_memory(released, workspace, tmp_path, monkeypatch):
    file = Store.find("desk", workspace).file
    connecting(monkeypatch, workspace.home, "mode=rw&vfs=unix-dotfile")
    with closing(database._connect(file)) as db, pytest.raises(sqlite3.OperationalError):
        db.execute("SELECT * FROM facts")
    assert_holds(Collection("desk").rows(), released)
    (tmp_path / "more.txt").write_text("One more text\n")
    Collection("desk").add(tmp_path / "more.txt")
    assert Collection("desk").rows()[-1]["text"] == "One more text"


@pytest.mark.parametrize("upgraded", [False, True])
def test_a_collection_is_read_in_a_read_only_folder(released, workspace, tmp_path, monkeypatch, upgraded):
    file = Store.find("desk", workspace).file
    if upgraded:
        Collection("desk").rows()
    connecting(monkeypatch, workspace.home, "mode=ro&vfs=unix-dotfile")
    before = file.read_bytes()
    assert_holds(Collection("desk").rows(), released)
    (tmp_path / "more.txt").write_text("One more text\n")
    with pytest.raises(UserError, match="cannot be written"):
        Collection("desk").add(tmp_path / "more.txt")
    assert file.read_bytes() == before
