"""One text at a time. assets/teach_table.js owns the keys and holds a deck; this stores what it sends."""

from typing import Any

import streamlit as st

from htc_core.collection.state import CollectionState
from htc_core.collection.text_edits import HELD_OUT_ONE_IN
from htc_core.collection.tree import StoredTree
from htc_core.collection.undo import Step
from htc_core.domain.errors import UserError, WriteError, count
from htc_core.services.collections.answer_events import AnswerEvent, steps_of, store_event
from htc_core.services.collections.refitter import DECK, Deck
from htc_core.services.collections.run_texts import take_over_decisions
from htc_core.teaching.queues import Card, Queue, split_size
from htc_core.ui.auth import policy
from htc_core.ui.pages.teach import steps
from htc_core.ui.pages.teach.open_collection import OpenCollection
from htc_core.ui.shell import frame, messages
from htc_core.ui.shell.state import TeachState
from htc_core.ui.widgets.colours import PALETTE
from htc_core.ui.widgets.legend import Legend
from htc_core.ui.widgets.marked_text import MarkedText
from htc_core.ui.widgets.text import shorten

_QUEUES = {
    "useful": "Most useful next",
    "random": "At random",
    "likely": "A label's likely texts",
    "search": "Search",
    "suspects": "Suspect labels",
    "sent": "Sent from Classify",
    "split": "Split labels",
    "skipped": "Skipped",
}
_EMPTY = {
    "useful": "Every text has an answer.",
    "random": "Every text has an answer, or has been skipped.",
    "skipped": "No skipped text is left.",
    "suspects": "No label is left that looks wrong.",
    "sent": "No row is waiting. On the Classify page, a button under a file's results sends its rows here.",
    "split": "No text is left whose label was split.",
}
_SHOWN_CHARACTERS = 20_000
_STEPS = 30  # that the browser can undo, or redo, before it hears from the server again


def draw(collection: OpenCollection) -> None:
    offers_split = split_size(collection.store) > 0 or TeachState.read().queue == "split"
    offered = {"split": offers_split, "skipped": TeachState.read().queue == "skipped"}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kind = TeachState.control(
            st.segmented_control,
            "Queue",
            "queue",
            options=[name for name in _QUEUES if offered.get(name, True)],
            format_func=_QUEUES.get,
            required=True,
            label_visibility="collapsed",
        )
        label = collection.choose_label("Likely texts of", "Choose a label") if kind == "likely" else ()
        search = TeachState.control(st.text_input, "Texts that hold", "search") if kind == "search" else ""
    if kind == "suspects":
        take_over_decisions(collection.editor)
        frame.warnings(collection.notices.warnings)
    if kind == "likely" and not collection.store.counts()["open"]:
        st.info("Every text of this collection has an answer. Add unlabelled texts, to search among those.")
        st.button("Add texts", key="add_pile", on_click=TeachState.change, kwargs={"panel": "files"})
    if kind in ("likely", "search") and not (label or search.strip()):
        steps.draw(collection)
        st.caption("Choose a label above." if kind == "likely" else "Type a word above.")
    else:
        _table(collection, Queue(kind, label, search), offers_split, TeachState.read())


@st.fragment(run_every=1)
def _table(collection: OpenCollection, queue: Queue, offers_split: bool, drawn: TeachState) -> None:
    with frame.plain_errors():
        key = f"teach_{collection.store.facts.key}"
        _receive(collection, key)
        tree, deck, counts = collection.tree, collection.refitter.deck(queue), collection.store.counts()
        sent, (undos, redos, edited) = _sent(key), steps_of(collection.editor, _STEPS)
        split = split_size(collection.store)
        moved = TeachState.read() != drawn  # a choice elsewhere on the page can arrive with this card's news
        if st.session_state.pop("teach_outdated", False) or moved or (split and not offers_split):
            st.rerun()
        current = deck if deck and deck.state.revision >= edited else None
        tree_id = str(hash(tuple((label.id, label.revision) for label in tree.labels.values())))
        frame.component("teach", '<div class="htc-root htc-teach"></div>', "label_search", "teach_table")(
            key=key,
            data={
                "collection": collection.store.facts.key,
                "queue": repr(queue),
                "answered": counts["texts"] - counts["open"],
                "blindOneIn": HELD_OUT_ONE_IN if queue.kind == "useful" else 0,
                "readOnly": policy.read_only(),
                "reviewing": queue.kind == "suspects" and not policy.read_only(),
                "treeId": tree_id,
                "labels": None if sent.get("treeId") == tree_id else _labels(tree),
                "deckId": deck and deck.id,
                "cards": _cards(deck, deck.id) if deck and sent.get("deckId") != deck.id else None,
                "fresh": bool(deck and deck.state.revision == collection.store.revision()),
                "edited": edited,
                "renewed": _renewed(collection, queue, current, sent.get("wanted")),
                "undos": [*map(_step, undos)],
                "redos": [*map(_step, redos)],
                "gone": _gone(collection, deck) if deck else [],
                "idle": _idle(collection, queue, deck, counts),
                "tally": _tally(collection, counts, split),
                "encoded": collection.refitter.encoded,
                "refusals": {
                    event["id"]: _refusals()[event["id"]]
                    for event in sent.get("events", ())
                    if event["id"] in _refusals()
                },
                "trouble": st.session_state.get("teach_trouble", ""),
            },
            on_sent_change=frame.callback(_receive, collection, key),
            on_phrase_change=lambda: _judge(tree, st.session_state[key]["phrase"]),
        )
    if collection.refitter.failure:
        st.error(messages.markdown(collection.refitter.failure), icon=":material/error:")
        st.button("Try again", key="retry", on_click=setattr, args=(collection.refitter, "failure", ""))


