"""How the uploaded file is read: each guess, beside the file's first rows, ready to be changed."""

from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from htc_core.domain.errors import UserError
from htc_core.domain.options import declarations
from htc_core.domain.read_options import TAXONOMY_OPTIONS, ReadOptions, word_for_separator
from htc_core.files.formats.delimited import SEPARATORS
from htc_core.files.labels.separators import ARROWS, LIST_SEPARATORS, OTHER_PATH_SEPARATORS
from htc_core.files.read import FirstRows, read_top
from htc_core.ui.uploads.draft import Draft

_FILE_NAMES = tuple(option.name for option in fields(ReadOptions) if option.name not in TAXONOMY_OPTIONS)
_LAYOUT_NAMES = ("layout", "path_separator", "list_separator")
_COLUMN_NAMES = ("text_columns", "label_columns", *_LAYOUT_NAMES)
ENCODINGS = (
    *("utf-8", "utf-16", "utf-16-le", "cp1252", "cp1250", "cp1251", "mac-roman", "cp850"),
    *("gb18030", "shift_jis", "euc_kr"),
)
_OPTIONS = declarations(ReadOptions)
_SAMPLE_ROWS = 50


def chosen_options(draft: Draft, path: Path | None, labelled: bool = True) -> ReadOptions:
    """Choices outlast their file, as the next is often its mended copy. Those that do not fit it go."""
    if draft.get("tree_chosen_for") != draft.get("taxonomy"):
        draft.set(tree_chosen_for=draft.get("taxonomy"), **dict.fromkeys(TAXONOMY_OPTIONS))
    if path is None:
        return tree_options(draft)
    if draft.get("chosen_for") != str(path):
        draft.set(chosen_for=str(path), **dict.fromkeys(_unfit_for_file(draft, path, labelled)))
    table = _table(path, _options(draft), labelled)
    if table and table.columns != draft.get("columns"):
        draft.set(columns=table.columns, **dict.fromkeys(_unfit_for_columns(draft, set(table.columns))))
    return _options(draft)


def tree_options(draft: Draft) -> ReadOptions:
    return _options(draft, TAXONOMY_OPTIONS)


def _options(draft: Draft, names: tuple[str, ...] = _FILE_NAMES + TAXONOMY_OPTIONS) -> ReadOptions:
    values: dict[str, Any] = {}
    for name in names:
        if (value := draft.get(name)) not in (None, []):
            values[name] = tuple(value) if isinstance(value, list) else value
    return ReadOptions(**values)


def _unfit_for_file(draft: Draft, path: Path, labelled: bool) -> tuple[str, ...]:
    """The sheet, separator and header row fit if they lead to a column that the earlier file had."""
    if (guessed := _table(path, ReadOptions(), labelled)) is None:
        return ()
    # Any bytes pass for a one-byte encoding, so a copy saved as Unicode would be garbled in silence.
    unicode = (guessed.options.encoding or "utf").lower().startswith("utf")
    chosen = _options(draft)
    kept = _table(path, replace(chosen, encoding=None) if unicode else chosen, labelled)
    fits = kept and set(kept.columns) & set(draft.get("columns", kept.columns))
    return (
        ("encoding",) * unicode
        if fits
        else ("encoding", "separator", "sheet", "header_row", "subheader_rows", "quotes")
    )


def _unfit_for_columns(draft: Draft, columns: set[str]) -> list[str]:
    unfit = [name for name in ("text_columns", "label_columns") if set(draft.get(name, ())) - columns]
    labels = draft.get("label_columns") or draft.get("columns", ())
    return unfit + [*_LAYOUT_NAMES, "repeated_texts"] * bool(set(labels) - columns)


def _table(path: Path, chosen: ReadOptions, labelled: bool) -> FirstRows | None:
    of_file = ReadOptions(
        chosen.encoding, chosen.separator, chosen.sheet, chosen.header_row, quotes=chosen.quotes
    )
    of_file = replace(of_file, subheader_rows=chosen.subheader_rows)
    with suppress(UserError):  # the form shows it
        return _first_rows(path, of_file, labelled)
    return None


