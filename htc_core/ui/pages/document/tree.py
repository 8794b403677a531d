"""The part of the tree that a document touches: the page's legend, and its one way to choose a label."""

from collections import Counter
from html import escape

from htc_core.domain.taxonomy import ROOT, LabelPath, is_within, show_path, with_ancestors
from htc_core.ui.pages.document.shown_document import ShownDocument
from htc_core.ui.widgets import html_buttons
from htc_core.ui.widgets.bars import percent, percent_html
from htc_core.ui.widgets.tree_rows import cells, nested

_SIGNS = {"right": "✓", "missed": "○", "extra": "✗", "predicted": "●"}
_CUT_OFFS = {
    "best_path": "",
    "threshold": " A label is given if it passes its cut-off, the tick; rare labels have lower ones.",
    "paper": " A tick is its cut-off.",
}


def badge(kind: str) -> str:
    return f'<span class="htc-badge {kind}">{_SIGNS[kind]} <span>{kind}</span></span>'


def _outcome(label: LabelPath, predicted: set[LabelPath], gold: set[LabelPath]) -> str:
    if label in predicted:
        return "predicted" if not gold else "right" if label in gold else "extra"
    return "missed" if label in gold else "other"


def _sides(case: ShownDocument) -> str:
    """Whose words are marked, where the gold labels and the predicted ones differ."""
    answer = case.report.answer
    if not (answer.gold and case.view.settings.has_generator) or set(answer.gold) == set(answer.paths):
        return ""
    buttons = (
        html_buttons.button(
            side, {"labels": side, "label": None}, side, "htc-chip", not case.focus and side == case.source
        )
        for side in ("gold", "predicted")
    )
    return f'<div class="htc-chips htc-choices">Mark the words of all that are {"".join(buttons)}</div>'


def html(case: ShownDocument) -> str:
    answer, taxonomy = case.answer, case.view.taxonomy
    predicted, gold = with_ancestors(answer.paths), with_ancestors(answer.gold)
    marked = [label for label in case.words.labels if is_within(label, case.focus)]
    kept = Counter(mark.label for mark in case.marks)

    def row(label: LabelPath) -> str:
        kind, cut_off = _outcome(label, predicted, gold), answer.cut_off(label)
        now, was = answer.probability(label), case.original.probability(label)
        number = percent_html(now) if label in taxonomy else "new"
        if percent(was) != percent(now):
            number = f'<span class="htc-muted">{percent_html(was)} →</span> <b>{number}</b>'
        sample = label in marked and case.view.settings.has_generator
        name, code = case.legend.html(label, sample), taxonomy.codes.get(label)
        if code is not None and not case.legend.name(label).startswith(f"{code} "):
            name = f"<code>{escape(code)}</code> {name}"
        about = [
            show_path(label),
            taxonomy.descriptions.get(label, "")[:300],
            f"Cut-off: {percent(cut_off)}" if cut_off else "",
            f"Words in its colour: {kept[label]}" if sample else "",
        ]
        return html_buttons.button(
            cells(name, number, cut_off, "" if kind == "other" else badge(kind)),
            {"label": None if label == case.focus else label},
            label,
            f"htc-row {kind}",
            label == case.focus,
            style=f"--colour: {case.legend.colour(label)}; --now: {now:.1%}; --was: {was:.1%}",
            title="\n".join(filter(None, about)),
        )

    def more(parent: LabelPath) -> str:
        if parent and parent not in taxonomy:
            return ""
        index = taxonomy.index(parent) if parent else ROOT
        hidden = sum(child not in case.tree for child in taxonomy.children(parent))
        opened = index == case.state.more
        text, choice = ("fewer", None) if opened else (f"{hidden:,} more", index)
        button = html_buttons.button(text, {"more": choice}, index, "htc-more")
        return f'<li class="htc-choices">{button}</li>' if hidden or opened else ""

    return nested(case.tree, row, case.original.probability, more) + _sides(case)


def caption(case: ShownDocument) -> str:
    return f"Each label's probability.{_CUT_OFFS[case.answer.rule.mode]}"
