"""Asking for proposals, and what each of them holds."""

from collections.abc import Sequence
from html import escape
from typing import Any

import streamlit as st

from htc_core.collection import proposal_edits
from htc_core.collection.proposals import Proposal
from htc_core.collection.state import CollectionState, Text
from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath, is_within, show_path
from htc_core.services.collections import growing
from htc_core.ui.auth import policy
from htc_core.ui.pages.teach.open_collection import OpenCollection
from htc_core.ui.shell import frame
from htc_core.ui.shell.state import TeachState
from htc_core.ui.widgets import html_buttons
from htc_core.ui.widgets.text import isolated, literal, shorten

_FIRST, _MOST = 15, 200  # additions to a tree that are shown at first; the end of the slider
_TEXTS_FOR_A_LABEL = 8
_LISTED = 10
_ASKED = "proposals_asked"  # for how many; 0 leaves that open


def controls(collection: OpenCollection, state: CollectionState, standing: Sequence[Proposal]) -> None:
    """A collection with no tree gets its proposals unasked, once in each visit."""
    if policy.read_only() or not state.texts:
        return
    session, has_tree, apply = st.session_state, bool(state.tree.ids), collection.editor.apply
    if not (has_tree or standing or session.get(visited := f"proposed_{collection.store.facts.key}")):
        session[visited], session[_ASKED] = True, 0

    def ask(size: int) -> None:
        session[_ASKED] = size

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if standing:
            most = max(2, len(standing) + 1, min(_MOST, len(state.texts) // _TEXTS_FOR_A_LABEL))
            sizes: dict[str, Any] = {"min_value": 1, "max_value": most, "width": 280}
            frame.controlled(st.slider, "Fewer or more proposals", "proposals", len(standing), ask, **sizes)
            accept = collection.doing(apply, proposal_edits.accept_branch, ())
            st.button("Accept all", key="accept_all", type="primary", on_click=accept)
            clear = collection.doing(apply, proposal_edits.offer, [], label=None)
            st.button("Clear", key="clear_proposals", on_click=clear, help="They can be proposed again.")
        else:
            title, first = ("What is my tree missing?", _FIRST) if has_tree else ("Propose labels", 0)
            st.button(title, key="propose", icon=":material/lightbulb:", on_click=ask, args=(first,))
    if _ASKED in session:
        with frame.plain_errors():
            _propose(collection, session.pop(_ASKED) or None)


def _propose(collection: OpenCollection, size: int | None) -> None:
    slot = st.empty()
    try:
        with slot.container(), st.spinner("Looking for groups…"), frame.progress("Reading the texts") as tick:
            found = growing.proposals(collection.store, collection.refitter.reader(), size, tick)
            if found:
                collection.editor.apply(proposal_edits.offer, found)
    finally:
        slot.empty()
    if found and size and size != _FIRST and len(found) < size:
        st.toast(f"The texts give no more than {count(len(found), 'proposal')}.")
    if found:
        st.rerun()
    st.info(growing.NOTHING_MISSING)


def _buttons(title: str, proposals: Sequence[Proposal], key: str) -> None:
    def line(proposal: Proposal) -> str:
        path = proposal.path
        name = html_buttons.button(isolated(path[-1]), {"label": path}, path)
        about = f"{count(len(proposal.ids), 'text')}: {', '.join(proposal.keywords)}"
        return f'<li>{name}<span class="htc-above htc-cut">{escape(about)}</span></li>'

    listed = f'<b>{title}</b><ul class="htc-proposals">{"".join(map(line, proposals))}</ul>'
    html_buttons.draw(listed, key, lambda label: TeachState.change(label=tuple(label)))


def best(standing: Sequence[Proposal]) -> None:
    if standing:
        _buttons("Start with these proposals", standing[:_LISTED], "best_proposals")


def _quote(title: str, texts: Sequence[Text]) -> None:
    if texts:
        quoted = "".join(f'<p class="htc-text">{escape(shorten(text.text, 300))}</p>' for text in texts)
        st.html(f'<div class="htc-samples"><b>{title}</b>{quoted}</div>')


def details(
    collection: OpenCollection, state: CollectionState, standing: Sequence[Proposal], path: LabelPath
) -> None:
    within = [proposal for proposal in standing if is_within(proposal.path, path)]
    own = next((proposal for proposal in within if proposal.path == path), None)
    look = f'class="htc-heading" role="heading" aria-level="3" {html_buttons.revealed(path, "row")}'
    html_buttons.draw(f"<div {look}>{isolated(path[-1])}</div>", "label_heading", dict)
    size, parent = count(sum(len(proposal.ids) for proposal in within), "text"), show_path(path[:-1])
    if own and own.kind == "split" and parent:
        st.caption(literal(f"Proposed as a part of {parent}, whose texts fall into groups. It has {size}."))
    else:
        st.caption(literal(f"Proposed {f'under {parent}' if parent else 'at the top level'}, with {size}."))
    if not policy.read_only():
        with st.container(horizontal=True):
            many, apply = f" all {len(within)}" if len(within) > 1 else "", collection.editor.apply
            accept = collection.doing(apply, proposal_edits.accept_branch, path)
            st.button(f"Accept{many}", key="accept", type="primary", on_click=accept)
            dismiss = collection.doing(apply, proposal_edits.dismiss_branch, path, label=None)
            st.button(f"Dismiss{many}", key="dismiss", on_click=dismiss, help="It is not proposed again.")
    if own:
        st.markdown(f"**Keywords:** {literal(', '.join(own.keywords))}")
        typical, borderline = own.samples(state.texts)
        _quote("Typical texts", typical)
        _quote("Borderline texts", borderline)
    if below := [proposal for proposal in within if proposal is not own]:
        _buttons("Under it", below, "proposals_below")
