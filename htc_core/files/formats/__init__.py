"""Any supported file to a table. The content decides the format, and the file's ending breaks ties.

A format's module has `recognises(file)` and `read(file)`, and is asked in the order of its `TURN`.
Binary formats come first, so that their bytes are never decoded as text.
"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, Union

from htc_core.files.plugins import modules_of
from htc_core.files.source.content import File, Wanted, opened
from htc_core.files.source.data_frames import read_frame
from htc_core.files.source.table import Table

if TYPE_CHECKING:
    from pandas import DataFrame

Source: TypeAlias = Union[str, Path, "DataFrame"]


def read_table(source: Source, wanted: Wanted) -> Table:
    if not isinstance(source, str | os.PathLike):
        return read_frame(source, wanted.options)
    with opened(Path(source), wanted) as file:
        return table_of(file)


def table_of(file: File) -> Table:
    in_turn = sorted(modules_of(__name__).values(), key=lambda module: module.TURN)
    return next(module for module in in_turn if module.recognises(file)).read(file)
