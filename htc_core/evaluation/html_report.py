"""An evaluation as one HTML file that needs nothing else."""

from html import escape

from htc_core.domain.resources import ASSETS
from htc_core.evaluation import tables
from htc_core.evaluation.report import Evaluation
from htc_core.explain import trust
from htc_core.runs.run import Run
from htc_core.scoring.calibration import Bin

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def standalone(title: str, body: str, *sheets: str) -> str:
    """A whole page, with style sheets from the assets inside it. It can run no script and fetch nothing."""
    css = "".join((ASSETS / name).read_text(encoding="utf-8") for name in ("app.css", *sheets, "export.css"))
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{css}</style><h1>{escape(title)}</h1>{body}</html>"
    )


def table_html(rows: tables.TextRows) -> str:
    def line(row: list[str], tag: str) -> str:
        return "<tr>" + "".join(f'<{tag} dir="auto">{escape(cell)}</{tag}>' for cell in row) + "</tr>"

    body = "".join(line(row, "td") for row in rows[1:])
    return f'<div class="htc-table"><table>{line(rows[0], "th")}{body}</table></div>'


def _reliability_svg(bins: list[Bin]) -> str:
    most = max((entry.labels for entry in bins), default=1)
    dots = "".join(
        f'<circle cx="{200 * b.probability:.1f}" cy="{200 - 200 * b.right:.1f}" '
        f'r="{2 + 5 * (b.labels / most) ** 0.5:.1f}" '
        f'fill="#0072B2"><title>{b.labels} labels at {b.probability:.0%}: '
        f"{b.right:.0%} right</title></circle>"
        for b in bins
    )
    marks = "".join(
        f'<text x="{2 * n}" y="214">{n}%</text><text x="-16" y="{203 - 2 * n}">{n}%</text>'
        for n in (0, 50, 100)
    )
    return (
        '<svg viewBox="-48 -12 270 245" width="380" role="img" aria-label="Reliability plot" font-size="9" '
        'text-anchor="middle" fill="currentColor"><path d="M0 0V200H200M0 200L200 0" fill="none" '
        'stroke="#98a0b0"/>'
        f'{dots}{marks}<text x="100" y="229">Probability shown</text>'
        '<text transform="rotate(-90)" x="-100" y="-36">Share right</text></svg>'
    )


def report_html(run: Run, result: Evaluation) -> str:
    def paragraphs(*texts: str) -> str:
        return "".join(f"<p>{escape(text)}</p>" for text in texts if text)

    settings = run.manifest.settings
    about = f"Trained on {run.manifest.data.name} with the {settings.preset} preset and {settings.encoder}."
    body = [paragraphs(f"{about} Scored on {result.scope}.", *result.warnings, result.too_few)]
    scores = [
        "<h2>Scores</h2>",
        paragraphs(tables.against_baseline(result)),
        table_html(tables.score_rows(result)),
        "<h2>Confidence</h2>",
        table_html(tables.precision_rows(result)),
        _reliability_svg(result.reliability),
        paragraphs(
            f"Calibration error: {result.calibration_error:.1%}. On the diagonal, "
            "labels are right as often as "
            "their probability says. Larger dots hold more labels."
        ),
    ]
    if not result.too_few:
        body += scores
    body += [
        "<h2>Keywords</h2>",
        paragraphs(str(trust.of_run(run))),
        "<h2>Most confused pairs</h2>",
        table_html(tables.confusion_rows(result, run.taxonomy.names))
        if result.confusions
        else paragraphs("There are none."),
        "<h2>Labels</h2>",
        table_html(tables.label_rows(result)),
    ]
    return standalone(f"Evaluation of {run.name}", "".join(body))
