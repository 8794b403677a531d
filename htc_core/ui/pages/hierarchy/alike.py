"""Which labels the model treats as alike: the whole tree, with its strongest attention as arcs."""

from collections import Counter

import streamlit as st

from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath, lineage
from htc_core.services.inspect.inspected_run import MOST_COMPARED, AlikePair
from htc_core.ui.pages.hierarchy import chosen_label
from htc_core.ui.shell import frame
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import HierarchyState
from htc_core.ui.widgets import html_buttons, labels, links, ring
from htc_core.ui.widgets.bars import small_percent
from htc_core.ui.widgets.text import isolated

_KEYWORDS = 10
_DOCUMENTS = 3


def shown_branch(view: RunView, wanted: LabelPath, label: LabelPath) -> LabelPath:
    """The `wanted` one, or else the widest around the label that fits. It forks, if any does."""
    taxonomy, branch = view.taxonomy, wanted
    if wanted not in taxonomy:
        around = [above for above in ((), *lineage(label)) if taxonomy.children(above)]
        sizes = Counter(
            one[: len(above)] for above in around for one in taxonomy if one[: len(above)] == above
        )
        branch = next((above for above in around if sizes[above] <= MOST_COMPARED), around[-1])
    while len(children := taxonomy.children(branch)) == 1:
        branch = children[0]
    while branch and len(taxonomy.children(branch)) < 2:
        branch = branch[:-1]
    return branch


def _lead(view: RunView, branch: LabelPath, pairs: list[AlikePair]) -> str:
    where = f" under {labels.html(view.taxonomy, branch)}" if branch else ""
    if not pairs:
        return f"No two labels in different branches{where} give each other twice the usual attention."
    one, other = (f"<b>{labels.html(view.taxonomy, label)}</b>" for label in pairs[0][:2])
    return f"Across the branches{where}, the model treats {one} and {other} as most alike."


def draw(view: RunView, label: LabelPath, head: int | None, lead: frame.Container) -> None:
    state, taxonomy = HierarchyState.read(), view.taxonomy
    branch = shown_branch(view, state.branch, label)
    pairs, shown = view.alike(branch, head), view.compared(branch)
    lead.html(f'<div class="htc-answer"><p>{_lead(view, branch, pairs)}</p></div>')
    chosen = state.arc if state.arc <= len(pairs) else 1
    top = max((pair.attention - pair.prior for pair in pairs), default=1)
    arcs = [
        ring.Arc(
            pair[:2], (pair.attention - pair.prior) / top, " and ".join(map(taxonomy.names.short, pair[:2]))
        )
        for pair in pairs
    ]
    left, right = st.container(key="alike").columns([3, 2], gap="medium")
    with left:
        trail = chosen_label.trail(view, branch, "branch") if branch else ""
        html_buttons.draw(
            trail + ring.html(taxonomy, shown, branch, arcs, chosen), "ring", HierarchyState.change
        )
        part = (
            "the whole tree"
            if len(shown) == len(taxonomy)
            else f"{count(len(shown) - len(branch), 'label')} of the tree"
        )
        st.caption(
            f"The ring shows {part}, with the top level outermost. Arcs join the labels whose attention to "
            "each other most exceeds what their distance would give, and a thicker one exceeds it more. "
            "Click an arc for its labels, or a name to look inside that branch."
        )
    if pairs:
        with right:
            _pair(view, pairs[chosen - 1])
            html_buttons.draw(_list(view, pairs, chosen), "pairs", HierarchyState.change)


def _pair(view: RunView, pair: AlikePair) -> None:
    def named(label: LabelPath) -> str:
        name = labels.html(view.taxonomy, label, whole=True)
        size = f'<small class="htc-muted">{count(view.training_counts[label], "training text")}</small>'
        return f"<div>{html_buttons.button(name, {'label': label}, label, 'htc-one')}{size}</div>"

    marks = "".join(f"<mark>{isolated(word)}</mark>" for word in pair.keywords[:_KEYWORDS])
    shared = (
        f'<div class="htc-keywords">Both keep {marks}</div>' if marks else "<p>They share no top keyword.</p>"
    )
    if not pair.among:
        confused = "No held-out text has either, so no confusion can be counted."
    else:
        times = f"in <b>{pair.confused:,}</b>" if pair.confused else "in none"
        confused = f"One is taken for the other {times} of their {count(pair.among, 'held-out text')}."
    html_buttons.draw(
        f'<div class="htc-pair" {html_buttons.revealed(pair[:2], "arc")}>{named(pair.label)}'
        f"{named(pair.other)}<p>On average each gives the other {small_percent(pair.attention)} of its "
        f"attention, {pair.attention / pair.prior:,.1f} times what their distance would give.</p>"
        f"{shared}<p>{confused}</p></div>",
        "pair",
        HierarchyState.change,
    )
    with st.container(key="links_alike", gap="xxsmall"):
        for index in view.mistakes.between(pair.label, pair.other)[:_DOCUMENTS]:
            links.link(view.sample.documents[index].text, "close", links.place(view, index), 60)


def _list(view: RunView, pairs: list[AlikePair], chosen: int) -> str:
    def row(number: int, pair: AlikePair) -> str:
        both = labels.listed(view.taxonomy, pair[:2])
        cells = f'<span class="htc-name">{both}</span><span class="htc-number">{pair.confused:,}</span>'
        return html_buttons.button(cells, {"arc": number}, number, "htc-row other", number == chosen)

    rows = "".join(row(*entry) for entry in enumerate(pairs, 1))
    heading = '<p class="htc-columns"><span>The pairs, strongest first</span><span>Times confused</span></p>'
    return f'{heading}<div class="htc-pairs htc-scrolls">{rows}</div>'
