"""What a collection's texts are about, as one HTML file that needs nothing else."""

from collections.abc import Iterable
from datetime import date
from html import escape

from htc_core.domain.errors import clipped, count
from htc_core.evaluation.html_report import standalone
from htc_core.teaching.counts import bars
from htc_core.teaching.counts.examples import different, label_keywords
from htc_core.teaching.counts.findings import Entry, Findings

_QUOTATIONS, _QUOTED_CHARACTERS = 3, 300
_LARGEST = 12  # top-level labels, whose split is charted even where it shows no difference
_CODERS = {"person": "a person", "index": "the index", "model": "the model"}


def _paragraph(text: str, look: str = "") -> str:
    return f'<p class="{look}">{escape(text)}</p>'


def _chart(rows: Iterable[tuple[int, str]]) -> str:
    """Each row is its depth and its cells."""
    lines = "".join(f'<div class="htc-count" style="--depth: {depth}">{cells}</div>' for depth, cells in rows)
    return f'<div class="htc-counts">{bars.HEADINGS}{lines}</div>'


def _tree(findings: Findings, entries: list[Entry]) -> str:
    widest = bars.scale(map(findings.figure, findings.family()))
    rows = ((len(e.path) + e.remainder - 1, bars.entry_cells(findings, e, widest)) for e in entries)
    caption = bars.tree_caption(findings)
    if empty := len(findings.taxonomy) - sum(not entry.remainder for entry in entries):
        caption += f" The tree is shown without {count(empty, 'label')} with a count of 0."
    return f"<h2>Counts</h2>{_paragraph(caption, 'htc-muted')}{_chart(rows)}"


def _split(findings: Findings, entries: list[Entry]) -> str:
    if not (groups := findings.groups):
        return ""
    largest, by = findings.family()[:_LARGEST], f"{groups.period} of " if groups.period else ""
    charts = "".join(
        f"<section><h3><bdi>{escape(findings.name(entry))}</bdi></h3>"
        f"{_chart((0, cells) for cells in bars.group_cells(findings, entry))}</section>"
        for entry in entries
        if entry in largest or findings.differs(entry)
    )
    caption = f"These are the largest top-level labels, and any that differ. {bars.split_caption(findings)}"
    return (
        f"<h2>By {by}<bdi>{escape(groups.column)}</bdi></h2>{_paragraph(caption, 'htc-muted')}"
        f'<div class="htc-charts">{charts}</div>'
    )


def _quotations(findings: Findings, entry: Entry) -> str:
    census, quoted = findings.census, []
    for row in different(census, findings.rows_of(entry))[:_QUOTATIONS]:
        text = clipped(" ".join(census.texts[row].text.split()), _QUOTED_CHARACTERS)
        coder = _CODERS[census.filled[row].source]
        quoted.append(f"<blockquote><bdi>{escape(text)}</bdi> <small>coded by {coder}</small></blockquote>")
    return "".join(quoted)


def _labels(findings: Findings, entries: list[Entry], quotations: bool) -> str:
    keywords, sections = label_keywords(findings.census), []
    for entry in entries:
        words = () if entry.remainder else keywords.get(entry.path, ())
        body = "".join(f'<mark dir="auto">{escape(word)}</mark>' for word in words)
        body = body and f'<div class="htc-keywords">{body}</div>'
        if quotations and (entry.remainder or not findings.taxonomy.children(entry.path)):
            body += _quotations(findings, entry)
        if body:
            sections.append(
                f'<section class="htc-about-label" style="--depth: {len(entry.path) + entry.remainder - 1}">'
                f"<h3><bdi>{escape(findings.name(entry))}</bdi> "
                f"<small>{count(findings.figure(entry).size, 'text')}</small></h3>{body}</section>"
            )
    caption = "The keywords are the words of a label's texts that speak for it most."
    if quotations:
        caption += " The quotations are the first texts that people coded so, and then the model's surest."
    return f"<h2>The labels</h2>{_paragraph(caption, 'htc-muted')}{''.join(sections)}" if sections else ""


def report_html(name: str, findings: Findings, quotations: bool = True) -> str:
    census, entries = findings.census, [entry for entry in findings.entries() if findings.figure(entry).size]
    about = f"{count(len(census.texts), 'text')}, counted on {date.today()}. {findings.basis}"
    origin = f"Made with HTC Lens, from revision {census.state.revision} of the collection."
    body = (
        _paragraph(about),
        _tree(findings, entries),
        _split(findings, entries),
        _labels(findings, entries, quotations),
        f"<h2>How the texts were coded</h2>{_paragraph(findings.method)}{_paragraph(origin, 'htc-muted')}",
    )
    return standalone(f"Findings: {name}", "".join(body), "counts.css")
