"""Which words did it: each label's probability without a word, by the whole model."""

from typing import TYPE_CHECKING

from htc_core.domain.errors import count
from htc_core.domain.progress import Tick, no_tick
from htc_core.domain.taxonomy import LabelPath
from htc_core.ui.pages.document.shown_document import ShownDocument
from htc_core.ui.widgets import html_buttons
from htc_core.ui.widgets.bars import percent_html
from htc_core.ui.widgets.text import isolated, shorten

if TYPE_CHECKING:
    from htc_core.explain.report import WordEffect

TITLE = "Which words did it"
_FOR, _AGAINST, _CULPRITS = 5, 2, 3
_LEAST_MOVE = 0.02
_LEAST_SHARE = 0.1  # of the largest move


def _word(word: str) -> str:
    return f"<i>{isolated(shorten(word, 40))}</i>"


def _row(
    case: ShownDocument, label: LabelPath, name: str, positions: tuple[int, ...], after: float, top: float
) -> str:
    """`name` is HTML. A move of `top` fills the bar."""
    before, removed = case.report.answer.probability(label), set(case.removed)
    struck, words = removed.issuperset(positions), {case.words.word(p).casefold() for p in positions}
    return html_buttons.button(
        f'<span class="htc-name">without {name}</span><span class="htc-move"><i></i></span>'
        f'<span class="htc-number">{percent_html(before)} → <b>{percent_html(after)}</b></span>',
        {
            "removed": sorted(removed.difference(positions) if struck else removed.union(positions)) or None,
            "phrase": None if struck or len(words) > 1 else case.words.word(positions[0]),
        },
        [label, positions],
        "htc-effect against" if after > before else "htc-effect",
        struck,
        style=f"--size: {abs(before - after) / top:.1%}",
    )


def _card(case: ShownDocument, label: LabelPath, effects: list["WordEffect"], tick: Tick) -> str:
    def fall(effect: "WordEffect") -> float:
        return before - effect.without.probability(label)

    before = case.report.answer.probability(label)
    listed = sorted(case.report.telling(effects, label), key=fall, reverse=True)
    largest = max((abs(fall(effect)) for effect in listed), default=0)
    top, least = max(0.2, largest), max(_LEAST_MOVE, _LEAST_SHARE * largest)
    falls = [effect for effect in listed if fall(effect) >= least][:_FOR]
    rises = [effect for effect in reversed(listed) if -fall(effect) >= least][:_AGAINST]
    parts = []
    for title, some in (("Words for it", falls), ("Words against it", rises)):
        if some:
            parts.append(f"<h4>{title}</h4>")
        for word, positions, without in some:
            times = f" <small>×{len(positions)}</small>" if len(positions) > 1 else ""
            parts.append(_row(case, label, _word(word) + times, positions, without.probability(label), top))
    if not parts:
        only = "Only function words move" if any(abs(fall(e)) >= _LEAST_MOVE for e in effects) else ""
        said = f"{only or 'None of the words tried moves'} it by two points."
        parts.append(f'<p class="htc-muted">{said}</p>')
    if not falls and before >= _LEAST_MOVE:
        kept = tuple(mark.position for mark in case.report.words([label]).marks(case.gamma))
        if len(kept) > 1:
            (together,) = case.report.without([kept], tick)
            name = f"its path's {count(len(kept), 'keyword')}"
            parts.append(_row(case, label, name, kept, together.probability(label), 1))
    return (
        f'<section style="{case.legend.style(label)}"><header><b>{case.legend.html(label)}</b> '
        f'<span class="htc-muted">{case.role(label)}</span></header>{"".join(parts)}</section>'
    )


def _culprits(case: ShownDocument, effects: list["WordEffect"]) -> str:
    """The words without any one of which a wrong answer is right."""
    if case.removed or case.focus or case.answer.is_right:
        return ""
    mending = [effect for effect in effects if effect.without.is_right]
    mending.sort(key=lambda effect: -sum(map(effect.without.probability, effect.without.paths)))
    words = ", or without ".join(f"<b>{_word(effect.word)}</b>" for effect in mending[:_CULPRITS])
    return f'<p class="htc-line">Without {words}, the answer would be right.</p>' if words else ""


def html(case: ShownDocument, effects: list["WordEffect"], tick: Tick = no_tick) -> str:
    cards = "".join(_card(case, label, effects, tick) for label in case.questioned)
    return f'{_culprits(case, effects)}<div class="htc-cards">{cards}</div>'


def caption(case: ShownDocument, effects: list["WordEffect"]) -> str:
    words = len(case.report.different_words)
    said = ["Each word that the model reads was deleted in turn, and the model was asked again."]
    if len(effects) < words:
        said = [
            f"The model reads {words:,} different words here. The {len(effects)} likeliest to matter were "
            "deleted in turn, and the model was asked again."
        ]
    if any(effect.word in case.report.function_words for effect in effects):
        said.append("A function word is listed only if it decides the answer.")
    if case.removed:
        said.append("The figures start from the text with nothing struck out.")
    return " ".join(said)
