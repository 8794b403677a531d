"""The one random order of a collection's rows. It follows from their texts alone, so nobody can bias it."""

from collections import Counter
from collections.abc import Iterable

from htc_core.collection.state import CollectionState, Text
from htc_core.collection.text_edits import HELD_OUT_ONE_IN
from htc_core.datasets.fingerprints import fingerprint


def lot(mark: str) -> int:
    """0 holds a text out. It goes by the fingerprint's end, as its start decides the order of the texts."""
    return int(mark[-8:], 16) % HELD_OUT_ONE_IN


def random_order(state: CollectionState) -> list[Text]:
    """The held-out tenth comes first. Each copy of a text has a place of its own, so a text that fills
    many rows is drawn early. What the coding index decides is known, and is never drawn."""
    copies, places = Counter[str](), {}
    for text in state.texts.values():
        copy = copies[text.fingerprint]
        mark = fingerprint(f"{text.fingerprint}-{copy}") if copy else text.fingerprint
        copies[text.fingerprint] += 1
        if text.id not in state.indexed:
            places[text.id] = lot(mark) > 0, mark
    return [state.texts[number] for number in sorted(places, key=places.__getitem__)]


def next_drawn(state: CollectionState, order: Iterable[Text], skipped: bool = False) -> list[Text]:
    """Those of the `order` that lack an answer, and have not been `skipped`, or else have.

    A text comes once, as its copies share its answer, unless people disagree about it.
    """
    answered = {state.texts[number].fingerprint for number in state.settled}
    skips = {number for number, answer in state.answers.items() if answer.outcome == "skipped"}
    passed_over = {state.texts[number].fingerprint for number in skips} - answered
    texts = dict[object, Text]()
    for text in order:
        if state.given(text) is None and skipped == (text.id in skips or text.fingerprint in passed_over):
            texts.setdefault(text.id if text.fingerprint in answered else text.fingerprint, text)
    return list(texts.values())
