"""Any supported file to a table. The content decides the format, and the file's ending breaks ties."""

import io
from dataclasses import replace
from pathlib import Path

from htc_core.data import limits
from htc_core.data.content import decode, read_bytes
from htc_core.data.delimited import read_delimited
from htc_core.data.json_rows import read_json
from htc_core.data.options import ReadOptions
from htc_core.data.table import Table
from htc_core.data.workbook import read_workbook
from htc_core.errors import UserError, first_line

ZIP_START = b"PK\x03\x04"


def ending(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def looks_like_json(path: Path, text: str) -> bool:
    start = "".join(text[:1000].split())
    return ending(path) in (".json", ".jsonl", ".ndjson") or start.startswith(('{"', '[{"'))


def read_table(path: Path, options: ReadOptions, plain_lines: bool = False) -> Table:
    """With `plain_lines`, a .txt file is one text on each line."""
    name, content = path.name, read_bytes(path)
    if content.startswith(ZIP_START):
        return read_workbook(name, content, options)
    if content.startswith(b"PAR1") and (content.endswith(b"PAR1") or ending(path) == ".parquet"):
        return _read_parquet(name, content, options)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError(f"{name} is an old or password-protected Excel file. Save it as plain xlsx or CSV.")
    text, encoding, warnings = decode(name, content, options.encoding)
    del content
    options = replace(options, encoding=encoding)
    if looks_like_json(path, text):
        table = read_json(name, text, options)
    elif plain_lines and ending(path) == ".txt" and options.separator is None and "\t" not in text[:200]:
        limits.enforce_shape(name, text.count("\n"))
        lines = [[line.removesuffix("\r")] for line in text.removesuffix("\n").split("\n")]
        table = Table(name, ["text"], lines, list(range(1, len(lines) + 1)), options, "plain text")
    else:
        table = read_delimited(name, text, options)
    table.warnings += warnings
    return table


def _read_parquet(name: str, content: bytes, options: ReadOptions) -> Table:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(content))
        facts = file.metadata
        limits.enforce_shape(name, facts.num_rows, facts.num_columns)
        limits.enforce_size(
            name, sum(facts.row_group(i).total_byte_size for i in range(facts.num_row_groups))
        )
        size = 0
        for batch in file.iter_batches(batch_size=256):  # repeated values are stored once, and grow here
            size += batch.nbytes
            limits.enforce_size(name, size)
        columns = file.read().to_pydict()
    except (pyarrow.ArrowException, OSError) as error:
        raise UserError(f"{name} is not readable Parquet ({first_line(error)}). Export it again.") from None
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return Table(name, list(columns), rows, list(range(1, len(rows) + 1)), options, "Parquet")
