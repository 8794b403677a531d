"""Rows on their way into a collection. Each is kept once, with its own columns."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from htc_core.collection.changes import Change
from htc_core.collection.database import Db
from htc_core.collection.random_order import lot
from htc_core.collection.state import OPEN, Outcome, read_answers, read_cleared, read_texts
from htc_core.collection.text_edits import write_answer
from htc_core.datasets.fingerprints import fingerprint
from htc_core.datasets.near_copies import copy_groups
from htc_core.datasets.splits import SplitName
from htc_core.domain.documents import Document
from htc_core.domain.errors import count, some
from htc_core.files.source.table import cell_text
from htc_core.files.write.spreadsheets import CsvStyle, flat

Cells = dict[str, Any]


class Arrival(NamedTuple):
    row: int
    text: str
    labels: tuple[int, ...] = ()
    columns: Cells | None = None  # the user's own
    formats: dict[str, str] | None = None
    split: SplitName | None = None  # left out, it is drawn
    sent: bool = False
    outcome: Outcome = "open"  # of one without labels
    held_out: bool | None = None  # as another collection drew it


class StoredRow(NamedTuple):
    id: int
    text: str
    columns: Cells
    formats: dict[str, str]
    sent: bool


def stored_rows(change: Change) -> dict[int, StoredRow]:
    query = "SELECT id, text, columns, formats, sent FROM documents ORDER BY id"
    return {
        number: StoredRow(number, text, json.loads(columns), json.loads(formats), sent)
        for number, text, columns, formats, sent in change.db.execute(query)
    }


def keep_csv_style(change: Change, style: CsvStyle) -> None:
    """The first file that brings columns decides how the collection writes CSV. Call it before adding one."""
    if not change.db.execute("SELECT 1 FROM documents WHERE columns != '{}' LIMIT 1").fetchone():
        change.db.execute("INSERT OR REPLACE INTO facts VALUES ('csv_style', ?)", (json.dumps(style),))


def read_csv_style(db: Db) -> CsvStyle:
    found = db.execute("SELECT value FROM facts WHERE name = 'csv_style'").fetchone()
    return CsvStyle(*json.loads(found[0])) if found else CsvStyle()


def _comparable(cell: Any) -> str:
    """The same for a cell in CSV, in a workbook and in JSON."""
    text = " ".join(cell_text(flat(cell)).split())
    if re.fullmatch(r"-?\d+\.\d+", text):
        return text.rstrip("0").removesuffix(".")
    return text.capitalize() if text.capitalize() in ("True", "False") else text


def write_cells(change: Change, stored: StoredRow, columns: Cells, formats: dict[str, str]) -> bool:
    """Those that differ from the stored ones. Returns whether any did."""
    edited = {
        n: cell for n, cell in columns.items() if _comparable(cell) != _comparable(stored.columns.get(n))
    }
    if edited:
        kept = {name: found for name, found in stored.formats.items() if name not in edited}
        kept |= {name: found for name, found in formats.items() if name in edited}
        change.update(
            "documents", stored.id, columns=json.dumps(stored.columns | edited), formats=json.dumps(kept)
        )
    return bool(edited)


class _SameRows:
    """A row is one that the collection has if its text is the same, and so is each column that both have."""

    def __init__(self, stored: Iterable[StoredRow], names: Collection[str]) -> None:
        self._rows = defaultdict[tuple[object, ...], list[StoredRow]](list)
        self._shared = defaultdict[str, set[tuple[str, ...]]](set)
        for row in sorted(stored, key=lambda row: -row.id):
            shared = tuple(name for name in names if name in row.columns)
            self._shared[row.text].add(shared)
            self._rows[self._key(row.text, row.columns, shared)].append(row)

    @staticmethod
    def _key(text: str, cells: Cells, shared: tuple[str, ...]) -> tuple[object, ...]:
        return text, shared, *(_comparable(cells.get(name)) for name in shared)

    def has_text(self, text: str) -> bool:
        return text in self._shared

    def take(self, new: Arrival) -> StoredRow | None:
        """Each is given once, so a row's nth repeat in a file is its nth in the collection."""
        for shared in sorted(self._shared.get(new.text, ()), key=lambda names: (-len(names), names)):
            if rows := self._rows.get(self._key(new.text, new.columns or {}, shared)):
                return rows.pop()
        return None


