"""What each upload takes: its formats, and a sample that it can read.

A file that names labels is only read if they are the visitor's, so its sample is made from their tree.
"""

import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from htc_core.collection.store import ENDING
from htc_core.domain.resources import EXAMPLES
from htc_core.domain.taxonomy import LabelPath, Taxonomy, show_path
from htc_core.files.write.result_tables import write_table
from htc_core.runs.workspace import Workspace
from htc_core.services.collections import exporting, lifecycle
from htc_core.services.collections.editor import Editor
from htc_core.services.collections.incoming_files import AddRequest
from htc_core.ui.widgets import downloads
from htc_core.ui.widgets.text import literal

_ROWS = 12
_AUTHOR = "the sample"
_LABELLED = "CSV, Excel, JSON, Parquet, an annotation tool's export, or a zip with a folder for each class."
_TREE = "CSV, Excel, JSON, SKOS or an indented list, or an official classification as it is published."

Tree = Callable[[], Taxonomy]  # asked for only when the sample is


class FileKind(NamedTuple):
    formats: str
    sample: str  # the file's name
    write: Callable[[Path], object]
    example: Path | None = None  # where the sample is one of the example files, and so worth trying out


def _example(formats: str, name: str) -> FileKind:
    return FileKind(formats, name, partial(shutil.copyfile, EXAMPLES / name), EXAMPLES / name)


LABELLED_TEXTS = _example(_LABELLED, "tickets.csv")
TAXONOMY = _example(_TREE, "tree.csv")
TEXTS = _example("CSV, Excel, JSON, Parquet, or a .txt file with a text on each line.", "inbox.csv")


def describe(kind: FileKind, key: str, use: Callable[[], None] | None = None) -> None:
    """Stands under the upload."""
    st.caption(literal(kind.formats))
    with st.container(horizontal=True, gap="medium"):
        if use:
            about = f"{kind.sample}, from the model-written support tickets of the tutorial"
            icon = ":material/science:"
            st.button("Use the sample", f"use_{key}", about, use, type="tertiary", icon=icon)
        downloads.button("Download a sample", kind.sample, kind.write, f"sample_{key}", type="tertiary")


def _table(formats: str, name: str, tree: Tree, rows: Callable[[Taxonomy], list[list[str]]]) -> FileKind:
    return FileKind(formats, name, lambda out: write_table(out, rows(tree()), []))


def _leaves(tree: Taxonomy) -> list[LabelPath]:
    """A few, no two of which have the same name."""
    return [*{path[-1].casefold(): path for path in tree if not tree.children(path)}.values()][:_ROWS]


def held_out_texts(tree: Tree, name: str) -> FileKind:
    def rows(tree: Taxonomy) -> list[list[str]]:
        depth = max(map(len, leaves := _leaves(tree)))
        texts = (
            [f"This {Path(name).stem} text is about {path[-1]}.", *path, *[""] * (depth - len(path))]
            for path in leaves
        )
        return [["text", *(f"level{level + 1}" for level in range(depth))], *texts]

    return _table(_LABELLED, name, tree, rows)


def coding_index(tree: Tree) -> FileKind:
    def rows(tree: Taxonomy) -> list[list[str]]:
        entries = ([f"A phrase for {p[-1]}", tree.codes.get(p, show_path(p))] for p in _leaves(tree))
        return [["phrase", "code" if tree.codes else "label"], *entries]

    return _table("CSV, Excel, JSON or Parquet.", "index.csv", tree, rows)


def correspondence(tree: Tree) -> FileKind:
    def rows(tree: Taxonomy) -> list[list[str]]:
        return [["old", "new"], *([tree.codes.get(path, path[-1])] * 2 for path in _leaves(tree))]

    formats = "CSV or Excel, with a row for each pair of old and new code."
    return _table(formats, "correspondence.csv", tree, rows)


def revised_taxonomy(editor: Editor) -> FileKind:
    formats = f"{_TREE} The sample is your present tree."
    write = partial(exporting.write, editor, exporting.ExportRequest(tree=True))
    return FileKind(formats, f"{editor.store.name}-tree.csv", write)


def _write_collection(out: Path) -> None:
    texts = AddRequest(source=EXAMPLES / "inbox.csv")
    request = lifecycle.CreateRequest(name="inbox", taxonomy=EXAMPLES / "tree.csv", texts=texts)
    with tempfile.TemporaryDirectory() as home:
        workspace = Workspace(Path(home))
        editor = Editor(lifecycle.create(request, workspace, _AUTHOR), workspace, _AUTHOR)
        exporting.write(editor, exporting.ExportRequest(), out)


COLLECTION = FileKind(
    "What “The whole collection” downloads, on a collection's Files panel.",
    f"inbox{ENDING}",
    _write_collection,
)
