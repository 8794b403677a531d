"""How many texts each label has, how sure that is, and which texts they are."""

from html import escape
from typing import TYPE_CHECKING

import streamlit as st

from htc_core.collection.store import Store
from htc_core.domain.errors import UserError, count
from htc_core.domain.taxonomy import LabelPath, is_within
from htc_core.services.collections import counts
from htc_core.teaching.counts import bars
from htc_core.teaching.counts.findings import Entry, Findings
from htc_core.teaching.counts.groups import AmbiguousDates, Groups
from htc_core.ui.auth import policy
from htc_core.ui.pages.teach.open_collection import OpenCollection
from htc_core.ui.shell import frame, messages
from htc_core.ui.shell.state import TeachState
from htc_core.ui.widgets import downloads, html_buttons, labels, lists
from htc_core.ui.widgets.text import isolated, literal, shorten

if TYPE_CHECKING:
    from htc_core.teaching.counts.census import Census

_PER_PAGE, _SHOWN_CHARACTERS = 15, 600
_PERIODS = {"day": "Day", "week": "Week", "month": "Month"}
_ORDERS = {"day-first": "The day", "month-first": "The month"}
_CODERS = {"person": "By a person", "index": "By the index", "model": "By the model"}


def draw(collection: OpenCollection) -> None:
    try:
        counts.require_countable(collection.store)
    except UserError as error:
        st.info(messages.markdown(error.message))
        return
    census, top = _census(collection), st.container()
    controls, notices = st.container(horizontal=True, vertical_alignment="bottom"), st.container()
    with controls:
        findings = Findings(
            census, None if policy.read_only() else _choose_split(collection.store, census, notices)
        )
        st.space("stretch")
        _downloads(collection.store, findings)
    with top:
        _basis(findings)
    state = TeachState.read()
    chosen = opened = Entry(state.label, state.remainder)
    if chosen not in findings.entries():
        chosen, opened = findings.family()[0], Entry(())
    left, right = st.columns(2, gap="large")
    with left:
        _tree(findings, chosen, opened.path)
        st.caption(f"{bars.tree_caption(findings)} Click one for its children and its texts.")
    with right:
        _details(findings, chosen)
    with st.expander("How the texts were coded"):
        st.markdown(literal(findings.method))


@st.cache_resource(max_entries=2, show_spinner=False)
def _known(collection: str, revision: int) -> dict[str, "Census"]:
    """Filled by its caller, as a cached function cannot show its progress."""
    return {}


def _census(collection: OpenCollection) -> "Census":
    store = collection.store
    if "census" not in (known := _known(store.facts.key, store.revision())):
        with frame.progress(f"{counts.COUNTING}…") as tick:
            from htc_core.teaching.counts.census import Census

            known["census"] = Census(collection.refitter.wholly_fitted(tick), store.came_answered(), tick)
    return known["census"]


@st.cache_resource(max_entries=2, show_spinner=False)
def _own_columns(_store: Store, collection: str, revision: int) -> counts.OwnColumns:
    return counts.own_columns(_store)


def _choose_split(store: Store, census: "Census", notices: frame.Container) -> Groups | None:
    if not (columns := _own_columns(store, store.facts.key, census.state.revision)):
        return None
    options = {"options": ["", *columns], "format_func": lambda name: name or "Nothing", "width": 220}
    by, state, groups = (
        TeachState.control(st.selectbox, "Split by", "by", "", **options),
        TeachState.read(),
        None,
    )
    if not by:
        return None
    request = counts.CountsRequest(by=by, period=state.period or None, date_order=state.date_order or None)
    asks_order = bool(state.date_order)
    try:
        groups = counts.split(columns, [text.id for text in census.texts], request)
    except UserError as error:
        asks_order |= isinstance(error, AmbiguousDates)
        notices.error(messages.markdown(error.message), icon=":material/error:")
    if period := (groups and groups.period) or state.period:
        TeachState.control(
            lists.switch, "Period", "period", period, options=[*_PERIODS], format_func=_PERIODS.get
        )
    if asks_order:
        title = messages.TITLES["date_order"]
        TeachState.control(
            st.segmented_control, title, "date_order", options=[*_ORDERS], format_func=_ORDERS.get
        )
    return groups


