"""What the page shows while the model loads: the text, with its keywords where the run has them stored."""

from htc_core.domain.documents import Document
from htc_core.domain.taxonomy import lineage
from htc_core.explain import first_look
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import DocumentState
from htc_core.ui.widgets.bars import percent_html
from htc_core.ui.widgets.legend import Legend
from htc_core.ui.widgets.marked_text import MarkedText


def html(view: RunView, document: Document, state: DocumentState) -> str:
    usual = not (state.label or state.gamma or state.sample or state.removed) and state.labels == "gold"
    held_out = view.documents(view.held_out) if usual and view.held_out != "train" else []
    index = held_out.index(document) if document in held_out else None
    if index is None or not (kept := first_look.stored(view.run, index)):
        return MarkedText(document.text, [], [], Legend([], view.colour)).html()
    paths = view.sample.predictions[index].paths
    gold = [label for path in document.labels for label in lineage(path)]
    legend = Legend([*gold, *(label for entry in paths for label in lineage(entry.path))], view.colour)
    said = " and ".join(
        f"<b>{legend.html(entry.path, True, whole=True)}</b> ({percent_html(entry.probability)})"
        for entry in paths
    )
    answer = f'<div class="htc-answer"><p>The model answers {said}.</p></div>' if paths else ""
    key = ", ".join(legend.html(label, sample=True) for label in dict.fromkeys(gold))
    text = MarkedText(document.text, kept.spans, kept.marks, legend).html()
    return f"{answer}<p>Keywords the model keeps for {key}</p>{text}"
