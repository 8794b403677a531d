"""The Document page as one self-contained HTML file."""

from html import escape

from htc_core.evaluation.html_report import standalone
from htc_core.explain import trust
from htc_core.ui.pages.document import lending, paper, reasons, summary, text, tree
from htc_core.ui.pages.document.shown_document import ShownDocument


def document_html(case: ShownDocument) -> str:
    def note(*sentences: object) -> str:
        return f'<p class="htc-muted">{escape(" ".join(map(str, sentences)))}</p>'

    view = case.view
    sections = {
        text.title(case): case.marked.html(case.removed) + note(*text.notes(case), trust.of_run(view.run)),
        "Labels": tree.html(case) + note(tree.caption(case)),
        reasons.TITLE: reasons.html(case) + note(reasons.caption(case)),
    }
    if lending.choices(case):
        sections[lending.TITLE] = lending.html(case) + note(lending.CAPTION)
    if view.settings.has_generator:
        sections["The kept words alone"] = paper.kept_html(case)
    sections["Logits"] = paper.logits_html(case) + note(paper.logits_caption(case))
    body = "".join(f"<h2>{escape(title)}</h2>{content}" for title, content in sections.items())
    return standalone(f"A document, as {view.name} reads it", summary.html(case) + body, "document.css")
