"""What the Graphormer lends a kept word. It is drawn on the tree where that matters, or on request."""

import numpy as np

from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath, with_ancestors
from htc_core.explain.results import Mark
from htc_core.ui.pages.document.shown_document import ShownDocument
from htc_core.ui.widgets import html_buttons, labels
from htc_core.ui.widgets.labels import own_name
from htc_core.ui.widgets.text import isolated, shorten
from htc_core.ui.widgets.tree_rows import by_branch, cells, nested, relation

TITLE = "What the tree lends a word"
_CAPTION = (
    "The Graphormer mixes related labels into each label. Each bar is a part of the generator's logit for "
    "this word, and a hatched bar counts against it."
)
_WORDS = 6
_CHECKED_LABELS = 3
_LENDERS = 3
_LEAST_SHARE = 0.01


def choices(case: ShownDocument) -> list[Mark]:
    """The strongest different marked words, those of the deepest labels first. None without a Graphormer."""
    if case.view.settings.graph_encoder != "graphormer":
        return []
    best: dict[str, Mark] = {}
    for mark in sorted(case.marks, key=lambda mark: (-len(mark.label), -mark.score)):
        if mark.position not in case.removed:
            best.setdefault(case.words.word(mark.position).casefold(), mark)
    return list(best.values())[:_WORDS]


def _borrower(case: ShownDocument, marks: list[Mark]) -> Mark | None:
    """A label's strongest word, if another label lends it enough to matter."""
    strongest: dict[LabelPath, Mark] = {}
    for mark in marks:
        strongest.setdefault(mark.label, mark)
    checked = list(strongest.values())[:_CHECKED_LABELS]
    return next((m for m in checked if case.report.lending(m.position, m.label).lender is not None), None)


def _sentence(case: ShownDocument, mark: Mark) -> str:
    found, taxonomy = case.report.lending(mark.position, mark.label), case.view.taxonomy
    word, name = f"<i>{isolated(case.words.word(mark.position))}</i>", labels.html(taxonomy, mark.label)
    if found.spelling > max(0, found.parts.max()):
        return f"{word} counts for <b>{name}</b>, mainly because of its spelling."
    if found.lender is None:
        return f"{word} counts for <b>{name}</b>, and no other label lends it much."
    lender = taxonomy.paths[found.lender]
    named = f"{relation(mark.label, lender)} <b>{labels.html(taxonomy, lender)}</b>"
    how = "mainly because of" if found.parts[found.lender] > found.parts[found.label] else "with help from"
    return f"{word} counts for <b>{name}</b>, {how} {named}."


def _split(case: ShownDocument, mark: Mark) -> str:
    found, taxonomy = case.report.lending(mark.position, mark.label), case.view.taxonomy
    sizes = np.abs(found.parts)
    strongest = [i for i in np.argsort(-sizes)[: _LENDERS + 1] if sizes[i] > _LEAST_SHARE * sizes.max()]
    shown = with_ancestors(
        taxonomy.paths[i] for i in (found.label, found.lender, *strongest) if i is not None
    )
    parts = {other: float(found.parts[taxonomy.index(other)]) for other in sorted(shown)}
    rest = float(found.parts.sum()) - sum(parts.values())
    top = max(sizes.max(), abs(rest), abs(found.spelling), 1e-9)
    signed = f"+z.{1 if top >= 1 else 2 if top >= 0.1 else 3}f"

    def row(name: str, value: float, label: LabelPath) -> str:
        look = ("" if label == mark.label else " other") + (" against" if value < 0 else "")
        style = f"--colour: {case.legend.colour(label)}; --now: {abs(value) / top:.1%}"
        return f'<div class="htc-row{look}" style="{style}">{cells(name, format(value, signed))}</div>'

    def node(label: LabelPath) -> str:
        note = ' <small class="htc-muted">its own part</small>' if label == mark.label else ""
        return row(own_name(taxonomy, label) + note, parts[label], label)

    others = len(taxonomy) - len(parts)
    return (
        f'<div class="htc-lending">{nested(shown, node, by_branch(parts))}'
        f"{row(count(others, 'other label'), rest, ()) if others else ''}"
        f"{row('The spelling of the word', found.spelling, ()) if found.spelling else ''}</div>"
        f'<p class="htc-line htc-muted">{_CAPTION} With a constant of {found.constant:{signed}}, the parts '
        f"add up to {found.logit:{signed}}.</p>"
    )


def html(case: ShownDocument) -> str:
    if not (marks := choices(case)):
        return ""
    borrower = _borrower(case, marks)
    mark = next((mark for mark in marks if mark.position == case.state.word), borrower)

    def link(text: str, word: int | None) -> str:
        return html_buttons.button(text, {"word": word}, "fold", "htc-more htc-choices")

    if mark is None:
        word = f"<i>{isolated(shorten(case.words.word(marks[0].position), 30))}</i>"
        show = link("Show the parts", marks[0].position)
        return f'<p class="htc-line htc-muted">No related label lends much to the keyword {word}. {show}</p>'

    def chip(position: int) -> str:
        word = isolated(shorten(case.words.word(position), 30))
        return html_buttons.button(word, {"word": position}, position, "htc-chip", position == mark.position)

    chips = "".join(chip(other.position) for other in marks)
    return (
        f'<div class="htc-heading" role="heading" aria-level="3">{TITLE}</div>'
        f'<div class="htc-chips htc-choices" role="group" aria-label="Kept word">{chips}'
        f"{'' if borrower else link('Hide', None)}</div>"
        f'<p class="htc-line">{_sentence(case, mark)}</p>{_split(case, mark)}'
    )
