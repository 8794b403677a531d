"""Parquet, with the names that Hugging Face's `ClassLabel` keeps for its numbers."""

import json
from typing import Any

from htc_core.domain.errors import UserError, first_line
from htc_core.files import limits
from htc_core.files.labels.cells import Several
from htc_core.files.source.content import File
from htc_core.files.source.table import Table, distinct_names

TURN = 0


def recognises(file: File) -> bool:
    return file.part(0, 4) == b"PAR1" and (file.part(-4) == b"PAR1" or file.ending == ".parquet")


def read(file: File) -> Table:
    import pyarrow
    import pyarrow.parquet

    name = file.name
    try:
        source = pyarrow.parquet.ParquetFile(file.content, buffer_size=limits.MEGABYTE, pre_buffer=False)
        facts, schema = source.metadata, source.schema_arrow
        limits.enforce_shape(name, facts.num_rows, len(schema.names))
        groups = map(facts.row_group, range(facts.num_row_groups))
        limits.enforce_size(name, sum(group.total_byte_size for group in groups))
        classes = _class_names(schema.metadata or {})
        table = Table("Parquet", file.options, file.choices, distinct_names(schema.names))
        table.classes, size = [column for column in schema.names if column in classes], 0
        for batch in source.iter_batches(batch_size=256):  # repeated values are stored once, and grow here
            limits.enforce_size(name, size := size + batch.nbytes)
            columns = [column.to_pylist() for column in batch.columns]
            for column in table.classes:
                place = schema.names.index(column)
                columns[place] = [_named(cell, classes[column], table) for cell in columns[place]]
            for row in zip(*columns, strict=True):
                table.add(len(table) + 1, list(row))
    except (pyarrow.ArrowException, OSError, OverflowError, UnicodeError) as error:
        raise UserError(f"{name} is not readable Parquet ({first_line(error)}). Export it again.") from None
    return table


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, list[str]]:
    """For each column that is a `ClassLabel`, or a list of them."""

    def names(feature: Any) -> Any:
        if isinstance(feature, list):
            return names(feature[0]) if feature else None
        if not isinstance(feature, dict):
            return None
        return feature.get("names") if feature.get("_type") == "ClassLabel" else names(feature.get("feature"))

    try:
        features = json.loads(metadata[b"huggingface"])["info"]["features"]
        return {column: list(found) for column, feature in features.items() if (found := names(feature))}
    except (KeyError, ValueError, TypeError, AttributeError):
        return {}


def _named(cell: Any, names: list[str], table: Table) -> Any:
    """A class of -1 is none."""
    if isinstance(cell, list):
        return Several(filter(None, (_named(item, names, table) for item in cell)))
    if not isinstance(cell, int):
        return cell
    if cell >= len(names):
        raise UserError(f"{table.name} has the class {cell}, but names only {len(names)}. Export it again.")
    return names[cell] if cell >= 0 else None
