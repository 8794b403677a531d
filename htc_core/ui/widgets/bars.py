"""Small bar lists and label rows, as HTML."""

from collections.abc import Iterable, Sequence
from html import escape

from htc_core.ui.widgets.text import isolated, shorten


def percent(probability: float) -> str:
    return "<1%" if probability < 0.005 else ">99%" if probability >= 0.995 else f"{probability:.0%}"


def share_percent(share: float) -> str:
    """Of counted things, which unlike a probability can be exactly none or all."""
    return percent(share) if 0 < share < 1 else f"{share:.0%}"


def small_percent(share: float) -> str:
    """With two digits, for a share of attention among hundreds of labels."""
    return f"{share:.0%}" if share >= 0.1 else f"{share:.1%}" if share >= 0.001 else f"{100 * share:.1g}%"


def percent_html(probability: float) -> str:
    return escape(percent(probability))


def label_row(name: str, colour: str, number: str = "") -> str:
    figure = f'<span class="htc-number">{escape(number)}</span>' if number else ""
    return (
        f'<div class="htc-node" style="--colour: {colour}"><span class="htc-dot"></span>'
        f'<span class="htc-name">{escape(name)}</span>{figure}</div>'
    )


def _rows(rows: Iterable[tuple[str, float, float, str]], colour: str, kind: str = "") -> str:
    """Each row is a name, where its bar starts and how long it is, both from 0 to 1, and its figure."""
    cells = "".join(
        f'{isolated(shorten(name, 40))}<span><i style="margin-left: {start:.1%}; width: {width:.1%}"></i>'
        f"</span><small>{escape(figure)}</small>"
        for name, start, width, figure in rows
    )
    return f'<div class="htc-bars {kind}" style="--colour: {colour}">{cells}</div>'


def shares(values: Sequence[tuple[str, float]], colour: str) -> str:
    return _rows(((name, 0, max(0, value), share_percent(value)) for name, value in values), colour)


def amounts(values: Sequence[tuple[str, float]], colour: str) -> str:
    top = max((value for _, value in values), default=1)
    return _rows(((name, 0, value / top, f"{value:.2f}") for name, value in values), colour)


def signed(values: Sequence[tuple[str, float]], colour: str, top: float) -> str:
    """Bars to the left and to the right of zero."""
    half = 2 * max(top, 1e-9)
    return _rows(
        ((name, 0.5 + min(0, v) / half, abs(v) / half, f"{v:+.2f}") for name, v in values), colour, "signed"
    )
