"""Where the tree is weak, and what to do about it."""

from collections.abc import Sequence
from functools import partial
from html import escape
from typing import NamedTuple

import streamlit as st

from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath, is_within
from htc_core.evaluation import label_health as health
from htc_core.services.collections import lifecycle
from htc_core.ui.auth import policy
from htc_core.ui.pages.teach.open_collection import author
from htc_core.ui.shell import frame
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import HierarchyState, TeachState
from htc_core.ui.widgets import html_buttons, links, lists
from htc_core.ui.widgets.text import literal

Finding = health.MixUp | health.Misplaced | health.Sparse | health.Shortcut

_WEAKEST = 3
_WEAK = 0.8  # F1
_ENOUGH_HELD_OUT = 3
_PER_PAGE = 3
_DOCUMENTS = 2


class FindingKind(NamedTuple):
    title: str
    remedy: str


_KINDS = {
    "mix_ups": FindingKind(
        "Labels it cannot tell apart",
        "Merge the two, or add examples and descriptions that set them apart.",
    ),
    "misplaced": FindingKind(
        "Labels that may sit under the wrong parent",
        "If the other parent makes sense to you too, move the label there.",
    ),
    "sparse": FindingKind(
        "Labels with too few examples",
        f"Give each at least {health.FEWEST_EXAMPLES}, describe it, or merge it with a sibling.",
    ),
    "shortcuts": FindingKind(
        "Possible shortcuts",
        "Such a word pulls texts towards the label. If it has nothing to do with the label, click it and "
        "have it ignored, or add examples that use it otherwise.",
    ),
}
_DEEDS: dict[type, tuple[str, TeachState]] = {
    health.MixUp: ("Describe it in Teach", TeachState(panel="tree", edit="describe")),
    health.Misplaced: ("Move it in Teach", TeachState(panel="tree", edit="move")),
    health.Sparse: ("Find texts for it in Teach", TeachState(queue="likely")),
}


def weakest(view: RunView) -> list[LabelPath]:
    """Leaves, by F1. One with a document or two to be judged on comes after the others."""
    scores = {label: view.f1(label) for label in view.held_out_counts if label in view.taxonomy}
    weak = {
        k: f1 for k, f1 in scores.items() if f1 is not None and f1 < _WEAK and not view.taxonomy.children(k)
    }
    sizes = view.held_out_counts
    return sorted(
        weak, key=lambda label: (sizes[label] < _ENOUGH_HELD_OUT, weak[label], -sizes[label], label)
    )


def headline(view: RunView) -> None:
    def named(label: LabelPath) -> str:
        name, texts = escape(view.short_name(label)), count(view.held_out_counts[label], "text")
        button = html_buttons.button(f"<bdi>{name}</bdi>", {"label": label}, label, "htc-link")
        return f'{button} <small class="htc-muted">(F1 {view.f1(label):.2f} on {texts})</small>'

    ranked = weakest(view)
    labels, others = ranked[:_WEAKEST], ranked[_WEAKEST:]
    if not view.held_out_counts:
        said = "This model has no labelled documents, so no label has a score. Label some on the Teach page."
    elif not labels:
        said = f"No label is weak: each leaf that has held-out documents has an F1 of {_WEAK} or more."
    else:
        *first, last = map(named, labels)
        said = f"The model is weakest on {', '.join(first)}{' and ' * bool(first)}{last}."
        lowest = min(view.f1(label) or 0 for label in labels)
        if lower := sum((view.f1(label) or 0) < lowest for label in others):
            rough = f"{count(lower, 'label')} scored lower, on under {_ENOUGH_HELD_OUT} texts."
            said += f' <small class="htc-muted">{rough}</small>'
    html_buttons.draw(f'<div class="htc-answer"><p>{said}</p></div>', "weakest", HierarchyState.change)


def _labels(finding: Finding) -> list[LabelPath]:
    return (
        [finding.label, finding.other]
        if isinstance(finding, health.MixUp | health.Misplaced)
        else [finding.label]
    )


def draw(view: RunView, branch: LabelPath) -> None:
    """Of the labels in a branch. One kind is open at a time."""
    found = {
        name: [one for one in every if not branch or any(is_within(label, branch) for label in _labels(one))]
        for name, every in view.health._asdict().items()
    }
    found = {name: some for name, some in found.items() if some}
    st.subheader("What deserves a look" + " here" * bool(branch), anchor=False)
    if not found:
        st.caption("No frequent mix-up, misplaced label, lack of examples or shortcut was found.")
    wanted = HierarchyState.read().group or ("" if branch else next(iter(found), ""))
    for name, some in found.items():
        title, remedy = _KINDS[name]
        toggled = partial(lambda name, opened: HierarchyState.change(group=name if opened else "none"), name)
        with frame.controlled(
            st.expander, f"{title} ({len(some):,})", f"kind_{name}", name == wanted, toggled
        ):
            if name == wanted:
                st.markdown(remedy)
                _list(view, some)


def _list(view: RunView, findings: Sequence[Finding]) -> None:
    box = st.container(gap="small")
    shown = findings[lists.page_of(len(findings), _PER_PAGE)]
    for number, finding in enumerate(shown):
        title, evidence, documents = _describe(view, finding)
        training = isinstance(finding, health.Misplaced | health.Sparse)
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
            for index in documents[:_DOCUMENTS]:
                links.link(texts[index].text, "article", links.place(view, index, training=training), 44)
            if type(finding) in _DEEDS and not policy.read_only():
                deed, there = _DEEDS[type(finding)]
                if st.button(deed, key=f"finding_deed_{number}", type="tertiary", icon=":material/school:"):
                    _teach(view, there.model_copy(update={"label": finding.label}))


def _teach(view: RunView, there: TeachState) -> None:
    with st.spinner("Opening the run's collection…"):
        store = lifecycle.for_run(view.run, policy.workspace(), author())
    there.model_copy(update={"run": view.name, "collection": store.name}).go(frame.TEACH_PAGE)


def _describe(view: RunView, finding: Finding) -> tuple[str, str, list[int]]:
    """Its title, evidence and documents."""
    names = [view.short_name(label) for label in _labels(finding)]
    match finding:
        case health.MixUp(_, _, documents, among):
            evidence = f"One is taken for the other in {len(documents):,} of their {among:,} held-out texts."
            return " versus ".join(names), evidence, documents
        case health.Misplaced(label, _, documents, among):
            evidence = (
                f"{len(documents):,} of its {among:,} training texts are more like those under {names[1]} "
                f"than like the others under {label[-2]}."
            )
            return f"{names[0]}: under {names[1]}?", evidence, documents
        case health.Sparse(label, documents):
            missed, held_out = len(view.missed.get(label, ())), view.held_out_counts[label]
            cost = f" It is missed in {missed:,} of its {count(held_out, 'held-out text')}." * bool(held_out)
            return names[0], f"It has {count(len(documents), 'training example')}.{cost}", documents
    evidence = (
        f"Of the {finding.among:,} held-out texts with this keyword that are given the label, "
        f"{len(finding.documents):,} do not have it."
    )
    return f"“{finding.word}” for {names[0]}", evidence, finding.documents
