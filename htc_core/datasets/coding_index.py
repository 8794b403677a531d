"""A coding index: phrases that always get their label."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from htc_core.datasets.fingerprints import fingerprint
from htc_core.datasets.near_copies import copy_key
from htc_core.domain.documents import Document
from htc_core.domain.errors import clipped, count, some
from htc_core.domain.prediction import Candidate, Prediction, ScoredPath
from htc_core.domain.taxonomy import LabelPath, Taxonomy, is_within, lineage


class IndexEntry(NamedTuple):
    phrase: str
    label: LabelPath


@dataclass(frozen=True)
class CodingIndex:
    """A text matches a phrase if the two are equal but for case, accents, spacing and punctuation.

    >>> CodingIndex.of([IndexEntry("Blé dur", ("Food",))]).find("BLE-DUR")
    IndexEntry(phrase='Blé dur', label=('Food',))
    """

    # Both are by each phrase's `copy_key`. Flat, since a run's index is loaded for every prediction.
    phrases: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, LabelPath] = field(default_factory=dict)
    guides: Sequence[
        Document
    ] = ()  # texts of accepted proposals, which teach as phrases do, and match nothing

    @classmethod
    def of(cls, entries: Iterable[IndexEntry]) -> "CodingIndex":
        keyed = {copy_key(entry.phrase): entry for entry in entries}
        return cls({key: e.phrase for key, e in keyed.items()}, {key: e.label for key, e in keyed.items()})

    def __len__(self) -> int:
        return len(self.phrases)

    def entry(self, key: str) -> IndexEntry:
        return IndexEntry(self.phrases[key], self.labels[key])

    def find(self, text: str) -> IndexEntry | None:
        return self.entry(key) if self.phrases and (key := copy_key(text)) in self.phrases else None

    def within(self, taxonomy: Taxonomy) -> "CodingIndex":
        labels = {key: label for key, label in self.labels.items() if label in taxonomy}
        guides = [guide for guide in self.guides if guide.labels[0] in taxonomy]
        return CodingIndex({key: self.phrases[key] for key in labels}, labels, guides)

    @property
    def texts(self) -> list[str]:
        """All that it can teach."""
        return [*self.phrases.values(), *(guide.text for guide in self.guides)]

    def examples(self, most: int) -> list[Document]:
        """To learn from. Of too many, each label gives some in turn, whatever their order in the file."""
        return self._in_turn[:most]

    @cached_property
    def _in_turn(self) -> list[Document]:
        keys = sorted(self.phrases, key=fingerprint)
        by_label = defaultdict[LabelPath, list[Document]](list)
        for document in chain(
            (Document(self.phrases[key], (self.labels[key],)) for key in keys), self.guides
        ):
            by_label[document.labels[0]].append(document)
        return list(filter(None, chain.from_iterable(zip_longest(*by_label.values()))))

    def overruling(self, prediction: Prediction, taxonomy: Taxonomy) -> Prediction:
        """With the index's answer, where it has one. The model's keywords had no part in that."""
        if not (entry := self.find(prediction.text)):
            return prediction
        codes = tuple(map(taxonomy.codes.get, lineage(entry.label))) if taxonomy.codes else ()
        answer = ScoredPath(entry.label, (1.0,) * len(entry.label), codes)
        return replace(
            prediction,
            paths=[answer],
            index_entry=entry.phrase,
            out_of_scope=False,
            keywords=None if prediction.keywords is None else [],
            candidates=None if prediction.candidates is None else [Candidate(entry.label, answer.code, 1.0)],
        )

    def contradictions(self, labelled: Iterable[Document], taxonomy: Taxonomy) -> list[str]:
        """A warning, if a person has put a phrase outside its entry's branch."""

        def named(label: LabelPath) -> str:
            return taxonomy.codes.get(label) or repr(clipped(label[-1], 30))

        found = {
            entry.phrase: f"{clipped(entry.phrase, 40)!r} is {named(entry.label)} in the index and "
            f"labelled {', '.join(map(named, document.labels)) or 'fits none'}"
            for document in labelled
            if (entry := self.find(document.text))
            and not any(
                is_within(twin, label) or is_within(label, twin)
                for label in document.labels
                for twin in taxonomy.twins(entry.label)
            )
        }
        if not found:
            return []
        return [
            f"The index contradicts a person's label for {count(len(found), 'phrase')}: "
            f"{some([*found.values()], 10)}. The labels stay as they are. Mend whichever is wrong."
        ]

    def to_json(self) -> dict[str, Any]:
        places = {label: place for place, label in enumerate(dict.fromkeys(self.labels.values()))}
        return {
            "paths": [list(label) for label in places],
            "keys": list(self.phrases),
            "phrases": list(self.phrases.values()),
            "labels": [places[self.labels[key]] for key in self.phrases],
            "guides": [[guide.text, guide.labels[0]] for guide in self.guides],
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "CodingIndex":
        paths, keys = [tuple(path) for path in stored["paths"]], stored["keys"]
        labels = map(paths.__getitem__, stored["labels"])
        guides = [Document(text, (tuple(path),)) for text, path in stored.get("guides", ())]
        phrases = dict(zip(keys, stored["phrases"], strict=True))
        return cls(phrases, dict(zip(keys, labels, strict=True)), guides)


NO_INDEX = CodingIndex()
