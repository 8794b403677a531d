"""How the uploaded taxonomy is read: a control for each of its columns, beside the tree that they give."""

from contextlib import suppress
from html import escape
from pathlib import Path

import pandas as pd
import streamlit as st

from htc_core.domain.documents import Dataset
from htc_core.domain.errors import UserError, count
from htc_core.domain.options import declarations
from htc_core.domain.read_options import TAXONOMY_OPTIONS, ReadOptions
from htc_core.domain.taxonomy import LabelPath, Taxonomy
from htc_core.files.read import FirstRows, read_tree, read_tree_top
from htc_core.files.taxonomy.file import ROLE_OPTIONS
from htc_core.files.taxonomy.shapes import shapes
from htc_core.ui.uploads import read_form
from htc_core.ui.uploads.draft import Draft
from htc_core.ui.widgets.text import shorten

_OPTIONS = declarations(ReadOptions)
_COLUMN_NAMES = (*ROLE_OPTIONS.values(), "taxonomy_level_columns", "taxonomy_shape", "language")
_SAMPLE_ROWS = 50
_SHOWN_LABELS = 300
_HEIGHT, _CONTROL_WIDTH = 320, 220

_cached = st.cache_resource(max_entries=2, show_spinner="Reading the file…", hash_funcs={ReadOptions: repr})
cached_tree, _cached_top = _cached(read_tree), _cached(read_tree_top)


def draw(draft: Draft, path: Path) -> None:
    """The page shows what is wrong with the file. The controls are then needed most, and stay open."""
    options, table, tree = read_form.tree_options(draft), None, None
    with suppress(UserError):
        table = _cached_top(path, options, _SAMPLE_ROWS)
        tree = cached_tree(path, options)
    if tree is None:
        st.session_state["unreadable_taxonomy"] = path
    is_open = st.session_state.get("unreadable_taxonomy") == path
    with st.expander("See the tree, or change how the taxonomy is read", expanded=is_open):
        found = tree.options if tree else table.options if table else ReadOptions()
        if table and table.columns:
            with st.container(horizontal=True):
                _column_controls(draft, table.columns, found)
        if tree:
            _preview(tree.taxonomy)
        _file_controls(draft, table, tree, found)
        if table and table.columns:
            index = pd.Index(list(table.rows), name="Row")
            st.dataframe(pd.DataFrame(table.rows.values(), columns=table.columns, index=index), height=210)
        reset = draft.setter(**dict.fromkeys(TAXONOMY_OPTIONS))
        st.button("Back to the guesses", key="reset_taxonomy", on_click=reset)


def _column_controls(draft: Draft, columns: list[str], found: ReadOptions) -> None:
    """Parents and levels are two ways to give the hierarchy, so choosing one forgets the other."""
    for role, name in ROLE_OPTIONS.items():
        draft.option(
            st.selectbox,
            _OPTIONS[name],
            getattr(found, name) or "",
            ("taxonomy_shape", "taxonomy_level_columns") if role == "parent" else ("taxonomy_shape",),
            options=["", *columns],
            format_func=lambda column: column or "None",
            width=_CONTROL_WIDTH,
        )
    levels, resets = list(found.taxonomy_level_columns or ()), ("taxonomy_shape", "taxonomy_parent_column")
    draft.option(
        st.multiselect,
        _OPTIONS["taxonomy_level_columns"],
        levels,
        resets,
        options=columns,
        width=2 * _CONTROL_WIDTH,
    )


def _file_controls(draft: Draft, table: FirstRows | None, tree: Dataset | None, found: ReadOptions) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        words = {name: text[0].upper() + text[1:] for name, text in shapes().items()}
        read_form.choice(draft, "taxonomy_shape", found, options=list(words), format_func=words.get)
        if tree and len(tree.languages) > 1:
            read_form.choice(draft, "language", found, options=tree.languages)
        if table and len(table.sheets) > 1:
            resets = ("taxonomy_header_row", *_COLUMN_NAMES)
            read_form.choice(draft, "taxonomy_sheet", table.options, resets, options=table.sheets)
        if not table or table.options.taxonomy_header_row is not None:
            header, row = _OPTIONS["taxonomy_header_row"], found.taxonomy_header_row
            draft.option(st.number_input, header, row, _COLUMN_NAMES, min_value=0, step=1)
        if not table or not table.sheets:
            encodings = list(dict.fromkeys([draft.get("taxonomy_encoding", "utf-8"), *read_form.ENCODINGS]))
            read_form.choice(draft, "taxonomy_encoding", ReadOptions(), _COLUMN_NAMES, options=encodings)


def _preview(tree: Taxonomy) -> None:
    """In the order of the codes, as a publisher lists them."""

    def line(path: LabelPath) -> str:
        code, notes = tree.codes.get(path, path[-1]), shorten(tree.descriptions.get(path, ""), 70)
        coded = "" if code == path[-1] else f"<b>{escape(shorten(code, 40))}</b> "
        described = f'<br><small style="opacity: .7">{escape(notes)}</small>' if notes else ""
        indent = f"margin-left: {len(path) - 1}em; overflow-wrap: anywhere"
        return f'<div dir="auto" style="{indent}">{coded}{escape(path[-1])}{described}</div>'

    shown = tree.in_code_order()
    size = (
        f"{count(len(tree), 'label')} on {count(tree.depth, 'level')}, {len(tree.children()):,} at the top."
    )
    st.caption(size + (f" These are the first {_SHOWN_LABELS}." if len(tree) > _SHOWN_LABELS else ""))
    st.container(height=_HEIGHT, key="taxonomy_preview").html("".join(map(line, shown[:_SHOWN_LABELS])))
