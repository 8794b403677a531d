"""The part of the tree that a document touches: its gold and predicted paths, and their real rivals."""

from htc_core.domain.taxonomy import ROOT, LabelPath, is_within, with_ancestors
from htc_core.ui.pages.document import summary
from htc_core.ui.pages.document.shown_document import ShownDocument
from htc_core.ui.widgets import html_buttons
from htc_core.ui.widgets.bars import percent
from htc_core.ui.widgets.labels import own_name
from htc_core.ui.widgets.text import isolated, shorten
from htc_core.ui.widgets.tree_rows import cells, nested

_ECHOED_WORDS = 8


def _echo(case: ShownDocument) -> str:
    """On a phone the answer and the text are out of sight, so a tapped label's details stand under it."""
    marks = sorted(case.marks, key=lambda mark: -mark.score)
    words = list(dict.fromkeys(shorten(case.words.word(mark.position), 30) for mark in marks))
    kept = ", ".join(case.legend.sample(isolated(word), case.focus) for word in words[:_ECHOED_WORDS])
    said = summary.reason(case, case.focus) + (f" Keywords: {kept}" if kept else "")
    return f'<p class="htc-line htc-echo">{said}</p>'


def html(case: ShownDocument) -> str:
    answer, taxonomy = case.answer, case.view.taxonomy
    ends = {*answer.paths, *answer.gold}
    on_paths = with_ancestors(ends)

    def row(label: LabelPath) -> str:
        outcome, cut_off = answer.outcome(label), answer.cut_off(label)
        now, was = answer.probability(label), case.original.probability(label)
        name = own_name(taxonomy, label)
        about = [
            taxonomy.names.full(label),
            taxonomy.descriptions.get(label, "")[:300],
            f"Cut-off: {percent(cut_off)}" if cut_off else "",
        ]
        button = html_buttons.button(
            cells(
                case.legend.sample(name, label) if label in case.marked_paths else name,
                summary.figure(case, label),
                cut_off,
                summary.badge(outcome) if outcome else "",
            ),
            {"label": None if label == case.focus else label},
            label,
            f"htc-row {outcome or 'other'}{' above' if label in on_paths - ends else ''}",
            label == case.focus,
            style=f"--colour: {case.legend.colour(label)}; --now: {now:.1%}; --was: {was:.1%}",
            title="\n".join(filter(None, about)),
        )
        return button + (_echo(case) if label == case.focus else "")

    def more(parent: LabelPath) -> str:
        if parent and parent not in taxonomy:
            return ""
        index = taxonomy.index(parent) if parent else ROOT
        opened = index == case.state.more
        if not (opened or parent in on_paths or is_within(case.focus, parent)):
            return ""
        hidden = sum(child not in case.tree for child in taxonomy.children(parent))
        text, choice = ("fewer", None) if opened else (f"{hidden:,} more", index)
        button = html_buttons.button(text, {"more": choice}, index, "htc-more")
        return f'<li class="htc-choices">{button}</li>' if hidden or opened else ""

    return nested(case.tree, row, case.original.probability, more)


def caption(case: ShownDocument) -> str:
    rule = case.answer.rule
    if rule.mode != "best_path":
        return "Each bar is a label's probability, and a tick marks its cut-off."
    before = ", as judged before calibration" if rule.earlier else ""
    return f"Each bar is a label's probability. The model answers the likeliest whole path{before}."
