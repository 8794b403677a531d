"""Keeping a file that was uploaded to a page, so that a job can read it."""

import hashlib
from pathlib import Path

from htc_core.runs.leftovers import clear_leftovers
from htc_core.runs.workspace import Workspace, safe_name
from htc_core.storage import atomic


def store_upload(name: str, content: bytes | memoryview, workspace: Workspace) -> Path:
    workspace.require_writable()
    clear_leftovers(workspace)
    path = workspace.own_folder("uploads") / hashlib.sha256(content).hexdigest()[:16] / safe_name(name)
    with atomic.writing(path):
        path.parent.mkdir(exist_ok=True)
    with atomic.replacing(path) as temporary:
        temporary.write_bytes(content)
    return path
