"""Choosing the document. One that the URL names is shown, whatever the filters say."""

from collections.abc import Sequence

import streamlit as st

from htc_core.datasets.demo import DEMO_NAME
from htc_core.domain.documents import Document
from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath, is_within
from htc_core.evaluation.predicted_documents import PredictedDocuments
from htc_core.runs.records import Decision
from htc_core.runs.tasks import find_task
from htc_core.services.collections import run_collection
from htc_core.services.collections.editor import Editor
from htc_core.services.collections.run_texts import RunTexts
from htc_core.ui.auth import policy
from htc_core.ui.pages.document import editor
from htc_core.ui.shell import first_paint, frame
from htc_core.ui.shell.run_view import RunView, open_scored
from htc_core.ui.shell.state import DocumentState
from htc_core.ui.widgets import labels, tasks
from htc_core.ui.widgets.lists import switch
from htc_core.ui.widgets.text import literal, shorten

HELD_OUT, TRAINING, TYPED, FILE = "Held-out", "Training", "Type a text", "File"
_SPLITS = {HELD_OUT: "", TRAINING: "train", TYPED: "typed"}
_LISTED = 500  # documents in the drop-down at once, around the chosen one


def choose_document(view: RunView, bar: frame.Container) -> Document | None:
    state = DocumentState.read()
    task = find_task(view.run, state.task)
    task = task if task and task.finished and task.order.source else None
    current = _choose_source(view, state, bar)
    if current == FILE and task is None:
        st.warning(tasks.GONE)
        return None
    if current == TYPED:
        return _typed(view)
    scored = current == HELD_OUT or view.held_out == "train"
    sample = open_scored(view, task).sample if task else view.sample if scored else None
    documents = sample.documents if sample else view.documents("train")
    judged = sample if documents[0].labels else None
    where = task.order.source if task else f"the {view.held_out if sample else 'train'} split"
    matches = _filter(view, documents, judged, where)
    if isinstance(state.doc, int) and 1 <= state.doc <= len(documents):
        index = state.doc - 1
    elif state.doc is not None:
        asked = shorten(str(state.doc), 20)
        st.warning(literal(f"There is no document {asked} in {where}, which has {len(documents):,}."))
        index = None
    else:
        index = next((i for i in matches if not judged or judged.is_right(i)), next(iter(matches), None))
        if index is not None and any(getattr(state, name) for name in state.outdates["doc"]):
            DocumentState.settle(doc=index + 1)  # those choices are about this one
    if not matches:
        st.info("No document fits these filters. Loosen them in the sidebar.")
    elif index is not None and index not in matches:
        st.info(f"Document {index + 1} does not fit the filters. Next leads to those that do.")
    _pick(documents, judged, matches, index, bar)
    if index is None:
        return None
    if current == TRAINING:
        _say_decision(view, index + 1)
        if sample:
            guess = view.taxonomy.names.listed(sample.predictions[index].labels)
            said = f"In cross-validation, a model that had not seen it answered {guess}."
            st.caption(literal(f"The model was trained on this text. {said}"))
    if not task and view.run.manifest.data.name == DEMO_NAME:
        st.caption(
            "The demo's texts are Python docstrings, labelled by the part of the library that they come from."
        )
    return documents[index]


def _choose_source(view: RunView, state: DocumentState, bar: frame.Container) -> str:
    offered = {
        HELD_OUT: view.held_out != "train",
        TRAINING: view.run.manifest.data.documents["train"],
        TYPED: True,
        FILE: state.task,
    }
    sources = [name for name in offered if offered[name]]
    current = FILE if state.task else next((s for s in sources if _SPLITS[s] == state.split), sources[0])

    def choose(source: str) -> None:
        text = editor.last_typed() if source == TYPED else None
        DocumentState.change(split=_SPLITS[source], task=None, text=text)

    with bar:
        frame.controlled(switch, "Document", "source", current, choose, options=sources)
    return current


