"""The Teach page: which collection, and its panels."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from htc_core.collection.store import names
from htc_core.domain.settings import Settings
from htc_core.services.train import training
from htc_core.services.train.planning import TrainRequest
from htc_core.ui.auth import policy
from htc_core.ui.pages.teach import coding, counts, files, keywords, labelling, progress, start, steps, tree
from htc_core.ui.pages.teach.open_collection import OpenCollection
from htc_core.ui.shell import frame
from htc_core.ui.shell.state import TeachState, TrainState
from htc_core.ui.widgets import lists

NEW = "-"  # no collection can have this name
_PRESETS = {"quick": "Quick: the encoder stays as it is", "standard": "Standard: fine-tune it too"}


def draw() -> None:
    known = names(policy.workspace())
    if (name := TeachState.read().collection or st.session_state.get("collection")) is None:
        name = known[0] if known else NEW
    TeachState.settle(collection=name)
    st.session_state["collection"] = name if name in known else None
    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar:
        _choose(known, name)
    if name == NEW:
        start.draw()
        return
    collection = OpenCollection.open(name)
    if collection.tree.ids and not policy.read_only():
        with bar:
            _train(collection)

    def under_steps(panel: Callable[[OpenCollection], None]) -> None:
        steps.draw(collection)
        panel(collection)

    others = {
        "Keywords": keywords,
        "Tree": tree,
        "Progress": progress,
        "Counts": counts,
        "Code the file": coding,
        "Files": files,
    }
    panels = {title: partial(under_steps, panel.draw) for title, panel in others.items()}
    if collection.tree.ids:
        lists.panels({"Label": partial(labelling.draw, collection), **panels}, "Label")
        return
    if TeachState.read().panel != "files":  # or the first label that is accepted would open "Label"
        TeachState.settle(panel="tree")
    lists.panels({title: panels[title] for title in ("Tree", "Files")}, "Tree")


def _choose(known: list[str], name: str) -> None:
    if known:
        hidden = {
            "label_visibility": "collapsed",
            "placeholder": "Choose a collection",
            "index": 0 if name in known else None,
        }
        TeachState.control(
            st.selectbox, "Collection", "collection", key="collections", options=known, **hidden
        )
    if known and not policy.read_only():
        st.button(
            "New", key="new", icon=":material/add:", on_click=TeachState.change, kwargs={"collection": NEW}
        )


def _train(collection: OpenCollection) -> None:
    workspace, name = policy.workspace(), collection.store.name
    free = workspace.free_name(name)
    with st.popover("Train", icon=":material/model_training:", type="primary"):
        st.caption("Makes a run to classify with. All runs of a collection are scored on its held-out texts.")
        preset = st.radio("Preset", list(_PRESETS), key="teach_preset", format_func=_PRESETS.__getitem__)
        if chosen := frame.bound_button("Start training", "teach_train", lambda: free, type="primary"):
            with frame.plain_errors(), st.spinner("Starting…"):
                run = training.start(
                    TrainRequest(collection=name, settings=Settings(preset=preset)), chosen, workspace
                )
                TrainState(job=run.name).go(frame.TRAIN_PAGE)
