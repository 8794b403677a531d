"""Which words did it: each label's probability without a word, by the whole model."""

from html import escape

from htc_core.domain.errors import count
from htc_core.domain.progress import Tick, no_tick
from htc_core.domain.taxonomy import LabelPath, with_ancestors
from htc_core.ui.pages.document.shown_document import ShownDocument
from htc_core.ui.widgets import html_buttons
from htc_core.ui.widgets.bars import percent
from htc_core.ui.widgets.text import shorten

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
        f'<span class="htc-number">{escape(percent(before))} → <b>{escape(percent(after))}</b></span>',
        {
            "removed": sorted(removed.difference(positions) if struck else removed.union(positions)) or None,
            "phrase": None if struck or len(words) > 1 else case.words.word(positions[0]),
        },
        [label, positions],
        "htc-effect" + " against" * (after > before),
        struck,
        style=f"--size: {abs(before - after) / top:.1%}",
    )


def _card(
    case: ShownDocument, label: LabelPath, moves: list[tuple[str, tuple[int, ...], float]], tick: Tick
) -> str:
    answer = case.report.answer
    before = answer.probability(label)
    moves = sorted(moves, key=lambda move: move[2])
    top = max([0.2, *(abs(before - move[2]) for move in moves)])
    least = max([_LEAST_MOVE, *(_LEAST_SHARE * abs(before - move[2]) for move in moves)])
    falls = [move for move in moves if before - move[2] >= least][:_FOR]
    rises = [move for move in reversed(moves) if move[2] - before >= least][:_AGAINST]
    parts = []
    for title, some in (("Speak for it", falls), ("Speak against it", rises)):
        parts += [f"<h4>{title}</h4>"] * bool(some)
        for word, positions, after in some:
            times = f" <small>×{len(positions)}</small>" * (len(positions) > 1)
            parts.append(
                _row(
                    case,
                    label,
                    f"<i><bdi>{escape(shorten(word, 40))}</bdi></i>{times}",
                    positions,
                    after,
                    top,
                )
            )
    if not parts:
        parts.append('<p class="htc-muted">No single word moves it by a point.</p>')
    kept = tuple(mark.position for mark in case.report.words([label]).marks(case.gamma))
    if len(kept) > 1 and not falls and before >= _LEAST_MOVE:
        (together,) = case.report.without([kept], tick)
        parts.append(
            _row(
                case, label, f"its path's {count(len(kept), 'keyword')}", kept, together.probability(label), 1
            )
        )
    roles = {"predicted": answer.paths, "gold": answer.gold}
    role = " and ".join(name for name, paths in roles.items() if label in with_ancestors(paths))
    return (
        f'<section style="{case.legend.style(label)}"><header><b>{case.legend.html(label, sample=True)}</b> '
        f'<span class="htc-muted">{role}</span></header>{"".join(parts)}</section>'
    )


def html(case: ShownDocument, tick: Tick = no_tick) -> str:
    effects = case.report.effects(case.questioned, tick)
    cards = (
        _card(case, label, [(e.word, e.positions, e.without.probability(label)) for e in effects], tick)
        for label in case.questioned
    )
    return f'<div class="htc-cards">{"".join(cards)}</div>'


def caption(case: ShownDocument) -> str:
    whole = " These are for the text with nothing struck out." * bool(case.removed)
    return f"Each word was deleted in turn, and the whole model asked again.{whole}"
