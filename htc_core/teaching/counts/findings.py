"""A collection's counts as they are reported: as JSON, as a table, and in words."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.stats import binomtest

from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath
from htc_core.scoring.counts.estimate import count_groups
from htc_core.teaching.counts.groups import Groups

if TYPE_CHECKING:
    from htc_core.teaching.counts.census import Census

FITS_NONE, NO_CHILD = "Fits none", "None of its children"
_DIFFERENCES = {1: "higher", -1: "lower"}


class Entry(NamedTuple):
    """A label with its descendants, or its `remainder`: the texts that have it and none of its children."""

    path: LabelPath
    remainder: bool = False


class Figure(NamedTuple):
    texts: int  # of the whole pile, or of the group
    size: int
    low: int | None
    high: int | None
    answered: int  # by a person or the index
    difference: str | None  # from the share among all other texts

    @property
    def share(self) -> float:
        return self.size / self.texts

    @property
    def interval(self) -> str:
        """Empty for a guess."""
        return (
            "" if self.low is None else "exact" if self.low == self.high else f"{self.low:,} to {self.high:,}"
        )

    def to_json(self) -> dict[str, Any]:
        ends = {"low": self.low, "high": self.high}
        return {"count": self.size, **ends, "share": round(self.share, 5), "answered": self.answered}


class Findings:
    def __init__(self, census: "Census", groups: Groups | None = None) -> None:
        self.census, self.groups = census, groups
        self.taxonomy, self.sample = census.taxonomy, census.sample
        self._split = groups and count_groups(census.pile, groups.members, census.whole)
        self._sizes = np.bincount(groups.members).tolist() if groups else []

    def column(self, entry: Entry) -> int:
        columns = self.census.pile.columns
        return columns.remainder(entry.path) if entry.remainder else self.taxonomy.index(entry.path)

    def figure(self, entry: Entry, group: int | None = None) -> Figure:
        counted, texts, place = self.census.whole, len(self.census.texts), (0, self.column(entry))
        if group is not None and self._split:
            counted, texts, place = self._split, self._sizes[group], (group, place[1])
        low, high = (None if end is None else int(end[place]) for end in (counted.low, counted.high))
        difference = _DIFFERENCES.get(counted.difference[place])
        return Figure(texts, int(counted.texts[place]), low, high, int(counted.known[place]), difference)

    def by_group(self, entry: Entry) -> list[Figure]:
        return [self.figure(entry, group) for group in range(len(self._sizes))]

    def differs(self, entry: Entry) -> bool:
        return bool(self._split and self._split.difference[:, self.column(entry)].any())

    def family(self, parent: LabelPath = ()) -> list[Entry]:
        """Its children, the largest first, and then its remainder if that has texts."""
        if not (children := [*map(Entry, self.taxonomy.children(parent))]):
            return []
        remainder = [entry for entry in [Entry(parent, True)] if self.figure(entry).size]
        return [*sorted(children, key=lambda entry: -self.figure(entry).size), *remainder]

    def entries(self, parent: LabelPath = ()) -> Iterator[Entry]:
        """Each is followed by its own family."""
        for entry in self.family(parent):
            yield entry
            yield from () if entry.remainder else self.entries(entry.path)

    def title(self, entry: Entry) -> str:
        """For a place that shows its parent anyway."""
        if entry.remainder:
            return NO_CHILD if entry.path else FITS_NONE
        return self.taxonomy.names.title(entry.path)

    def name(self, entry: Entry) -> str:
        label = self.taxonomy.names.short(entry.path) if entry.path else FITS_NONE
        return f"{label}, and {NO_CHILD.lower()}" if entry.path and entry.remainder else label

    def rows_of(self, entry: Entry, group: int | None = None) -> list[int]:
        rows = self.census.rows_of(self.column(entry))
        return [row for row in rows if group is None or (self.groups and self.groups.members[row] == group)]

    @cached_property
    def sources(self) -> dict[str, int]:
        found = Counter[str](one.source for one in self.census.filled)
        return {source: found[source] for source in ("person", "index", "model")}

    @cached_property
    def accuracy(self) -> dict[str, float] | None:
        """The share of the sample that the model codes exactly as people did, with Wilson's interval."""
        if self.sample.basis != "sample":
            return None
        low, high = binomtest(self.census.right, self.sample.answers).proportion_ci(method="wilson")
        return {"value": self.census.right / self.sample.answers, "low": float(low), "high": float(high)}

    @property
    def basis(self) -> str:
        left = self.sources["model"]
        if self.sample.basis == "guess":
            return (
                "These counts are the model's guess, and can be far off. They have no interval, "
                "as people have not yet answered a random sample of the texts."
            )
        if not left:
            return "Every text has an answer, so these counts are exact."
        if self.sample.basis == "answers":
            return (
                f"Only {count(left, 'text')} had no answer. The intervals hold, whatever the answer for each."
            )
        said = (
            f"These counts are the model's, corrected by people's answers for a random sample of "
            f"{count(self.sample.answers, 'text')}. They have 95% intervals."
        )
        if self.sample.gaps:
            gaps = count(self.sample.gaps, "drawn text")
            said += f" These are wider for lack of an answer for {gaps}."
        return said

    @property
    def advice(self) -> str:
        more, skipped = count(self.sample.more, "text"), f"{count(self.sample.skipped, 'skipped text')}"
        if self.sample.basis == "guess" and self.sample.more:
            return f"Label {more} drawn at random to correct them."
        work = [f"another {more} drawn at random"] * bool(self.sample.more) + [skipped] * bool(
            self.sample.skipped
        )
        return f"To halve the intervals, label {' and '.join(work)}." if work else ""

    @property
    def method(self) -> str:
        """How the texts were coded, and how often that is right."""
        coders = zip(("People", "A coding index", "A model"), self.sources.values(), strict=True)
        said = [f"{coder} coded {count(texts, 'text')}." for coder, texts in coders if texts]
        if right := self.accuracy:
            said.append(
                f"Without having learned from them, the model gave exactly people's answer for "
                f"{right['value']:.0%} of the randomly drawn texts (95% interval: {right['low']:.0%} to "
                f"{right['high']:.0%}). The counts correct for its mistakes by prediction-powered inference."
            )
        elif self.sources["model"]:
            said.append("How often the model is right has not been measured on a random sample.")
        said.append(
            "Answers by people"
            + " and by the index" * bool(self.sources["index"])
            + " are taken to be right."
        )
        if not self.census.pile.one_path:
            said.append("A text can have several labels, so children can add up to more than their parent.")
        return " ".join(said)

    def _json(self, group: int | None) -> dict[str, Any]:
        def figures(entry: Entry) -> dict[str, Any]:
            figure = self.figure(entry, group)
            return figure.to_json() | ({} if group is None else {"difference": figure.difference})

        def label(path: LabelPath) -> dict[str, Any]:
            own = self.figure(Entry(path, bool(self.taxonomy.children(path))), group).size
            return {
                "path": list(path),
                "code": self.taxonomy.codes.get(path),
                **figures(Entry(path)),
                "own": own,
            }

        return {
            "texts": len(self.census.texts) if group is None else self._sizes[group],
            "labels": [*map(label, self.taxonomy)],
            "fits_none": figures(Entry((), True)),
        }

    def to_json(self) -> dict[str, Any]:
        result = self._json(None) | {
            "basis": self.sample.basis,
            "random": self.sample.answers,
            "gaps": self.sample.gaps,
            "more": self.sample.more,
            "skipped": self.sample.skipped,
            "sources": self.sources,
            "accuracy": self.accuracy,
        }
        if self.groups:
            groups = [{"value": value} | self._json(n) for n, value in enumerate(self.groups.values)]
            result |= {"by": self.groups.column, "period": self.groups.period, "groups": groups}
        return result

    def table(self) -> Iterator[dict[str, Any]]:
        """A row for each entry, and then the same for each group."""
        entries = [*self.entries()]
        for group in (None, *range(len(self._sizes))):
            for entry in entries:
                figure, split = self.figure(entry, group), {}
                path = [*entry.path, *[f"({self.title(entry).lower()})"] * entry.remainder]
                if self.groups:
                    split = {
                        "by": self.groups.column,
                        "group": "(all)" if group is None else self.groups.name(group),
                    }
                yield {
                    **split,
                    "label": " > ".join(path),
                    **(
                        {"code": "" if entry.remainder else self.taxonomy.codes.get(entry.path)}
                        if self.taxonomy.codes
                        else {}
                    ),
                    "level": len(path),
                    **figure.to_json(),
                    "texts": figure.texts,
                    **({"difference": figure.difference} if self.groups else {}),
                    "basis": self.sample.basis,
                }