def _downloads(store: Store, findings: Findings) -> None:
    if policy.read_only():
        return
    private = "The report quotes a few texts of each label. Leave them out if they are private."
    quotations = TeachState.control(st.checkbox, "Quotations", "quotations", help=private)
    for title, file in (("Report", "findings.html"), ("Excel", "counts.xlsx"), ("CSV", "counts.csv")):
        downloads.button(
            title,
            f"{store.name}-{file}",
            lambda out: counts.write(store, findings, out, quotations),
            f"download_{title}",
        )


def _basis(findings: Findings) -> None:
    said = literal(f"{findings.basis} {findings.advice}")
    if findings.sample.basis == "guess":
        st.warning(said, icon=":material/warning:")
    else:
        st.markdown(said)
    offers = (
        ("random", findings.sample.more, "Label {} at random"),
        ("skipped", findings.sample.skipped, "Look again at {}"),
    )
    with st.container(horizontal=True):
        for queue, size, title in offers:
            if size and not policy.read_only():
                st.button(
                    title.format(count(size, "skipped text" if queue == "skipped" else "text")),
                    key=f"label_{queue}",
                    type="primary" if findings.sample.basis == "guess" else "secondary",
                    on_click=TeachState.change,
                    kwargs={"panel": "label", "queue": queue},
                )


def _tree(findings: Findings, chosen: Entry, opened: LabelPath) -> None:
    """The top level, and the children of each label down to the `opened` one."""
    widest, rows = bars.scale(map(findings.figure, findings.family())), []
    for entry in findings.entries():
        if is_within(opened, parent := entry.path if entry.remainder else entry.path[:-1]):
            more = {"style": f"--depth: {len(parent)}"}
            if not entry.remainder and findings.taxonomy.children(entry.path):
                more["aria-expanded"] = "true" if is_within(opened, entry.path) else "false"
            cells, choice = (
                bars.entry_cells(findings, entry, widest),
                {"label": entry.path, "remainder": entry.remainder},
            )
            rows.append(html_buttons.button(cells, choice, entry, "htc-count", entry == chosen, **more))
    html = f'<div class="htc-counts htc-unfolds htc-scrolls">{bars.HEADINGS}{"".join(rows)}</div>'
    html_buttons.draw(html, "counts_tree", TeachState.change)


def _details(findings: Findings, entry: Entry) -> None:
    look = f'class="htc-heading" role="heading" aria-level="3" {html_buttons.revealed(entry, "remainder")}'
    html, group, groups = f"<div {look}>{isolated(findings.name(entry))}</div>", None, findings.groups
    if groups:
        names = [*map(groups.name, range(len(groups.values)))]
        group = names.index(wanted) if (wanted := TeachState.read().group) in names else None
        rows = (
            html_buttons.button(
                cells, {"group": None if n == group else names[n]}, n, "htc-count", n == group
            )
            for n, cells in enumerate(bars.group_cells(findings, entry))
        )
        html += f'<div class="htc-counts htc-scrolls">{bars.HEADINGS}{"".join(rows)}</div>'
    html_buttons.draw(html, "counts_groups", TeachState.change)
    if groups:
        st.caption(f"{bars.split_caption(findings)} Click one for its texts.")
    _texts(findings, entry, group)


def _texts(findings: Findings, entry: Entry, group: int | None) -> None:
    from htc_core.teaching.counts.examples import examples

    rows, census = findings.rows_of(entry, group), findings.census
    where = f" in {findings.groups.name(group)}" if findings.groups and group is not None else ""
    said = f"{count(len(rows), 'text')}{where} with this answer."
    if len(rows) != (size := findings.figure(entry, group).size):
        said += f" The count, {size:,}, also allows for the model's doubts"
        said += " and mistakes." if findings.sample.basis == "sample" else "."
    st.caption(literal(said))
    slot, items = st.container(), []
    for text, answer, keywords in examples(census, rows[lists.page_of(len(rows), _PER_PAGE)], entry.path):
        below = [path for path in answer.paths if is_within(path, entry.path) and path != entry.path]
        coded = ", ".join(labels.html(findings.taxonomy, path) for path in below)
        marks = "".join(f'<mark dir="auto">{escape(word)}</mark>' for word in keywords)
        items.append(
            f'<div class="htc-example"><div dir="auto">{escape(shorten(text.text, _SHOWN_CHARACTERS))}</div>'
            f'<div class="htc-keywords">{marks}'
            f"<small>{_CODERS[answer.source]}{coded and ': '}{coded}</small></div></div>"
        )
    if items:
        slot.html("".join(items))
