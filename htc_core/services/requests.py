"""What all requests have in common."""

import sys
from typing import TYPE_CHECKING, Any, TypeGuard

from pydantic import BaseModel, ConfigDict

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
