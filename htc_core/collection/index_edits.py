"""A collection's coding index. Each label keeps its own phrases, which follow it through any edit."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence

from htc_core.collection.changes import Change
from htc_core.collection.state import read_answers, read_texts
from htc_core.datasets.coding_index import CodingIndex
from htc_core.domain.documents import Document
from htc_core.domain.errors import count, some


def _stored(phrases: Mapping[str, str]) -> str | None:
    return json.dumps(phrases, ensure_ascii=False, sort_keys=True) if phrases else None


def set_index(change: Change, index: CodingIndex, replace: bool = False) -> None:
    """Its phrases join those that are there, or `replace` them all."""
    tree, before = change.tree, change.tree.index
    whole = (
        index
        if replace
        else CodingIndex({**before.phrases, **index.phrases}, {**before.labels, **index.labels})
    )
    by_label = defaultdict[int, dict[str, str]](dict)
    for key, phrase in whole.phrases.items():
        by_label[tree.ids[whole.labels[key]]][key] = phrase
    for label in tree.labels.values():
        if (phrases := _stored(by_label[label.id])) != label.phrases:
            change.update("labels", label.id, phrases=phrases)
    texts, answers = read_texts(change.db), read_answers(change.db)
    decided = (n for n, answer in answers.items() if n in texts and answer.outcome != "skipped")
    documents = (Document(texts[n].text, tree.paths_of(answers[n].labels)) for n in decided)
    change.warnings += whole.contradictions(documents, tree.taxonomy)
    if moved := [
        repr(index.phrases[key]) for key, to in index.labels.items() if before.labels.get(key, to) != to
    ]:
        change.warnings.append(
            f"The index had another code for {count(len(moved), 'phrase')}: {some(moved)}."
        )
    added, removed = len(whole.phrases.keys() - before.phrases), len(before.phrases.keys() - whole.phrases)
    matched = sum(key in whole.phrases for key in texts.copy_keys.values())
    change.summary = (
        f"The coding index has {count(len(whole), 'phrase')} ({added:,} new, {removed:,} removed), "
        f"and matches {count(matched, 'text')}."
    )


def hand_on(change: Change, heirs: Mapping[int, Sequence[int]]) -> None:
    """A single heir takes a label's phrases. With none or several, nothing says where a phrase belongs."""
    rows = change.db.execute("SELECT id, phrases FROM labels WHERE phrases IS NOT NULL")
    before = {label: json.loads(phrases) for label, phrases in rows}
    after, lost = defaultdict[int, dict[str, str]](dict), list[str]()
    for label, phrases in before.items():
        if len(theirs := heirs.get(label, [label])) == 1:
            after[theirs[0]] |= phrases
        else:
            lost += map(repr, phrases.values())
    for label in {*before, *after}:
        if after[label] != before.get(label):
            change.update("labels", label, phrases=_stored(after[label]))
    if lost:
        change.warnings.append(
            f"The coding index lost {count(len(lost), 'phrase')} whose label was removed or split: "
            f"{some(lost)}. Add them again with their new codes."
        )
