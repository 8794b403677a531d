"""What the page shows while the model loads: the text, with its keywords where the run has them stored."""

from htc_core.domain.documents import Document
from htc_core.explain import first_look
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import DocumentState
from htc_core.ui.widgets.bars import percent_html
from htc_core.ui.widgets.legend import Legend, answer_legend
from htc_core.ui.widgets.marked_text import MarkedText
from htc_core.ui.widgets.text import in_a_list


def html(view: RunView, document: Document, state: DocumentState) -> str:
    usual = not (state.label or state.gamma or state.sample or state.removed) and state.labels != "predicted"
    held_out = view.documents(view.held_out) if usual and view.held_out != "train" else []
    index = held_out.index(document) if document in held_out else None
    if index is None or not (kept := first_look.stored(view.run, index)):
        return MarkedText(document.text, [], [], Legend(view.taxonomy, {})).html()
    prediction, gold = view.sample.predictions[index], document.labels
    legend = answer_legend(view.taxonomy, gold, [*gold, *prediction.labels])
    said = [
        f"<b>{legend.html(entry.path)}</b> ({percent_html(entry.probability)})" for entry in prediction.paths
    ]
    answer = f'<div class="htc-answer"><p>The model answers {in_a_list(said)}.</p></div>' if said else ""
    text = MarkedText(document.text, kept.spans, kept.marks, legend).html()
    return f"{answer}<p>Keywords for the gold {'labels' if gold[1:] else 'label'}</p>{text}"