def _drawn_split(mark: str, held_out: bool | None) -> SplitName:
    if held_out or (held_out is None and lot(mark) == 0):
        return "test"
    return "dev" if lot(mark) == 1 else "train"


def add_texts(
    change: Change, source: str, arrivals: Sequence[Arrival], spoken_for: Collection[int] = ()
) -> None:
    """A file that comes again adds nothing. No arrival is taken for a row that is `spoken_for`.

    Near-copies share a split, and a label's first example is never held out.
    """
    texts, answers = read_texts(change.db), read_answers(change.db)
    groups = copy_groups([*(text.text for text in texts.values()), *(new.text for new in arrivals)])
    splits: dict[int, SplitName] = {}
    for group, text in zip(groups, texts.values(), strict=False):
        if splits.get(group, "test") == "test":  # a group that lies in several splits gains no held-out text
            splits[group] = text.split
    taught = {
        label for n, text in texts.items() if text.split == "train" for label in answers.get(n, OPEN).labels
    }
    names = dict.fromkeys(name for new in arrivals for name in new.columns or ())
    known = _SameRows((row for row in stored_rows(change).values() if row.id not in spoken_for), names)
    cleared, splitting = (
        read_cleared(change.db),
        {number for number, text in texts.items() if text.successors},
    )
    done, differing, outdated, repeated, blank = Counter[str](), [], [], [], []
    for new, group in zip(arrivals, groups[len(texts) :], strict=True):
        mark, split = fingerprint(new.text) if new.text.strip() else "", "train"
        if mark:
            drawn = (
                _drawn_split(mark, new.held_out) if new.held_out or taught.issuperset(new.labels) else "train"
            )
            if (split := splits.setdefault(group, new.split or drawn)) == "train":
                taught.update(new.labels)
        if stored := known.take(new):
            done["known"] += 1
            number = stored.id
            write_cells(change, stored, new.columns or {}, new.formats or {})
            if new.sent and not stored.sent:
                change.update("documents", number, sent=True)
        else:
            done["new"] += bool(mark)
            if not mark:
                blank.append(new.row)
            elif known.has_text(new.text):
                repeated.append(new.row)
            cells = {"columns": json.dumps(new.columns or {}), "formats": json.dumps(new.formats or {})}
            number = change.insert(
                "documents", fingerprint=mark, split=split, sent=new.sent, text=new.text, **cells
            )
        before, outcome = answers.get(number, OPEN), "labelled" if new.labels else new.outcome
        if outcome in ("open", before.outcome) and set(new.labels) in (set(), set(before.labels)):
            continue
        if (
            stored
            and new.labels
            and (number in splitting or (number in cleared and change.recoded & {*new.labels}))
        ):
            outdated.append(new.row)
        elif before.outcome in ("open", "skipped"):
            done["labelled"] += bool(new.labels)
            write_answer(change, number, before, outcome, new.labels)
        elif outcome != "skipped":
            differing.append(new.row)
    labelled = (Document(new.text, change.tree.paths_of(new.labels)) for new in arrivals if new.labels)
    change.warnings += change.tree.index.contradictions(labelled, change.tree.taxonomy)
    change.summary = f"Added {count(done['new'], 'text')} from {source}, and labels for {done['labelled']:,}."
    if known_rows := done["known"] + len(spoken_for):
        change.summary += f" The collection already had {known_rows:,}."
    for rows, warning in (
        (differing, "the collection has other labels for row {}, and keeps its own."),
        (outdated, "the labels in row {} may be older than the tree's revision, and were not taken."),
        (blank, "row {} has no text. Such a row is kept for the export, and never offered for labelling."),
        (
            repeated,
            "row {} has a text that the collection had, but is another row, and was added too. If it is the "
            "same row with an edited cell, undo this, and add the file without that column.",
        ),
    ):
        if rows:
            change.warnings.append(f"{source}: {warning.format(some(rows))}")
