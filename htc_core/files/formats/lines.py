"""A .txt file of texts to classify, one on each line."""

from dataclasses import replace

from htc_core.files.source.content import File
from htc_core.files.source.table import Table

TURN = 30


def recognises(file: File) -> bool:
    one_column = file.options.separator is None and "\t" not in file.start[:200]
    return file.wanted.role is None and file.ending == ".txt" and one_column


def read(file: File) -> Table:
    table = Table("plain text", replace(file.options, encoding=file.encoding), file.choices, ["text"])
    for number, line in enumerate(file.lines("\n" if "\n" in file.start else ""), 1):
        table.add(number, [line.removesuffix("\n").removesuffix("\r")])
    return table