def _sent(key: str) -> dict[str, Any]:
    return (st.session_state.get(key) or {}).get("sent") or {}


def _refusals() -> dict[str, str]:
    """The receipts: why each event was refused, or nothing for one that is stored."""
    return st.session_state.setdefault("teach_refusals", {})


def _receive(collection: OpenCollection, key: str) -> None:
    """The browser sends each event until it has a receipt. One that could not be written gets none."""
    refusals, trouble = _refusals(), ""
    for event in (AnswerEvent(**sent) for sent in _sent(key).get("events", ()) if sent["id"] not in refusals):
        try:
            store_event(collection.editor, event)
            refusals[event.id] = ""
        except WriteError as error:
            trouble = str(error)
            break
        except UserError as error:
            refusals[event.id] = str(error)
        if isinstance(event.undoes or event.redoes, int):  # no answer, so the page around the card may change
            st.session_state["teach_outdated"] = True
    st.session_state["teach_trouble"] = trouble


def _step(step: Step) -> dict[str, Any]:
    return {"key": step.event or step.revision, "summary": step.summary, "question": steps.question(step)}


def _tally(collection: OpenCollection, counts: dict[str, int], split: int) -> str:
    said = f"{counts['labelled']:,} of {count(counts['texts'], 'text')} labelled."
    if counts["none"]:
        said += f" No label fits {counts['none']:,} more."
    if split:
        said += f" “{_QUEUES['split']}” holds {count(split, 'text')}."
    return (
        f"{said} {collection.refitter.score or 'The texts are still being read, so there is no score yet.'}"
    )


def _judge(tree: StoredTree, clicked: dict[str, Any]) -> None:
    TeachState.change(panel="keywords", phrase=clicked["text"], label=tree.paths.get(clicked["label"]))


def _colour(label: int) -> str:
    """By its id, so that it outlasts a rename or a move."""
    return PALETTE[label % len(PALETTE)]


def _labels(tree: StoredTree) -> list[list[Any]]:
    taxonomy, rows = tree.taxonomy, []
    for path in taxonomy:
        label, synonyms = tree.labels[tree.ids[path]], " ".join(taxonomy.synonyms.get(path, ()))
        about = shorten(label.description or "", 240)
        rows.append([label.id, label.parent, label.name, label.code or "", about, synonyms])
    return rows


@st.cache_resource(max_entries=8, show_spinner=False)
def _cards(_deck: Deck, deck_id: str) -> list[dict[str, Any]]:
    return [_card(card, _deck.state) for card in _deck.cards]


def _renewed(
    collection: OpenCollection, queue: Queue, deck: Deck | None, wanted: int | None
) -> dict[str, Any] | None:
    """A new card for the text whose card is outdated. It has none if the text has been removed."""
    if not (deck and wanted):
        return None
    card = collection.refitter.card(deck, wanted)
    if card and queue.blind:
        card = card._replace(suggestion=None, alike=())
    return {"id": wanted, "card": card and _card(card, deck.state)}


def _card(card: Card, state: CollectionState) -> dict[str, Any]:
    tree, successors = state.tree, state.successors(card.text)
    unranked = sorted(successors, key=lambda path: (state.taxonomy.codes.get(path, ""), path))
    text, found = card.text.text, card.suggestion
    text = text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"
    spans = [span for span in (found.spans if found else ()) if span[1] <= _SHOWN_CHARACTERS]
    marks = [mark for mark in (found.marks if found else ()) if mark.position < len(spans)]
    candidates = found.candidates if found else ()
    shown = [*(mark.label for mark in marks), *(candidate.path for candidate in candidates)]
    legend = Legend(state.taxonomy, {path: _colour(tree.ids[path]) for path in shown})
    return {
        "id": card.text.id,
        "revision": state.revision,
        "text": shorten(text, 60),
        "html": MarkedText(text, spans, marks, legend).html(),
        "blind": found is None,
        "seen": card.answer.revision,
        "split": bool(successors),
        "outcome": card.answer.outcome,
        "given": card.answer.labels,
        "answer": [tree.ids[path] for path in found.paths] if found else [],
        "candidates": [[tree.ids[c.path], c.probability] for c in candidates]
        or [[tree.ids[path]] for path in unranked],
        "colours": {tree.ids[path]: colour for path, colour in legend.colours.items()},
        "alike": [[other.id, shorten(other.text, 120)] for other in card.alike],
    }


def _gone(collection: OpenCollection, deck: Deck) -> list[int]:
    """Those that somebody has answered since the deck was made."""
    now = collection.store.answers(card.text.id for card in deck.cards)
    return [c.text.id for c in deck.cards if c.text.id in now and now[c.text.id] != c.answer]


def _idle(collection: OpenCollection, queue: Queue, deck: Deck | None, counts: dict[str, int]) -> str:
    """What to say while there is no text to show."""
    if not counts["texts"]:
        return "There are no texts yet. Add some under “Files”."
    if collection.refitter.fitted is None and collection.refitter.prepared:
        return f"Reading the labels' names and descriptions: {collection.refitter.prepared:.0%}"
    stale = deck is None or deck.state.revision < collection.store.revision()
    if queue.kind == "suspects":
        judging = (
            f"Judging each label by a model that has not seen its text: {collection.refitter.judged:.0%}"
        )
        return judging if stale else _EMPTY["suspects"]
    if stale or collection.refitter.encoded < 1:
        return "Getting more texts…" if deck else "Getting the first texts…"
    if deck and deck.cards and queue.kind in ("search", "split", "skipped"):
        which = f"the first {DECK} texts" if len(deck.cards) == DECK else "all the texts"
        return f"You have been through {which} of this queue. Leave it and come back to see them again."
    return _EMPTY.get(queue.kind, "This queue has no more texts.")
