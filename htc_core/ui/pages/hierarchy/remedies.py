"""The buttons that carry a finding to Teach, with its remedy filled in."""

import streamlit as st

from htc_core.evaluation.label_health import Finding, Misplaced, MixUp, Shortcut, Weak
from htc_core.services.collections import run_collection
from htc_core.ui.auth import policy
from htc_core.ui.pages.teach.open_collection import author
from htc_core.ui.shell import frame
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import TeachState

IGNORE = "Ignore the word"


def _places(view: RunView, finding: Finding) -> dict[str, TeachState]:
    label = finding.label
    if isinstance(finding, Misplaced):
        return {"Move it": TeachState(panel="tree", edit="move", label=label, target=finding.other)}
    if isinstance(finding, Shortcut):
        return {IGNORE: TeachState(panel="keywords", verdict="ignore", label=label, phrase=finding.word)}
    places = {
        "Find texts for it": TeachState(queue="likely", label=label),
        "Describe it": TeachState(panel="tree", edit="describe", label=label),
    }
    other = (
        finding.other if isinstance(finding, MixUp) else finding.rival if isinstance(finding, Weak) else None
    )
    if other is None or other not in view.taxonomy:
        return places
    smaller, larger = sorted((label, other), key=view.training_counts.__getitem__)
    merge = {"Merge the two": TeachState(panel="tree", edit="merge", label=smaller, target=larger)}
    return merge | {"Describe it": places["Describe it"]} if isinstance(finding, MixUp) else places | merge


def draw(view: RunView, finding: Finding, key: str) -> None:
    if policy.read_only() or finding.label not in view.taxonomy:
        return
    with st.container(horizontal=True, gap="xsmall", key=f"remedies_{key}"):
        places = _places(view, finding)
        clicked = [name for name in places if st.button(name, key=f"{key}_{name}", icon=":material/school:")]
    if clicked:
        with st.spinner("Opening the run's collection…"):
            store = run_collection.for_run(view.run, policy.workspace(), author())
        places[clicked[0]].model_copy(update={"run": view.name, "collection": store.name}).go(
            frame.TEACH_PAGE
        )
