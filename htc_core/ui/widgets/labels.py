"""A label on a page: its name as HTML, and the field that finds one. Plain text is in `Taxonomy.names`."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from html import escape

import streamlit as st

from htc_core.domain.errors import count
from htc_core.domain.label_names import LabelNames
from htc_core.domain.taxonomy import LabelPath, Taxonomy
from htc_core.ui.shell import frame
from htc_core.ui.widgets import html_buttons
from htc_core.ui.widgets.text import isolated, shorten

_DESCRIBED = 240  # characters of a description that are searched


def own_name(taxonomy: Taxonomy, label: LabelPath) -> str:
    """Its code and name, for a place that shows its parent anyway."""
    code = taxonomy.names.code(label)
    return (f'<span class="htc-code">{escape(code)}</span> ' if code else "") + isolated(label[-1])


def html(taxonomy: Taxonomy, label: LabelPath, whole: bool = False) -> str:
    """Its code and name, and then, fainter, the ancestors that set it apart.

    `whole` is for a list: all its ancestors follow, on a line of their own that is cut at its end.
    """
    names = taxonomy.names
    parts, above = [own_name(taxonomy, label)], names.above(label, whole)
    if above and whole:
        parts.append(f'<span class="htc-above htc-cut">{isolated(above)}</span>')
    elif above:
        parts.append(f'<span class="htc-above">({isolated(above)})</span>')
    return f'<span class="htc-label" title="{escape(names.full(label))}">{" ".join(parts)}</span>'


def heading(taxonomy: Taxonomy, label: LabelPath) -> None:
    """Over the details of the label that was clicked."""
    look = f'class="htc-heading" role="heading" aria-level="3" {html_buttons.revealed(label, "row")}'
    html_buttons.draw(f"<div {look}>{html(taxonomy, label, whole=True)}</div>", "label_heading", dict)


def listed(taxonomy: Taxonomy, labels: Iterable[LabelPath]) -> str:
    """A text's labels, for one cell."""
    return "".join(f"<div>{html(taxonomy, label)}</div>" for label in labels)


def button(taxonomy: Taxonomy, label: LabelPath, look: str = "htc-link", pressed: bool | None = None) -> str:
    """For `html_buttons.draw`. It puts the label in focus."""
    return html_buttons.button(html(taxonomy, label), {"label": label}, label, look, pressed)


def picker(
    taxonomy: Taxonomy,
    caption: str,
    key: str,
    chosen: LabelPath,
    picked: Callable[[LabelPath], None],
    placeholder: str = "",
    show_title: bool = True,
    words: str = "",
) -> None:
    """A search field, which starts with any `words`. `picked` is told the label, or () when it is cleared.

    The browser searches as the visitor types, with assets/label_search.js.
    """

    def report() -> None:
        if choice := st.session_state[key].get("picked"):
            label = tuple(choice["path"])
            picked(label if label in taxonomy else ())

    hint = f"Search {count(len(taxonomy), 'label')}{' by name or code' if taxonomy.codes else ''}"
    shown = {
        "key": key,
        "title": caption,
        "showTitle": show_title,
        "chosen": taxonomy.names.full(chosen) if chosen else "",
        "placeholder": placeholder or hint,
        "words": words,
    }
    with st.container(key=f"picker_{key}", gap=None):
        # The tree has an element of its own. That never changes, so Streamlit sends it only once.
        frame.component("label_shelf", "<i></i>")(
            key=f"{key}_tree", data=_rows(taxonomy.names, taxonomy, key)
        )
        frame.component("label_picker", '<div class="htc-root htc-picker"></div>', "label_search")(
            key=key, data=frame.packed(**shown), on_picked_change=frame.callback(report)
        )


@lru_cache(8)
def _rows(names: LabelNames, taxonomy: Taxonomy, key: str) -> bytes:
    """`names` is only the cache's key, as two taxonomies with other codes are equal."""
    rows = [
        [
            index,
            parent,
            label[-1],
            taxonomy.codes.get(label, ""),
            shorten(taxonomy.descriptions.get(label, ""), _DESCRIBED),
            " ".join(taxonomy.synonyms.get(label, ())),
        ]
        for index, (label, parent) in enumerate(zip(taxonomy, taxonomy.parents, strict=True))
    ]
    return frame.packed(key=key, rows=rows)
