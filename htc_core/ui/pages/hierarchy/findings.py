"""Where the tree is weak, and what to do about it."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath, is_within
from htc_core.evaluation import label_health as health
from htc_core.services.inspect.health import KINDS, NO_FINDINGS, describe, listed
from htc_core.ui.auth import policy
from htc_core.ui.pages.hierarchy import remedies
from htc_core.ui.shell import frame
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import HierarchyState
from htc_core.ui.widgets import html_buttons, labels, links, lists
from htc_core.ui.widgets.text import in_a_list, literal

_WEAKEST = 3
_PER_PAGE = 2
_MOST_LISTED = 20
_DOCUMENTS = 2


def headline(view: RunView) -> None:
    def named(weak: health.Weak) -> str:
        figures = f"F1 {view.f1(weak.label):.2f}, {count(len(weak.documents), 'mistake')}"
        return f'{labels.button(view.taxonomy, weak.label)} <small class="htc-muted">({figures})</small>'

    if not view.held_out_counts:
        said = "This model has no labelled documents, so no label has a score. Label some on the Teach page."
    elif weakest := view.health.weak[:_WEAKEST]:
        lead = "weak labels with the most mistakes are" if weakest[1:] else "only weak label is"
        said = f"The {lead} {in_a_list(map(named, weakest))}."
    else:
        said = f"No label is weak: each leaf that can be scored has an F1 of {health.WEAK_F1} or more."
    html_buttons.draw(f'<div class="htc-answer"><p>{said}</p></div>', "weakest", HierarchyState.change)


def draw(view: RunView, branch: LabelPath) -> None:
    """Of the labels in a branch. One kind is open at a time."""

    def is_here(finding: health.Finding) -> bool:
        if isinstance(finding, health.Weak) and finding.label == branch:  # its details have said it all
            return False
        return not branch or any(is_within(label, branch) for label in health.labels_of(finding))

    def toggled(name: str, opened: bool) -> None:
        HierarchyState.change(group=name if opened else "none")

    kinds = view.health.by_kind()
    found = {name: some for name in kinds if (some := list(filter(is_here, kinds[name])))}
    if found or not branch:
        st.subheader("What deserves a look here" if branch else "What deserves a look", anchor=False)
    if not (found or branch):
        st.caption(NO_FINDINGS)
    wanted = HierarchyState.read().group or ("" if branch else next(iter(found), ""))
    for name, some in found.items():
        heading = f"{KINDS[name].title} ({len(some):,})"
        with frame.controlled(st.expander, heading, f"kind_{name}", name == wanted, partial(toggled, name)):
            if name == wanted:
                click = f" Click “{remedies.IGNORE}” to see what that would change, and to store it."
                st.markdown(
                    KINDS[name].remedy + (click if name == "shortcuts" and not policy.read_only() else "")
                )
                _list(view, some)


def _list(view: RunView, found: Sequence[health.Finding]) -> None:
    box, (findings, unused) = st.container(gap="small"), listed(view, found)
    first = findings[:_MOST_LISTED]
    for number, finding in enumerate(first[lists.page_of(len(first), _PER_PAGE)]):
        title, evidence = describe(view, finding)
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
            remedies.draw(view, finding, f"remedy_{number}")
    if len(findings) > len(first):
        st.caption(f"These are the {len(first)} with the most texts at stake. Open a branch for its own.")
    if unused:
        st.caption(f"{unused} Open one in the tree, to describe it or find texts for it.")
