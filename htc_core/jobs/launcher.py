"""Starting a job in a process of its own, which outlives whoever started it."""

import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from htc_core.jobs import layout
from htc_core.jobs.job import Job
from htc_core.storage import atomic, system

_WORKER = "htc_core.services.worker"  # which is given the job's folder, and finds all else there
# Windows. A detached process would open a console for a venv's Python, and closing that would end the job.
_CREATE_NO_WINDOW, _CREATE_NEW_PROCESS_GROUP = 0x08000000, 0x00000200
_POLL_SECONDS = 0.05
_TURN_SECONDS = 600


def launch(job: Job, home: Path, prepare: Callable[[], bool], processes: int = 1) -> None:
    """Returns once the process has the job's lock. From then on, the job's status tells all.

    `prepare` makes the folder ready, and says whether there is anything to start. One launch of a job
    runs it at a time, and the job counts as alive meanwhile. `home` is the workspace's folder.
    """
    with job.locked(layout.LAUNCH_LOCK, _TURN_SECONDS):
        if not prepare():
            return
        job.tidy()
        fresh = {"state": "queued", "phase": "waiting", "detail": "", "message": ""}
        job.write_status(queued := job.stored_status().model_copy(update=fresh))
        process = _spawn(job, home, processes)
        while not job.working and job.stored_status() == queued:
            if process.returncode is not None and job.stored_status() == queued:
                message = f"The job's process could not start. {job.folder / layout.LOG} has its output."
                job.write_status(queued.model_copy(update={"state": "failed", "message": message}))
            time.sleep(_POLL_SECONDS)


def _spawn(job: Job, home: Path, processes: int) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", _WORKER, str(job.folder.resolve())]
    package_parent = str(Path(__file__).resolve().parents[2])
    environment = os.environ | {"HTC_HOME": str(home), "PYTHONIOENCODING": "utf-8"}
    if processes > 1:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        flags = [f"--nproc-per-node={processes}", "--master-addr=127.0.0.1", f"--master-port={port}"]
        command[1:1] = ["-m", "torch.distributed.run", *flags]
    if "site-packages" not in package_parent:  # a checkout that was never installed
        environment["PYTHONPATH"] = os.pathsep.join(
            filter(None, [package_parent, os.environ.get("PYTHONPATH")])
        )
    detached: dict[str, Any] = {"start_new_session": True}
    if system.NAME == "win32":
        detached = {"creationflags": _CREATE_NO_WINDOW | _CREATE_NEW_PROCESS_GROUP}
    with atomic.writing(job.folder), (job.folder / layout.LOG).open("ab") as log:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment, **detached
        )
    threading.Thread(target=process.wait, daemon=True).start()  # or the ended job would linger as a zombie
    return process
