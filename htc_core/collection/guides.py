"""The texts of an accepted proposal guide the model. They are no person's labels, and are never scored."""

from collections import defaultdict
from dataclasses import replace

from htc_core.collection.state import OPEN, CollectionState
from htc_core.datasets.coding_index import CodingIndex
from htc_core.datasets.splits import SplitName
from htc_core.domain.documents import Document

_FEWEST, _MOST = 5, 12  # for each label. Between the two, it takes the more typical half of its texts.


def _awaits_child(state: CollectionState, number: int) -> bool:
    """Whether a person gave it a label that has since been split, and has yet to choose among the parts."""
    label = state.tree.guided.get(number)
    parent = label and state.tree.labels[label].parent
    return bool(state.texts[number].successors) and state.answers.get(number, OPEN).labels == (parent,)


def examples_in(state: CollectionState, *splits: SplitName) -> dict[int, Document]:
    """People's labels, without those that would teach the model to stop above an accepted label."""
    return {n: document for n, document in state.labelled_in(*splits).items() if not _awaits_child(state, n)}


def guiding_index(state: CollectionState) -> CodingIndex:
    """The coding index, with the guides. A text stops guiding once a person has answered for it."""
    if not state.tree.guided:
        return state.tree.index
    answered = {state.texts[n].fingerprint for n in state.answers if not _awaits_child(state, n)}
    by_label = defaultdict[int, dict[str, str]](dict)
    for number, label in state.tree.guided.items():
        text = state.texts.get(number)
        if (
            text
            and text.split == "train"
            and text.fingerprint not in answered
            and number not in state.indexed
        ):
            by_label[label].setdefault(text.fingerprint, text.text)
    guides = [
        Document(text, (state.tree.paths[label],))
        for label, texts in by_label.items()
        for text in list(texts.values())[: min(_MOST, max(_FEWEST, len(texts) // 2))]
    ]
    return replace(state.tree.index, guides=guides)
