"""Any supported file to a table. The content decides the format, and the file's ending breaks ties.

A format's module has `recognises(file)` and `read(file)`, and is asked in the order of its `TURN`.
Binary formats come first, so that their bytes are never decoded as text.
"""

import datetime
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union

from htc_core.domain.read_options import ReadOptions
from htc_core.files.choices import Choices
from htc_core.files.plugins import modules_of
from htc_core.files.source.content import File, Wanted, opened
from htc_core.files.source.table import Table, distinct_names

if TYPE_CHECKING:
    from pandas import DataFrame

Source: TypeAlias = Union[str, Path, "DataFrame"]
_KEPT = (str, bytes, int, float, dict, datetime.date, datetime.time, datetime.timedelta)


def read_table(source: Source, wanted: Wanted) -> Table:
    if not isinstance(source, str | os.PathLike):
        return _read_frame(source, wanted.options)
    with opened(Path(source), wanted) as file:
        return table_of(file)


def table_of(file: File) -> Table:
    in_turn = sorted(modules_of(__name__).values(), key=lambda module: module.TURN)
    return next(module for module in in_turn if module.recognises(file)).read(file)


def _read_frame(frame: "DataFrame", options: ReadOptions) -> Table:
    import pandas

    def plain(cell: Any) -> Any:
        cell = cell.tolist() if hasattr(cell, "tolist") else cell
        if isinstance(cell, list | tuple | set):
            return [plain(item) for item in (sorted(cell, key=str) if isinstance(cell, set) else cell)]
        return None if pandas.isna(cell) is True else cell if isinstance(cell, _KEPT) else str(cell)

    columns = distinct_names(list(map(str, frame.columns)))
    table = Table("DataFrame", options, Choices("The DataFrame", options.strict), columns)
    for number, row in enumerate(frame.itertuples(index=False, name=None), 1):
        table.add(number, list(map(plain, row)))
    return table
