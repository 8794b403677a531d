"""The form's first step: the files to train on."""

from pathlib import Path
from typing import Any

import streamlit as st

from htc_core.domain.read_options import ReadOptions
from htc_core.domain.taxonomy import Taxonomy
from htc_core.files.read import read_dataset
from htc_core.services.train.planning import TrainRequest
from htc_core.ui.shell.state import TrainState
from htc_core.ui.uploads import file_kinds, read_form
from htc_core.ui.uploads.draft import Draft

_OWN_FILE, _DEMO = "My own file", "The demo corpus"
_EXAMPLE = """text,level1,level2
I was charged twice,Billing,Refund
My parcel has not moved since Monday,Shipping,Late"""
_EXAMPLE_LINE = '{"text": "I was charged twice", "labels": [["Billing", "Refund"]]}'


def draw(draft: Draft) -> TrainRequest | None:
    only_labelled = TrainState.read().have == "labelled"
    title = "Your labelled texts" if only_labelled else "Labelled texts, a taxonomy, or both"
    st.subheader(f"1. {title}", anchor=False)
    if not only_labelled and _wants_demo(draft):
        return TrainRequest(demo=True)
    data = draft.upload(
        "Labelled texts: a text and its labels in each row", "data", file_kinds.LABELLED_TEXTS
    )
    place = st.container()
    if only_labelled:
        in_use = bool(draft.get("taxonomy") or draft.get("pool"))
        place = place.expander("Add a taxonomy file or unlabelled texts (optional)", expanded=in_use)
    left, right = place.columns(2)
    with left:
        title = "Taxonomy file: enough for a first model, with no examples"
        taxonomy = draft.upload(title, "taxonomy", file_kinds.TAXONOMY)
    with right:
        title = "Pool (optional): unlabelled texts like those to classify"
        pool = draft.upload(title, "pool", file_kinds.TEXTS)
    if data is None and taxonomy is None:
        _show_layouts()
        return None
    options = read_form.chosen_options(draft, data)
    extras = _extras(draft, data, taxonomy, options)
    return TrainRequest(data=data, taxonomy=taxonomy, pool=pool, options=options, **extras)


def _wants_demo(draft: Draft) -> bool:
    look: dict[str, Any] = {"horizontal": True, "label_visibility": "collapsed"}
    options = [_OWN_FILE, _DEMO]
    return draft.field(st.radio, "Data", "source", _OWN_FILE, ("name",), options=options, **look) == _DEMO


def _show_layouts() -> None:
    table, lines = st.columns(2)
    table.caption("Labelled texts have a column for each level, or one of paths such as Billing > Refund")
    table.code(_EXAMPLE, language=None)
    lines.caption("Or JSON Lines, with any number of paths for each text")
    lines.code(_EXAMPLE_LINE, language="json", wrap_lines=True)


def _extras(draft: Draft, data: Path | None, taxonomy: Path | None, options: ReadOptions) -> dict[str, Any]:
    def tree() -> Taxonomy:
        return read_dataset(data, taxonomy, options).taxonomy

    # A split of the same format as the labelled texts would need the columns that were chosen for those.
    ending = "xlsx" if data and data.suffix == ".csv" and options != read_form.tree_options(draft) else "csv"
    extras = {
        "index": ("Coding index: phrases and their codes", file_kinds.coding_index(tree)),
        "dev": ("Dev split, to tune on", file_kinds.held_out_texts(tree, f"dev.{ending}")),
        "test": ("Test split, to report on", file_kinds.held_out_texts(tree, f"test.{ending}")),
        "unlabelled": ("Unlabelled text, to pre-train on", file_kinds.TEXTS),
    }
    paths = {}
    with st.expander(
        "Add a coding index, your own splits, or text to pre-train on (optional)",
        expanded=any(map(draft.get, extras)),
    ):
        for column, (name, (title, kind)) in zip(
            [*st.columns(2), *st.columns(2)], extras.items(), strict=True
        ):
            with column:
                paths[name] = draft.upload(title, name, kind)
        st.caption(
            "Pre-training is slow, and gained no F1 in our test with 1 and 4 examples a label. "
            "Try unlabelled texts as the pool first."
        )
    return paths
