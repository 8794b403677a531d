"""Revising the tree from a file: the questions, the differences, and the button that applies them."""

from html import escape

import streamlit as st

from htc_core.collection.revision.plan import Difference, coded
from htc_core.domain.errors import count
from htc_core.domain.label_names import LabelNames
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.taxonomy import LabelPath, Taxonomy
from htc_core.services.collections import revision
from htc_core.services.collections.correspondence import Correspondence
from htc_core.ui.auth import policy
from htc_core.ui.pages.teach import uploads
from htc_core.ui.pages.teach.open_collection import OpenCollection
from htc_core.ui.shell import frame
from htc_core.ui.uploads import file_kinds
from htc_core.ui.uploads.draft import Draft
from htc_core.ui.widgets import lists
from htc_core.ui.widgets.text import literal

_QUESTIONS, _ROWS = 5, 25  # on a page
_NOWHERE = "Nothing: label its texts again"
_read_table = st.cache_resource(max_entries=2, show_spinner="Reading the file…")(
    lambda file: Correspondence(file, ReadOptions())
)

Heirs = dict[LabelPath, list[LabelPath]]  # the empty path stands for no label


def draw(collection: OpenCollection) -> None:
    st.subheader("A revised taxonomy", anchor=False)
    st.caption(
        "A label keeps its texts if its name is still under the same parent. You are asked about the rest."
    )
    draft = Draft(policy.workspace(), "teach", f"-revise-{collection.store.name}")
    left, right = st.columns(2, gap="large")
    with left:
        found = uploads.taxonomy(
            draft, "The revised taxonomy", file_kinds.revised_taxonomy(collection.editor)
        )
    with right:
        kind = file_kinds.correspondence(lambda: collection.tree.taxonomy)
        file = draft.upload("Correspondence table, if there is one", "correspondence", kind)
    if found is None:
        return
    if draft.get("answers_for") != draft.get("taxonomy"):
        draft.set(answers_for=draft.get("taxonomy"), answers=None)
    ours, revised = collection.tree.taxonomy, found.taxonomy
    stored = {tuple(old): [*map(tuple, new)] for old, new in draft.get("answers", [])}
    heirs = {old: new for old, new in stored.items() if old in ours and all(p in revised for p in new if p)}
    if heirs:
        st.button("Forget my answers", key="forget_answers", on_click=draft.setter(answers=None))
    with frame.plain_errors():
        send = {old: set(new) for old, new in heirs.items()}
        request = revision.ReviseRequest(revised, _read_table(file) if file else None, send)
        differences = revision.differences(collection.editor, request)
        frame.warnings(collection.notices.warnings)
        collection.notices.warnings.clear()
        if not differences:
            st.success("This file changes nothing in the tree.")
            return
        _questions(draft, ours, revised, differences, heirs)
        _table(revised, differences)
        _offer(collection, draft, request, differences)


def _questions(
    draft: Draft, ours: Taxonomy, revised: Taxonomy, differences: list[Difference], heirs: Heirs
) -> None:
    """Those that are answered stay in their place, so that the answer can be changed."""
    asked = {entry.before: entry for entry in differences if entry.question}
    labels, slot = sorted({*asked, *heirs}), st.container()
    for old in labels[lists.page_of(len(labels), _QUESTIONS, "pair_page")]:

        def answer(chosen: list[LabelPath], old: LabelPath = old) -> None:
            chosen = [()] if chosen[-1:] == [()] else [path for path in chosen if path]
            draft.set(answers=[pair for pair in (heirs | {old: chosen}).items() if pair[1]])

        with slot.container(border=True):
            entry = asked.get(old)
            if entry:
                st.markdown(f":orange[:material/help:] {literal(entry.question or '')}")
                if entry.documents:
                    st.caption(f"It has {count(entry.documents, 'text')}, such as:")
                for text in entry.texts:
                    st.caption(literal(f"“{text}”"))
            else:
                st.markdown(f":green[:material/check:] {literal(coded(ours, old))}")
            frame.controlled(
                st.multiselect,
                "It becomes",
                f"heir_{old!r}",
                heirs.get(old, []),
                answer,
                options=list(dict.fromkeys([*(entry.candidates if entry else ()), (), *revised])),
                format_func=lambda path: coded(revised, path) if path else _NOWHERE,
                placeholder="Choose a label, or several to split it",
                select_all=False,
            )


def _label(path: LabelPath, code: str | None) -> str:
    ancestors = LabelNames([path], {}).above(path) if path else ""
    above = f'<span class="htc-above htc-cut">{escape(ancestors)}</span>' if path[:-1] else ""
    return f"<div><b>{escape(code or '')}</b> {escape(path[-1])}{above}</div>" if path else ""


def _row(entry: Difference, revised: Taxonomy) -> str:
    then = _label(entry.after, entry.code_after)
    then += "".join(_label(path, revised.codes.get(path)) for path in entry.successors)
    if entry.candidates:
        then += "<i>Perhaps</i>" + "".join(_label(path, revised.codes.get(path)) for path in entry.candidates)
    kind = "question" if entry.question else entry.kind
    return (
        f"<tr><td>{kind.capitalize()}<br><small>{count(entry.documents, 'text')}</small></td>"
        f'<td style="overflow-wrap: anywhere">{_label(entry.before, entry.code_before)}</td>'
        f'<td style="overflow-wrap: anywhere">{then}</td></tr>'
    )


def _table(revised: Taxonomy, differences: list[Difference]) -> None:
    """In HTML, whose cells wrap where a data frame's would cut long names off."""
    st.caption(f"{count(len(differences), 'difference')}, those with the most texts first.")
    ordered, slot = (
        sorted(differences, key=lambda entry: (-entry.documents, not entry.question)),
        st.container(),
    )
    rows = "".join(_row(entry, revised) for entry in ordered[lists.page_of(len(ordered), _ROWS)])
    slot.html(
        '<div class="htc-table"><table><thead><tr><th>Change</th><th>Now</th><th>Then</th></tr></thead>'
        f'<tbody style="vertical-align: top">{rows}</tbody></table></div>'
    )


def _offer(
    collection: OpenCollection, draft: Draft, request: revision.ReviseRequest, differences: list[Difference]
) -> None:
    def revise() -> str:
        said = revision.revise(collection.editor, request)
        draft.set(taxonomy=None, correspondence=None, answers=None)
        return said

    if lost := [verdict for entry in differences for verdict in entry.lost_verdicts]:
        st.warning(literal(f"{count(len(lost), 'verdict')} would go: {'; '.join(lost)}."))
    questions = sum(bool(entry.question) for entry in differences)
    if questions:
        st.caption(f"Answer {count(questions, 'question')} first, or give a correspondence table.")
    act = collection.doing(revise)
    st.button("Revise the tree", key="revise", type="primary", on_click=act, disabled=bool(questions))
