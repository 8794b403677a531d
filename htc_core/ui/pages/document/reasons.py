"""Which words did it: each label's probability without a word, by the whole model."""

from typing import TYPE_CHECKING

from htc_core.domain.errors import count
from htc_core.domain.progress import Tick, no_tick
from htc_core.domain.taxonomy import LabelPath, with_ancestors
from htc_core.ui.pages.document.shown_document import ShownDocument
from htc_core.ui.widgets import html_buttons
from htc_core.ui.widgets.bars import percent_html
from htc_core.ui.widgets.text import isolated, shorten

if TYPE_CHECKING:
    from htc_core.explain.report import WordEffect

TITLE = "Which words did it"
_FOR, _AGAINST = 5, 2
_LEAST_MOVE = 0.01
_LEAST_SHARE = 0.1  # of the largest move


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

    answer = case.report.answer
    before = answer.probability(label)
    effects = sorted(effects, key=lambda effect: effect.without.probability(label))
    largest = max((abs(fall(effect)) for effect in effects), default=0)
    top, least = max(0.2, largest), max(_LEAST_MOVE, _LEAST_SHARE * largest)
    falls = [effect for effect in effects if fall(effect) >= least][:_FOR]
    rises = [effect for effect in reversed(effects) if -fall(effect) >= least][:_AGAINST]
    parts = []
    for title, some in (("Speak for it", falls), ("Speak against it", rises)):
        if some:
            parts.append(f"<h4>{title}</h4>")
        for word, positions, without in some:
            times = f" <small>×{len(positions)}</small>" if len(positions) > 1 else ""
            name = f"<i>{isolated(shorten(word, 40))}</i>{times}"
            parts.append(_row(case, label, name, positions, without.probability(label), top))
    if not parts:
        parts.append('<p class="htc-muted">No single word moves it by a point.</p>')
    kept = tuple(mark.position for mark in case.report.words([label]).marks(case.gamma))
    if len(kept) > 1 and not falls and before >= _LEAST_MOVE:
        (together,) = case.report.without([kept], tick)
        name = f"its path's {count(len(kept), 'keyword')}"
        parts.append(_row(case, label, name, kept, together.probability(label), 1))
    roles = {"predicted": answer.paths, "gold": answer.gold}
    role = " and ".join(name for name, paths in roles.items() if label in with_ancestors(paths))
    return (
        f'<section style="{case.legend.style(label)}"><header><b>{case.legend.html(label, sample=True)}</b> '
        f'<span class="htc-muted">{role}</span></header>{"".join(parts)}</section>'
    )


def html(case: ShownDocument, tick: Tick = no_tick) -> str:
    effects = case.report.effects(case.questioned, tick)
    cards = "".join(_card(case, label, effects, tick) for label in case.questioned)
    return f'<div class="htc-cards">{cards}</div>'


def caption(case: ShownDocument) -> str:
    whole = " These are for the text with nothing struck out." if case.removed else ""
    return f"Each word was deleted in turn, and the whole model asked again.{whole}"
