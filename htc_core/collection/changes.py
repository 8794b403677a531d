"""Every edit is one change, which keeps the rows that it replaced, and so can be taken back."""

import json
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, NamedTuple

from htc_core.collection.database import Db
from htc_core.collection.state import read_recoded
from htc_core.collection.tree import StoredTree
from htc_core.domain.errors import UserError


class Conflict(UserError):
    """Somebody else has changed the same thing. Nothing was written."""


class HistoryEntry(NamedTuple):
    revision: int
    time: str
    author: str
    summary: str
    undoable: bool


def revision(db: Db) -> int:
    return db.execute("SELECT coalesce(max(revision), 0) FROM changes").fetchone()[0]


def history(db: Db, most: int) -> list[HistoryEntry]:
    """Newest first."""
    query = "SELECT revision, time, author, summary, undoable FROM changes ORDER BY revision DESC LIMIT ?"
    return [HistoryEntry(*row)._replace(undoable=bool(row["undoable"])) for row in db.execute(query, (most,))]


class Change:
    """Writes rows within one transaction. The edit says what it did in `summary`."""

    def __init__(self, db: Db, author: str, seen: int | None = None) -> None:
        """What others have changed since the revision that the author has `seen` is never replaced."""
        self.db, self.author, self._seen = db, author, seen
        self.revision = revision(db) + 1
        self.summary = ""
        self.warnings: list[str] = []
        self.wrote = False
        self._tree: StoredTree | None = None
        self.undoable = True
        self.undoes: int | None = None  # the change that this one takes back

    @property
    def tree(self) -> StoredTree:
        self._tree = self._tree or StoredTree.read(self.db)
        return self._tree

    @cached_property
    def _changed_by_others(self) -> dict[tuple[str, int], str]:
        query = (
            "SELECT source, id, summary FROM earlier_rows JOIN changes USING (revision) "
            "WHERE revision > ? AND author != ? ORDER BY revision"
        )
        rows = () if self._seen is None else self.db.execute(query, (self._seen, self.author))
        return {(table, row_id): summary for table, row_id, summary in rows}

    @cached_property
    def recoded(self) -> frozenset[int]:
        """The labels whose code has been another label's, so that a file may mean that one by it."""
        return read_recoded(self.db)

    def row(self, table: str, row_id: int) -> list[Any] | None:
        row = self.db.execute(f"SELECT * FROM {table} WHERE id = ?", (row_id,)).fetchone()
        return row and list(row)

    def keep(self, table: str, row_id: int, before: list[Any] | None, removed: bool = False) -> None:
        if theirs := self._changed_by_others.get((table, row_id)):
            raise Conflict(
                f"Somebody else changed this meanwhile, so your change was not stored. Theirs: {theirs} "
                "Make yours again to replace it."
            )
        self.wrote, self._tree = True, None if table == "labels" else self._tree
        self.db.execute(
            "INSERT INTO earlier_rows VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (revision, source, id) DO UPDATE SET removed = excluded.removed",
            (self.revision, table, row_id, before and json.dumps(before), removed),
        )

    def insert(self, table: str, **values: Any) -> int:
        query = f"INSERT INTO {table} ({', '.join(values)}, revision) VALUES ({'?, ' * len(values)}?)"
        row_id = self.db.execute(query, (*values.values(), self.revision)).lastrowid or 0
        self.keep(table, row_id, None)
        return row_id

    def update(self, table: str, row_id: int, **values: Any) -> None:
        self.keep(table, row_id, self.row(table, row_id))
        query = f"UPDATE {table} SET {' = ?, '.join(values)} = ?, revision = ? WHERE id = ?"
        self.db.execute(query, (*values.values(), self.revision, row_id))

    def delete(self, table: str, row_id: int) -> None:
        self.keep(table, row_id, self.row(table, row_id), removed=True)
        self.db.execute(f"DELETE FROM {table} WHERE id = ?", (row_id,))

    def record(self, event: str | None = None) -> None:
        """One that wrote nothing takes no revision. It is noted only so that undo does not reach past it."""
        if self.wrote:
            time = datetime.now(UTC).isoformat(timespec="seconds")
            row = (self.revision, time, self.author, self.summary, event, self.undoable, self.undoes)
            self.db.execute("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, NULL)", row)
        elif self.undoable and not event:
            query = "INSERT INTO empty_changes (author, after, summary) VALUES (?, ?, ?)"
            self.db.execute(query, (self.author, self.revision - 1, self.summary))
