"""The Document page as one self-contained HTML file."""

from html import escape

from htc_core.evaluation.html_report import standalone
from htc_core.explain import trust
from htc_core.ui.pages.document import lending, paper, reasons, summary, text, tree
from htc_core.ui.pages.document.shown_document import ShownDocument


def document_html(case: ShownDocument) -> str:
    def note(*sentences: object) -> str:
        return f'<p class="htc-muted">{escape(" ".join(map(str, sentences)))}</p>'

    view, effects = case.view, case.report.effects(case.questioned)
    gamma = [f"A word is marked if it scores above {case.gamma} (gamma)."] * view.settings.has_generator
    marked = case.marked.html(case.removed) + text.wordless_html(case)
    sections = {
        text.title(case): marked + note(*gamma, *text.key(case), trust.of_run(view.run)),
        "Labels": tree.html(case) + note(tree.caption(case)) + lending.html(case),
        reasons.TITLE: reasons.html(case, effects) + note(reasons.caption(case, effects)),
    }
    if view.settings.has_generator:
        sections["The kept words alone"] = paper.kept_html(case)
    sections["Logits"] = paper.logits_html(case) + note(paper.logits_caption(case))
    body = "".join(f"<h2>{escape(title)}</h2>{content}" for title, content in sections.items())
    answer = summary.html(case, every_reason=True)
    return standalone(f"A document, as {view.name} reads it", answer + body, "document.css")
