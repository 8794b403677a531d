"""One label: its path, children, top keywords and example documents."""

from functools import partial
from html import escape

import streamlit as st

from htc_core.datasets.splits import SplitName
from htc_core.domain.documents import Document
from htc_core.domain.errors import some
from htc_core.domain.taxonomy import LabelPath
from htc_core.evaluation.label_health import FEWEST_EXAMPLES, Weak
from htc_core.runs.records import Keyword
from htc_core.services.inspect.health import mistakes, next_step
from htc_core.ui.auth import policy
from htc_core.ui.pages.hierarchy import chosen_label, remedies
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import HierarchyState
from htc_core.ui.widgets import html_buttons, labels, links, verdicts
from htc_core.ui.widgets.text import isolated, shorten

_CHILDREN = 12
_KEYWORDS = 14
_SYNONYMS = 8
_EXAMPLES = 3


def draw(view: RunView, label: LabelPath) -> None:
    weak = _needing_advice(view, label)
    parts = [_title(view, label), _description(view, label), _figures(view, label)]
    if weak:
        name = partial(_link, view)
        said = (mistakes(weak, name), f"<b>Next:</b> {next_step(view, weak, name)}")
        parts += [f"<p>{sentence}</p>" for sentence in said if sentence]
    _show(parts, "details")
    with st.container():
        if weak:
            remedies.draw(view, weak, "label_remedy")
    keywords = _top_keywords(view, label) if view.ready and view.settings.has_generator else None
    _show([_children(view, label), "" if keywords is None else _keywords(view, label, keywords)], "contents")
    if not view.ready:
        return
    with st.container():
        verdicts.draw(view, label)
    if keywords and not view.model.trust.trusted:
        st.warning(str(view.model.trust), icon=":material/warning:")
    _examples(view, label)


def _needing_advice(view: RunView, label: LabelPath) -> Weak | None:
    """Its mistakes, if it has any, or has too few examples."""
    if not view.ready:
        return None
    weak = view.mistakes.of(label)
    return weak if weak.documents or view.training_counts[label] < FEWEST_EXAMPLES else None


def _show(parts: list[str], key: str) -> None:
    html_buttons.draw(f'<div class="htc-details">{"".join(parts)}</div>', key, HierarchyState.change)


def _link(view: RunView, label: LabelPath) -> str:
    """A held-out document may have a label that the tree lacks."""
    return (labels.button if label in view.taxonomy else labels.html)(view.taxonomy, label)


def _title(view: RunView, label: LabelPath) -> str:
    name = (
        f'<span class="htc-name" role="heading" aria-level="2">{labels.own_name(view.taxonomy, label)}</span>'
    )
    return (
        f"<div {html_buttons.revealed(label, 'label')}>{chosen_label.trail(view, label[:-1])}</div>"
        f'<div class="htc-node htc-title" style="--colour: {view.colour(label)}">'
        f'<span class="htc-dot"></span>{name}</div>'
    )


def _description(view: RunView, label: LabelPath) -> str:
    taxonomy = view.taxonomy
    code, synonyms = taxonomy.codes.get(label), taxonomy.synonyms.get(label)
    lines = [
        code and not taxonomy.names.code(label) and f"Code <code>{escape(code)}</code>",
        escape(taxonomy.descriptions.get(label, "")),
        synonyms and escape(f"Also called {some(synonyms, _SYNONYMS)}."),
    ]
    paragraphs = "".join(f'<p dir="auto">{line}</p>' for line in lines if line)
    return paragraphs and f'<div class="htc-description" tabindex="0">{paragraphs}</div>'


def _figures(view: RunView, label: LabelPath) -> str:
    f1 = view.f1(label)
    figures = {"Training texts": f"{view.training_counts[label]:,}"}
    if view.held_out != "train":
        figures["Held out"] = f"{view.held_out_counts[label]:,}"
    if f1 is not None:
        figures["F1 in cross-validation" if view.held_out == "train" else "F1 on those"] = f"{f1:.2f}"
    listed = "".join(f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in figures.items())
    return f'<dl class="htc-figures">{listed}</dl>'


def _children(view: RunView, label: LabelPath) -> str:
    children = sorted(view.taxonomy.children(label), key=lambda child: -view.training_counts[child])
    chips = "".join(
        html_buttons.button(labels.own_name(view.taxonomy, child), {"label": child}, child, "htc-chip")
        for child in children[:_CHILDREN]
    )
    rest = len(children) - _CHILDREN
    more = f'<span class="htc-muted">and {rest:,} more</span>' if rest > 0 else ""
    return chips and f'<div><h3>Children</h3><div class="htc-chips">{chips}{more}</div></div>'


def _top_keywords(view: RunView, label: LabelPath) -> list[Keyword]:
    """Of its training texts, or else of what the tree says about it."""
    if view.training_counts[label]:
        return view.keywords[label].keywords[:_KEYWORDS] if label in view.keywords else []
    predictor, said = view.predictor(), [view.taxonomy.wording(label), *view.taxonomy.synonyms.get(label, ())]
    from htc_core.explain.corpus import corpus_keywords

    found = corpus_keywords(predictor, [Document(". ".join(said), (label,))]).labels
    return next((entry.keywords[:_KEYWORDS] for entry in found if entry.path == label), [])


def _keywords(view: RunView, label: LabelPath, keywords: list[Keyword]) -> str:
    if not keywords:
        return '<p class="htc-muted">The model keeps no word for this label.</p>'
    marks, phrase, trained = [], HierarchyState.read().phrase, bool(view.training_counts[label])
    for keyword in keywords:
        look = f'style="--shade: {12 + 48 * keyword.score**0.5:.0f}%" title="Mean score {keyword.score:.2f}"'
        documents = f"<small>{keyword.documents:,}</small>" if trained else ""
        mark = f"<mark {look}>{isolated(shorten(keyword.word, 40))}{documents}</mark>"
        chosen = keyword.word == phrase
        choice = {"phrase": None if chosen else keyword.word}
        marks.append(
            mark if policy.read_only() else html_buttons.button(mark, choice, keyword.word, "", chosen)
        )
    note = "A number counts the training texts in which the word is kept."
    if not trained:
        note = "It has no examples, so these come from its name and description."
    if not policy.read_only():
        note += " Click a word to correct it."
    return (
        f'<div><h3>Top keywords</h3><div class="htc-keywords" style="--colour: {view.colour(label)}">'
        f"{''.join(marks)}</div>"
        f'<p class="htc-note">{note}</p></div>'
    )


def _examples(view: RunView, label: LabelPath) -> None:
    """Held-out documents, or training ones where the label has none."""
    split: SplitName = view.held_out if view.held_out_counts[label] else "train"
    documents, found = view.documents(split), view.members(split).get(label)
    if not found:
        return
    with st.container(key="links_examples", gap="xxsmall"):
        st.markdown(f"**{'Training' if split == 'train' else 'Held-out'} examples**")
        for index in found[:: max(1, len(found) // _EXAMPLES)][:_EXAMPLES]:
            place = links.place(view, index, training=split == "train")
            icon = "article" if split == "train" else "check" if view.sample.is_right(index) else "close"
            links.link(documents[index].text, icon, place, 100)
