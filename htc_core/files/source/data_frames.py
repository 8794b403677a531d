"""A pandas DataFrame as a table."""

import datetime
from typing import TYPE_CHECKING, Any

from htc_core.domain.read_options import ReadOptions
from htc_core.files.choices import Choices
from htc_core.files.source.table import Table, distinct_names

if TYPE_CHECKING:
    from pandas import DataFrame

_KEPT = (str, bytes, int, float, dict, datetime.date, datetime.time, datetime.timedelta)


def read_frame(frame: "DataFrame", options: ReadOptions) -> Table:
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
