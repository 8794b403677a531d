"""What all requests have in common."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeGuard

from pydantic import BaseModel, ConfigDict

from htc_core.domain.errors import UserError
from htc_core.storage import atomic

if TYPE_CHECKING:
    from pandas import DataFrame

    from htc_core.domain.documents import Dataset
    from htc_core.files.read import Source

    Texts = Source
    Labelled = Source | Dataset
else:  # pydantic would have to import pandas
    Texts = Labelled = Any


class Request(BaseModel):
    """One that names only files can be stored, and carried out by a job."""

    model_config = ConfigDict(frozen=True)


def is_data_frame(value: object) -> TypeGuard["DataFrame"]:
    """Where pandas has not been imported, nothing can be one."""
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def check_output(out: Path | None, source: object = None) -> None:
    """Before the work, so that none is wasted."""
    if out is None:
        return
    if out.is_dir() or not out.parent.is_dir():
        raise UserError(f"{out} cannot be written. Give a file's name in a folder that exists.")
    if isinstance(source, str | Path) and out.exists() and Path(source).exists() and out.samefile(source):
        raise UserError(f"{out} is the input file. Give the output another name.")
    atomic.clear_partials(out)
