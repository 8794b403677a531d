"""What the Graphormer lends a kept word, drawn on the tree."""

import numpy as np

from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath, with_ancestors
from htc_core.explain.results import Mark
from htc_core.ui.pages.document.shown_document import ShownDocument
from htc_core.ui.widgets import html_buttons
from htc_core.ui.widgets.legend import Legend
from htc_core.ui.widgets.text import isolated, shorten
from htc_core.ui.widgets.tree_rows import by_branch, cells, nested, relation

TITLE = "What the tree lends a word"
CAPTION = (
    "The Graphormer mixes other labels into each label. So a word's logit for it splits exactly into the "
    "label's own part and a part from each label that it attends to."
)
_WORDS = 6
_LENDERS = 3
_LEAST_HELP = 0.05  # of the largest part
_LEAST_SHARE = 0.01


def choices(case: ShownDocument) -> list[Mark]:
    """The strongest different marked words, those of the deepest labels first. None without a Graphormer."""
    if case.view.settings.graph_encoder != "graphormer":
        return []
    best: dict[str, Mark] = {}
    for mark in sorted(case.marks, key=lambda mark: (-len(mark.label), -mark.score)):
        best.setdefault(case.words.word(mark.position).casefold(), mark)
    return list(best.values())[:_WORDS]


def _sentence(word: str, label: LabelPath, parts: dict[LabelPath, float], legend: Legend) -> str:
    start = f"<i>{isolated(word)}</i> counts for <b>{legend.html(label)}</b>"
    lender = max((other for other in parts if other != label), key=parts.__getitem__, default=None)
    if lender is None or parts[lender] <= _LEAST_HELP * max(map(abs, parts.values())):
        why = (
            "on the label's own strength" if parts[label] > 0 else "though none of these labels lends it much"
        )
        return f"{start} {why}."
    named = f"{relation(label, lender)} <b>{legend.html(lender)}</b>"
    if parts[lender] > parts[label]:
        return f"{start} mainly because of {named}."
    return f"{start} mainly on the label's own strength, with help from {named}."


def html(case: ShownDocument) -> str:
    marks, paths = choices(case), case.view.taxonomy.paths
    mark = next((mark for mark in marks if mark.position == case.state.word), marks[0])
    found, label = case.report.lending(mark.position, mark.label), mark.label
    sizes = np.abs(found.parts)
    strongest = [
        paths[i] for i in np.argsort(-sizes)[: _LENDERS + 1] if sizes[i] > _LEAST_SHARE * sizes.max()
    ]
    shown = with_ancestors([label, *strongest])
    parts = {other: float(found.parts[case.view.taxonomy.index(other)]) for other in sorted(shown)}
    rest = float(found.parts.sum()) - sum(parts.values())
    top = max(sizes.max(), abs(rest), 1e-9)
    signed = f"+z.{1 if top >= 1 else 2 if top >= 0.1 else 3}f"
    legend = Legend(case.leading, case.view.colour, case.tree | shown, case.view.taxonomy.codes)

    def row(name: str, value: float, colour: str, look: str = "other") -> str:
        if value < 0:
            look += " against"
        style = f"--colour: {colour}; --now: {abs(value) / top:.1%}"
        return f'<div class="htc-row {look}" style="{style}">{cells(name, format(value, signed))}</div>'

    def node(other: LabelPath) -> str:
        if other != label:
            return row(legend.html(other), parts[other], legend.colour(other))
        name = f'{legend.html(label, sample=True)} <small class="htc-muted">its own part</small>'
        return row(name, parts[label], legend.colour(label), look="")

    def chip(position: int) -> str:
        word = isolated(shorten(case.words.word(position), 30))
        return html_buttons.button(word, {"word": position}, position, "htc-chip", position == mark.position)

    chips = "".join(chip(other.position) for other in marks)
    others = len(paths) - len(parts)
    return (
        f'<div class="htc-chips htc-choices" role="group" aria-label="Kept word">{chips}</div>'
        f"<p>{_sentence(case.words.word(mark.position), label, parts, legend)}</p>"
        f'<div class="htc-lending">{nested(shown, node, by_branch(parts))}'
        f"{row(count(others, 'other label'), rest, legend.colour(())) if others else ''}</div>"
        f'<p class="htc-sum htc-muted" title="With {found.constant:{signed}} that every word starts from, it '
        f'is {found.logit:{signed}}.">Together they move its logit by {found.parts.sum():{signed}}.</p>'
    )
