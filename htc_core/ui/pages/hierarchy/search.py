"""Finding a label by its name or code."""

import streamlit as st

from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath, Taxonomy, show_path
from htc_core.ui.pages.hierarchy import chosen_label
from htc_core.ui.shell import frame
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import HierarchyState
from htc_core.ui.widgets import html_buttons
from htc_core.ui.widgets.html_buttons import label_button

_MOST_LISTED = 1500  # a drop-down sends the browser all its labels again at every click
_MOST_FOUND = 8


def _title(taxonomy: Taxonomy, label: LabelPath) -> str:
    return show_path(label) + (f" ({taxonomy.codes[label]})" if label in taxonomy.codes else "")


def matches(taxonomy: Taxonomy, query: str) -> list[LabelPath]:
    """Labels whose path or code has every word. A whole name or code comes first, then a part of a name."""
    words = query.casefold().split()
    whole = " ".join(words)

    def rank(label: LabelPath) -> tuple[bool, bool, int]:
        name = label[-1].casefold()
        return whole not in (name, taxonomy.codes.get(label, "").casefold()), whole not in name, len(label)

    titles = ((label, _title(taxonomy, label).casefold()) for label in taxonomy)
    return sorted((label for label, title in titles if all(word in title for word in words)), key=rank)


def draw(view: RunView, chosen: LabelPath, bar: frame.Container) -> None:
    """The field goes into the `bar`."""
    taxonomy = view.taxonomy
    hint = f"Search {count(len(taxonomy), 'label')}{' by name or code' if taxonomy.codes else ''}"
    look = {"label_visibility": "collapsed", "placeholder": hint}
    if len(taxonomy) <= _MOST_LISTED:
        frame.controlled(
            bar.selectbox,
            "Find a label",
            "label_search",
            chosen or None,
            chosen_label.choose,
            options=taxonomy.paths,
            index=None,
            format_func=lambda label: _title(taxonomy, label),
            filter_mode="contains",  # a long path holds the letters of most queries in order
            **look,
        )
        return

    def search(query: str) -> None:
        best = matches(taxonomy, query)[:1] if query.strip() else []
        HierarchyState.change(search=query.strip(), label=next(iter(best), chosen))

    query = HierarchyState.read().search
    frame.controlled(bar.text_input, "Find a label", "label_words", query, search, type="search", **look)
    with st.container():
        if query:
            html_buttons.draw(_found(taxonomy, query, chosen), "found", HierarchyState.change)


def _found(taxonomy: Taxonomy, query: str, chosen: LabelPath) -> str:
    found = matches(taxonomy, query)
    chips = "".join(
        label_button(_title(taxonomy, label), label, "htc-chip", label == chosen)
        for label in found[:_MOST_FOUND]
    )
    rest = len(found) - _MOST_FOUND
    note = f"and {rest:,} more: add a word" if rest > 0 else "" if found else "No label has all these words."
    return f'<div class="htc-chips">{chips}<span class="htc-muted">{note}</span></div>'