def _typed(view: RunView) -> Document | None:
    if not (text := editor.current_text()):
        examples = view.documents(view.held_out)
        if not examples:
            st.caption(
                "This model has no documents of its own. It starts from its labels' names and descriptions."
            )
        leaf = view.taxonomy.paths[-1]
        example = examples[0].text if examples else view.taxonomy.synonyms.get(leaf, leaf)[-1]
        editor.draw(example[: editor.MOST_CHARACTERS], can_cancel=False)
        first_paint.wait()
        view.predictor()  # while the visitor types
    return Document(text) if text else None


def _say_decision(view: RunView, line: int) -> None:
    if store := run_collection.of_run(view.run, workspace := policy.workspace()):
        texts = RunTexts(view.run, Editor(store, workspace, ""))
        if decision := _decisions(texts, view.card.id, store.facts.key, store.revision()).get(line):
            given = view.taxonomy.names.listed(decision.labels)
            said = f"is now labelled {given}" if given else "now fits no label"
            st.caption(literal(f"In the collection {store.name}, this text {said}."))


@st.cache_resource(max_entries=2, show_spinner=False)
def _decisions(_texts: RunTexts, model_id: str, collection: str, revision: int) -> dict[int, Decision]:
    return _texts.decisions()


def _filter(
    view: RunView, documents: Sequence[Document], judged: PredictedDocuments | None, where: str
) -> list[int]:
    label: LabelPath = ()
    outcome = "All"
    with st.sidebar:
        st.subheader("Find a document")
        words = DocumentState.control(st.text_input, "Search", "search", placeholder="Words in the text")
        words = words.casefold().split()
        if documents[0].labels:
            tree, label = view.taxonomy, DocumentState.read().gold
            if unknown := {path for document in documents for path in document.labels if path not in tree}:
                tree = tree.extended(unknown)
            label = label if label in tree else ()
            labels.picker(
                tree, "Gold label", "gold", label, lambda new: DocumentState.change(gold=new), "Any label"
            )
        if judged:
            outcome = DocumentState.control(
                st.segmented_control,
                "Prediction",
                "outcome",
                "All",
                options=["All", "Right", "Wrong"],
                required=True,
                help="Gold labels are those that the data gives a text. Right means that the model gives "
                "exactly those.",
            )
        matches = [
            index
            for index, document in enumerate(documents)
            if (not label or any(is_within(path, label) for path in document.labels))
            and (not judged or outcome == "All" or judged.is_right(index) == (outcome == "Right"))
            and all(word in document.text.casefold() for word in words)
        ]
        seen = " The model was trained on these." if documents[0].labels and not judged else ""
        st.caption(literal(f"{len(matches):,} of {count(len(documents), 'document')} in {where}.{seen}"))
    return matches


def _pick(
    documents: Sequence[Document],
    judged: PredictedDocuments | None,
    matches: list[int],
    index: int | None,
    bar: frame.Container,
) -> None:
    def go(index: int | None) -> None:
        DocumentState.change(doc=None if index is None else index + 1)

    def describe(index: int) -> str:
        outcome = "" if not judged else "✓ " if judged.is_right(index) else "✗ "
        return f"{outcome}{index + 1}. {shorten(documents[index].text, 110)}"

    listed = matches if index is None else sorted({*matches, index})
    if not listed:
        return
    position = 0 if index is None else listed.index(index)
    first = position // _LISTED * _LISTED
    frame.controlled(
        bar.selectbox,
        "Which document",
        "document",
        index,
        go,
        options=listed[first : first + _LISTED],
        index=None if index is None else 0,
        placeholder="Choose a document",
        format_func=describe,
        label_visibility="collapsed",
    )
    for name, icon, step in (("Previous", "chevron_left", -1), ("Next", "chevron_right", 1)):
        target = listed[0 if index is None else (position + step) % len(listed)]
        bar.button(name, icon=f":material/{icon}:", key=name.lower(), on_click=go, args=(target,))
