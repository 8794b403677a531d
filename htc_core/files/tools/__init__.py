"""Exports of annotation tools, whose rows must be unpacked before they show a label.

A tool's module has `recognises(table)` and `unpack(table)`, which keeps every row.
Tools that only write a label cell in their own way, as spaCy and doccano do, are in `labels/cells.py`.
"""

from htc_core.files.plugins import modules_of
from htc_core.files.source.table import Table


def unpacked(table: Table) -> Table:
    tool = next((module for module in modules_of(__name__).values() if module.recognises(table)), None)
    return tool.unpack(table) if tool else table
