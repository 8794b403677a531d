"""Buttons that download a table. The file is only made when one is clicked.

A read-only dashboard draws none, as a table holds columns that no page shows.
"""

import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import streamlit as st

from htc_core.files.write.spreadsheets import XLSX_CELL_CHARACTERS, XLSX_ROWS
from htc_core.ui.auth import policy

_FORMATS = {"CSV": "csv", "Excel": "xlsx", "JSON Lines": "jsonl"}


def button(label: str, name: str, write: Callable[[Path], object], key: str, **options: Any) -> None:
    def content() -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            write(path := Path(folder, f"table{Path(name).suffix}"))
            return path.read_bytes()

    if not policy.read_only():
        st.download_button(
            label, content, name, key=key, on_click="ignore", icon=":material/download:", **options
        )


def offer(stem: str, write: Callable[[Path], None], cells: Iterable[object], rows: int) -> None:
    """`cells` and `rows` tell whether the table fits in a workbook."""
    fits = rows < XLSX_ROWS and all(len(str(cell)) <= XLSX_CELL_CHARACTERS for cell in cells)
    limit = f"Excel holds at most {XLSX_ROWS:,} rows, and {XLSX_CELL_CHARACTERS:,} characters in a cell."
    with st.container(horizontal=True, width="content", gap="xsmall"):
        for label, ending in _FORMATS.items():
            refused = ending == "xlsx" and not fits
            more = {"disabled": refused, "help": limit if refused else None}
            button(label, f"{stem}.{ending}", write, f"download_{ending}", **more)