@st.cache_data(max_entries=8, show_spinner=False)
def _first_rows(path: Path, options: ReadOptions, labelled: bool) -> FirstRows:
    return read_top(path, options, labelled, _SAMPLE_ROWS)


def draw(draft: Draft, path: Path, detected: ReadOptions | None, labelled: bool = True) -> None:
    """`detected` is None where reading failed. The controls are then needed most."""
    table = _table(path, _options(draft), labelled)
    if detected is None:  # and open they stay, as the first of several columns may be enough to read it
        st.session_state["unreadable"] = path
    with st.expander("Change how the file is read", expanded=st.session_state.get("unreadable") == path):
        _file_controls(draft, table)
        if table:
            _column_controls(draft, table, detected or ReadOptions(), labelled)
            cells = list(table.rows.values())
            rows = pd.DataFrame(cells, columns=table.columns, index=pd.Index(list(table.rows), name="Row"))
            st.dataframe(rows, height=210)
        st.button(
            "Back to the guesses", key="reset_reading", on_click=draft.setter(**dict.fromkeys(_FILE_NAMES))
        )


def _file_controls(draft: Draft, table: FirstRows | None) -> None:
    found = table.options if table else ReadOptions()
    with st.container(horizontal=True):
        if table and table.sheets:
            choice(draft, "sheet", found, ("header_row", *_COLUMN_NAMES), options=table.sheets)
        if not table or found.encoding:
            encodings = list(dict.fromkeys([found.encoding or "utf-8", *ENCODINGS]))
            choice(draft, "encoding", found, _COLUMN_NAMES, options=encodings)
        if not table or found.separator is not None:
            _separator(draft, "separator", found, SEPARATORS, _COLUMN_NAMES)
            choice(draft, "quotes", found)
        if not table or found.header_row is not None:
            draft.option(
                st.number_input, _OPTIONS["header_row"], found.header_row, _COLUMN_NAMES, min_value=0, step=1
            )
        if found.header_row:
            draft.option(st.number_input, _OPTIONS["subheader_rows"], found.subheader_rows or 0, min_value=0)


def _column_controls(draft: Draft, table: FirstRows, found: ReadOptions, labelled: bool) -> None:
    def columns(name: str, resets: tuple[str, ...] = ()) -> None:
        draft.option(
            st.multiselect, _OPTIONS[name], list(getattr(found, name) or ()), resets, options=table.columns
        )

    with st.container(horizontal=True):
        columns("text_columns")
        if not labelled:
            return
        columns("label_columns", _LAYOUT_NAMES)
    with st.container(horizontal=True):
        choice(draft, "layout", found)
        _separator(draft, "path_separator", found, (*ARROWS, *OTHER_PATH_SEPARATORS), ("layout",))
        _separator(draft, "list_separator", found, (*LIST_SEPARATORS, " "), ())
        draft.option(st.selectbox, _OPTIONS["repeated_texts"], found.repeated_texts or "keep")
    draft.option(st.checkbox, _OPTIONS["keep_spellings"], False)


def choice(draft: Draft, name: str, found: ReadOptions, resets: tuple[str, ...] = (), **widget: Any) -> None:
    draft.option(st.selectbox, _OPTIONS[name], getattr(found, name), resets, placeholder="Detected", **widget)


def _separator(
    draft: Draft, name: str, found: ReadOptions, usual: tuple[str, ...], resets: tuple[str, ...]
) -> None:
    def describe(separator: str) -> str:
        word = word_for_separator(separator)
        return word if word != separator else f"a{separator}b"

    separators = list(dict.fromkeys(["", *usual, getattr(found, name) or ""]))
    choice(draft, name, found, resets, options=separators, format_func=describe)
