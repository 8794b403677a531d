"""Counts as HTML bars with their intervals, for the page and the report. assets/counts.css draws them."""

from collections.abc import Iterable
from html import escape

from htc_core.teaching.counts.findings import Entry, Figure, Findings

HEADINGS = (
    '<div class="htc-count htc-headings"><span class="htc-counted"></span><span></span>'
    "<small>Texts</small><small>95% interval</small><small>Share</small></div>"
)
_MARKS = {"higher": "▲ higher", "lower": "▼ lower"}


def share_text(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def scale(figures: Iterable[Figure]) -> float:
    """The share that fills a bar's width."""
    return max((figure.high or figure.size) / figure.texts for figure in figures) or 1


def cells(name: str, figure: Figure, widest: float, mark: str = "") -> str:
    """What one row holds. `name` is HTML."""

    def length(texts: int) -> str:
        return f"{min(1, texts / figure.texts / widest):.2%}"

    look, whisker = ' class="htc-guess"', ""
    if figure.low is not None and figure.high is not None:
        look, span = "", f"left: {length(figure.low)}; width: {length(figure.high - figure.low)}"
        whisker = f'<u style="{span}"></u>' if figure.low < figure.high else ""
    badge = f' <em class="htc-differs">{escape(mark)}</em>' if mark else ""
    return (
        f'<span class="htc-counted">{name}{badge}</span>'
        f'<span class="htc-gauge"><i{look} style="width: {length(figure.size)}"></i>{whisker}</span>'
        f"<b>{figure.size:,}</b><small>{figure.interval or 'guess'}</small>"
        f"<span>{escape(share_text(figure.share))}</span>"
    )


def entry_cells(findings: Findings, entry: Entry, widest: float) -> str:
    title = f"<bdi>{escape(findings.title(entry))}</bdi>"
    name = f"<i>{title}</i>" if entry.remainder else title
    return cells(name, findings.figure(entry), widest, "differs" if findings.differs(entry) else "")


def group_cells(findings: Findings, entry: Entry) -> list[str]:
    """A row for each group."""
    if not (groups := findings.groups):
        return []
    widest = scale(figures := findings.by_group(entry))
    return [
        cells(
            f"<bdi>{escape(groups.name(group))}</bdi> <small>({figure.texts:,})</small>",
            figure,
            widest,
            _MARKS.get(figure.difference or "", ""),
        )
        for group, figure in enumerate(figures)
    ]


def tree_caption(findings: Findings) -> str:
    said = "A bar is a label's number of texts, with its descendants'. "
    if findings.sample.basis == "guess":
        return f"{said}Its stripes mark it as a guess."
    return f"{said}The line across it is its interval." if findings.sources["model"] else said.strip()


def split_caption(findings: Findings) -> str:
    said = "A bar is the label's share of a group's texts, whose number stands in brackets. "
    if findings.sample.basis == "guess":
        return f"{said}No difference is marked, as a guess supports none."
    return (
        f"{said}A group is marked only if it differs from all other texts by more than sampling and chance "
        "explain, given how many comparisons there are."
    )
