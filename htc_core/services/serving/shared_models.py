"""Naming a model, so that another process can open the very same one."""

import threading
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from htc_core.domain.devices import Dtype
from htc_core.domain.errors import UserError
from htc_core.runs.workspace import Workspace
from htc_core.services.open_run import OpenRun

_OPENING = threading.Lock()  # a worker's threads all ask at once


class ModelAddress(NamedTuple):
    folder: Path
    device: str
    dtype: Dtype | None
    id: str

    @classmethod
    def of(cls, model: OpenRun) -> "ModelAddress":
        return cls(model.run.folder.absolute(), model.device, model.dtype, model.card.id)


def open_shared(address: ModelAddress) -> OpenRun:
    """With its weights, which are loaded once in each process."""
    with _OPENING:
        return _open(address)


@lru_cache(maxsize=8)
def _open(address: ModelAddress) -> OpenRun:
    model = OpenRun(Workspace().find(address.folder), address.device, dtype=address.dtype)
    model.predictor()
    if model.card.id != address.id:
        raise UserError(
            f"{address.folder} holds another model than the one that was sent to this process. "
            "Load the run again, and send that."
        )
    return model
