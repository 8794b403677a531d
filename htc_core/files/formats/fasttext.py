"""fastText's lines: __label__Billing __label__Late and then the text."""

import re
from dataclasses import replace

from htc_core.files.labels.cells import Several
from htc_core.files.source.content import File
from htc_core.files.source.table import Table

TURN = 20
_LABEL = re.compile(r"(?<!\S)__label__(\S+)\s*")
_LABELLED = re.compile(r"__label__[^\s,;]+,?\s|.*\s__label__\S+\s*$")


def recognises(file: File) -> bool:
    lines = [line.strip()[:10_000] for line in file.start.splitlines() if line.strip()][:20]
    labelled = [bool(_LABELLED.match(line)) for line in lines]
    return file.options.separator is None and any(labelled[:1]) and sum(labelled) > len(lines) / 2


def read(file: File) -> Table:
    options = replace(file.options, encoding=file.encoding)
    table = Table("fastText", options, file.choices, ["text", "labels"])
    for number, line in enumerate(file.lines(), 1):
        names = [name.rstrip(",") for name in _LABEL.findall(line)]
        table.add(number, [_LABEL.sub("", line).strip().removeprefix(", "), Several(names)])
    return table
