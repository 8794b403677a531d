"""Where the tree is weak, and what to do about it."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath, is_within
from htc_core.evaluation import label_health as health
from htc_core.services.collections import lifecycle
from htc_core.services.inspect.findings import KINDS, NO_FINDINGS, describe
from htc_core.services.inspect.inspected_run import ENOUGH_HELD_OUT, WEAK_F1
from htc_core.ui.auth import policy
from htc_core.ui.pages.teach.open_collection import author
from htc_core.ui.shell import frame
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import HierarchyState, TeachState
from htc_core.ui.widgets import html_buttons, links, lists
from htc_core.ui.widgets.text import in_a_list, literal

_WEAKEST = 3
_PER_PAGE = 3
_DOCUMENTS = 2
_DEEDS: dict[type, tuple[str, TeachState]] = {
    health.MixUp: ("Describe it in Teach", TeachState(panel="tree", edit="describe")),
    health.Misplaced: ("Move it in Teach", TeachState(panel="tree", edit="move")),
    health.Sparse: ("Find texts for it in Teach", TeachState(queue="likely")),
}


def headline(view: RunView) -> None:
    def named(label: LabelPath) -> str:
        button = html_buttons.label_button(view.short_name(label), label, "htc-link")
        texts = count(view.held_out_counts[label], "text")
        return f'{button} <small class="htc-muted">(F1 {view.f1(label):.2f} on {texts})</small>'

    labels, others = view.weakest[:_WEAKEST], view.weakest[_WEAKEST:]
    if not view.held_out_counts:
        said = "This model has no labelled documents, so no label has a score. Label some on the Teach page."
    elif not labels:
        said = f"No label is weak: each leaf that has held-out documents has an F1 of {WEAK_F1} or more."
    else:
        said = f"The model is weakest on {in_a_list(map(named, labels))}."
        lowest = min(view.f1(label) or 0 for label in labels)
        if lower := sum((view.f1(label) or 0) < lowest for label in others):
            rough = f"{count(lower, 'label')} scored lower, on under {ENOUGH_HELD_OUT} texts."
            said += f' <small class="htc-muted">{rough}</small>'
    html_buttons.draw(f'<div class="htc-answer"><p>{said}</p></div>', "weakest", HierarchyState.change)


def draw(view: RunView, branch: LabelPath) -> None:
    """Of the labels in a branch. One kind is open at a time."""

    def is_here(finding: health.Finding) -> bool:
        return not branch or any(is_within(label, branch) for label in health.labels_of(finding))

    def toggled(name: str, opened: bool) -> None:
        HierarchyState.change(group=name if opened else "none")

    kinds = view.health.by_kind()
    found = {name: some for name in kinds if (some := list(filter(is_here, kinds[name])))}
    st.subheader("What deserves a look here" if branch else "What deserves a look", anchor=False)
    if not found:
        st.caption(NO_FINDINGS)
    wanted = HierarchyState.read().group or ("" if branch else next(iter(found), ""))
    for name, some in found.items():
        title, remedy = KINDS[name]
        heading = f"{title} ({len(some):,})"
        with frame.controlled(st.expander, heading, f"kind_{name}", name == wanted, partial(toggled, name)):
            if name == wanted:
                st.markdown(remedy)
                _list(view, some)


def _list(view: RunView, findings: Sequence[health.Finding]) -> None:
    box = st.container(gap="small")
    shown = findings[lists.page_of(len(findings), _PER_PAGE)]
    for number, finding in enumerate(shown):
        title, evidence = describe(view, finding, view.short_name)
        training = health.is_about_training(finding)
        texts = view.documents("train" if training else view.held_out)
        with box.container(key=f"links_finding_{number}", gap=None):
            st.button(
                f"**{literal(title)}**",
                key=f"finding_{number}",
                type="tertiary",
                on_click=HierarchyState.change,
                kwargs={"label": finding.label, "phrase": getattr(finding, "word", None)},
            )
            st.caption(literal(evidence))
            for index in finding.documents[:_DOCUMENTS]:
                links.link(texts[index].text, "article", links.place(view, index, training=training), 44)
            if type(finding) in _DEEDS and not policy.read_only():
                deed, there = _DEEDS[type(finding)]
                if st.button(deed, key=f"finding_deed_{number}", type="tertiary", icon=":material/school:"):
                    _teach(view, there.model_copy(update={"label": finding.label}))


def _teach(view: RunView, there: TeachState) -> None:
    with st.spinner("Opening the run's collection…"):
        store = lifecycle.for_run(view.run, policy.workspace(), author())
    there.model_copy(update={"run": view.name, "collection": store.name}).go(frame.TEACH_PAGE)
